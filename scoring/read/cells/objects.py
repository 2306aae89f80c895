"""Tags and scores in a JSON value: a list, a mapping, or a service's response around either."""

import math
import re
from collections.abc import Mapping
from operator import itemgetter
from typing import Any

from scoring.errors import InputError, quoted
from scoring.read.tables.columns import RANK, SCORE, TAG, Wanted, name_key, names
from scoring.read.text.jsontext import Number, as_text
from scoring.read.text.values import read_number, to_number

_KEYS = {
    "tag": (*TAG, *names("label name description class category concept word token_str text")),
    "rank": RANK,
    "score": (*SCORE, "value"),
}
#: The keys under which services and labelling tools put the tags, the innermost first.
_WRAPPERS = names(
    "labelannotations tagsresult concepts choices taxonomy rectanglelabels polygonlabels labels"
    " tags keywords classes predictions values value result results outputs output responses"
    " response data"
)
#: An object with more is keyed by photos or by tags.
_MOST_KEYS = 50

Scored = tuple[list[str], list[float] | None]


def wrapper_key(value: Any, first: str = "") -> str | None:
    """The key under which an object holds its tags, if it has one."""
    if not isinstance(value, dict) or len(value) > _MOST_KEYS:
        return None
    keys = {name_key(key[:100]): key for key in value if isinstance(value[key], list | dict)}
    return next(
        (keys[name] for name in (name_key(first), *_WRAPPERS) if name and name in keys), None
    )


class Unpacker:
    """Called with a value, gives its tags in the order written, or by rank, and their scores."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self._wanted, self._wrapper = Wanted(_KEYS, (), chosen), chosen.get("tags", "")
        self._found: dict[tuple[str, ...], dict[str, str]] = {}
        #: The role of each key that was met, and the keys with numbers where no score was read.
        self.roles: dict[str, str | None] = {}
        self.unread: dict[str, None] = {}

    def __call__(self, value: Any) -> Scored:
        if isinstance(value, dict):
            return self._of_object(value)
        items = value if isinstance(value, list) else [value]
        # Nulls and empty texts, which pad lists to one length, are no tags.
        if set(map(type, items)) <= {str}:
            return items if all(map(str.strip, items)) else list(filter(str.strip, items)), None
        entries = [entry for item in items for entry in self._entries(item) if entry[0].strip()]
        for noun in ("rank", "score"):
            if any(noun in numbers for _, numbers in entries):
                tags = [tag for tag, _ in entries]
                values = [_number(numbers.get(noun), noun) for _, numbers in entries]
                if noun == "score":
                    return tags, values
                return by_score(tags, [-rank for rank in values]), None
        return [tag for tag, _ in entries], None

    def _of_object(self, value: dict[str, Any]) -> Scored:
        scores = list(value.values())
        if set(map(type, scores)) == {float} and not math.isnan(sum(scores)):
            return list(value), scores
        if isinstance(value.get("error"), dict | str):
            raise InputError(
                f"the service answered with the error {quoted(as_text(value['error']))}. "
                "Ask it again, or remove the entry."
            )
        tag = self._keys(value).get("tag")
        if tag is not None and to_number(as_text(value[tag])) is None:
            return self([value])
        if key := wrapper_key(value, self._wrapper):
            self.roles[key] = "tags"
            if isinstance(value.get("scores"), list):
                return self(with_numbers(value[key], value["scores"], "score"))
            if key == "taxonomy":
                return self([path[-1:] if isinstance(path, list) else path for path in value[key]])
            return self(value[key])
        return list(value), [_number(score, "score") for score in scores]

    def _entries(self, item: Any) -> list[tuple[str, dict[str, Any]]]:
        """The tags of one item of a list, each with its rank or score."""
        if isinstance(item, list) and len(item) == 3 and re.match("n[0-9]", as_text(item[0])):
            # Keras gives a class's synset before its name and its score.
            item = item[1:]
        if isinstance(item, list) and 1 <= len(item) <= 2 and not isinstance(item[0], dict):
            if isinstance(item[0], Number | float) and to_number(as_text(item[-1])) is None:
                item = item[::-1]
            return [(_tag(item[0]), dict(zip(["score"], item[1:], strict=False)))]
        if isinstance(item, dict) and "tag" in (keys := self._keys(item)):
            tag = item[keys["tag"]]
            # Imagga gives a tag in each language that was asked for.
            if isinstance(tag, dict):
                tag = tag.get("en", next(iter(tag.values()), None))
            return [(_tag(tag), {role: item[key] for role, key in keys.items() if role != "tag"})]
        objects = isinstance(item, list) and item and isinstance(item[0], dict)
        if objects or wrapper_key(item, self._wrapper) or (type(item) is dict and len(item) == 1):
            tags, scores = self(item)
            return [(tag, {"score": scores[n]} if scores else {}) for n, tag in enumerate(tags)]
        return [(_tag(item), {})]

    def _keys(self, item: dict[str, Any]) -> dict[str, str]:
        """The key of each role, if this is an object for one tag."""
        if len(item) > _MOST_KEYS:
            return {}
        if (keys := tuple(item)) not in self._found:
            found = {role: keys[place] for role, place in self._wanted.match(keys).items()}
            numeric = [key for key in keys if to_number(as_text(item[key])) is not None]
            if found.get("score") == "value" and "value" not in numeric:
                del found["score"]
            if "score" in self._wanted.chosen and "score" in found:
                found.pop("rank", None)
            # Azure's description is an object with tags of its own.
            if "tag" in found and wrapper_key(item[found["tag"]]):
                del found["tag"]
            if "tag" not in found or (len(numeric) == len(keys) and len(found) == 1):
                found = {}
            elif len(numeric) < len(keys) and not wrapper_key(item, self._wrapper):
                self.roles |= dict.fromkeys(keys) | {key: role for role, key in found.items()}
            if len(found) == 1:
                self.unread |= {key: None for key in numeric if not name_key(key).endswith("id")}
            self._found[keys] = found
        return self._found[keys]


def with_numbers(tags: Any, numbers: list[Any], noun: str) -> list[dict[str, Any]]:
    """A list of tags joined with the list of ranks or scores that stands beside it."""
    if not isinstance(tags, list) or len(tags) != len(numbers):
        raise InputError(
            f"there are {len(tags):,} tags but {len(numbers):,} {noun}s. Give one for each."
        )
    return [{"tag": tag, noun: number} for tag, number in zip(tags, numbers, strict=True)]


def by_score(tags: list[str], scores: list[float] | None) -> list[str]:
    """Highest first, with ties in the order given."""
    if scores is None:
        return tags
    pairs = sorted(zip(tags, scores, strict=True), key=itemgetter(1), reverse=True)
    return [tag for tag, _ in pairs]


def _tag(tag: Any) -> str:
    if isinstance(tag, list | dict):
        raise InputError(
            f"{quoted(as_text(tag))} stands where a tag should. Give a list of tags, or tags with "
            "scores; for objects, name the key with --column tag=KEY."
        )
    return str(tag) if isinstance(tag, Number) and tag != "NaN" else as_text(tag)


def _number(value: Any, noun: str) -> float:
    if isinstance(value, bool):
        return float(value)
    return read_number("null" if value is None else str(value).replace("nan", "NaN"), noun)
