"""Lists of tags as JSON, Python, NumPy and R print them."""

import codecs
import math
import re
from operator import itemgetter
from typing import Any

from scoring.errors import InputError, quoted
from scoring.read.tables.columns import TAG, match_columns
from scoring.read.text import limits
from scoring.read.text.jsontext import Number, as_text, parse_json
from scoring.read.text.values import read_number

EMPTY_LISTS = frozenset({"[]", "{}", "()", "c()", "list()", "set()", "character(0)"})
QUOTED_LIST = re.compile(r"""(?:\[|\(|\{|c\(|list\()[\s\[({]*(?:np\.str_\(|u)?['"‘“]""")

SCORE = ("confidence", "probability", "prob", "similarity", "weight", "logit", "sim", "conf")
RANK = ("position", "pos", "order")

_NUMPY_SCALAR = r"""np\.\w+\((?P<scalar>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^()]*)\)"""
_TOKEN = re.compile(
    rf"""{_NUMPY_SCALAR}|(?P<open>\[|\(|\{{|c\(|list\()|(?P<close>[\])}}])|(?P<colon>:)|[\s,]+"""
    r"""|u?(?P<text>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|‘[^’]*’|“[^”]*”)|(?P<bare>[^\s,:\[\](){}'"]+)|(?P<stray>.)""",
    re.DOTALL,
)
_SIMPLE = re.compile(r"""\['[^'\\]*+'(?:, '[^'\\]*+')*+\]|\["[^"\\]*+"(?:, "[^"\\]*+")*+\]""")
_ESCAPE = re.compile(r"""\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[\\'"nrt])""")


def _unquote(token: str) -> str:
    return _ESCAPE.sub(lambda match: codecs.decode(match[0], "unicode_escape"), token[1:-1])


def _broken(cell: str) -> InputError:
    return InputError(
        f"{quoted(cell)} is not a whole list of tags. Write it like ['sea', 'new york']."
    )


def _parse_tokens(cell: str) -> Any:
    stack: list[list[Any]] = [[]]
    keyed = [False]
    for token in _TOKEN.finditer(cell):
        kind, text = token.lastgroup, token[token.lastgroup or 0]
        if kind == "open":
            if len(stack) > limits.NESTING:
                raise InputError(
                    f"the list is nested more than {limits.NESTING} levels deep, "
                    "which is the limit."
                )
            stack.append([])
            keyed.append(False)
        elif kind == "close" and len(stack) > 1:
            items = stack.pop()
            if keyed.pop():
                if len(items) % 2:
                    raise _broken(cell)
                stack[-1].append(dict(zip(map(as_text, items[::2]), items[1::2], strict=True)))
            else:
                stack[-1].append(items)
        elif kind == "colon":
            keyed[-1] = True
        elif kind == "text" or (kind == "scalar" and text.startswith(("'", '"'))):
            stack[-1].append(_unquote(text))
        elif kind in ("bare", "scalar") and text != "...":
            stack[-1].append(None if text in ("None", "NA", "nan") else text)
        elif kind:
            raise _broken(cell)
    if len(stack) > 1 or len(stack[0]) != 1:
        raise _broken(cell)
    return stack[0][0]


def parse_list(cell: str) -> Any:
    """The list or mapping in a cell of a column of lists."""
    if not cell or cell in EMPTY_LISTS:
        return []
    if _SIMPLE.fullmatch(cell):
        return cell[2:-2].split(f"{cell[1]}, {cell[1]}")
    if cell[0] in "[{" and '"' in cell:
        try:
            return parse_json(cell)
        except InputError as error:
            if "twice" in error.problem:
                raise
    if QUOTED_LIST.match(cell) or re.fullmatch(r"""\[[^'"]*,\s*['"].*\]""", cell):
        return _parse_tokens(cell)
    if cell[0] == "[" and cell[-1] == "]":
        return [
            part
            for part in (cell[1:-1].split(",") if "," in cell else cell[1:-1].split())
            if part.strip()
        ]
    if cell[0] == "[" or "," in cell:
        raise _broken(cell)
    # R writes a list of one as the bare tag.
    return [cell]


def _entry(item: Any) -> tuple[Any, dict[str, Any]]:
    """The tag of one item of a list, and its rank or score."""
    if isinstance(item, list) and len(item) == 2:
        return item[0], {"score": item[1]}
    if isinstance(item, list) and len(item) == 1:
        return item[0], {}
    if isinstance(item, dict):
        found = match_columns(
            list(item), {"tag": (*TAG, "label", "name"), "rank": RANK, "score": SCORE}
        )
        values = list(item.values())
        if "tag" in found:
            return values[found.pop("tag")], {
                column: values[place] for column, place in found.items()
            }
    return item, {}


def _tag_text(tag: Any) -> str:
    if isinstance(tag, list | dict):
        raise InputError(
            f"{quoted(as_text(tag))} stands where a tag should. "
            "Give a list of tags, or tags with scores."
        )
    return str(tag) if isinstance(tag, Number) and tag != "NaN" else as_text(tag)


def _number(value: Any, noun: str) -> float:
    if isinstance(value, bool):
        return float(value)
    if isinstance(value, str):
        return read_number(value, noun)
    return read_number("null" if value is None else as_text(value), noun)


def scored_tags(value: Any) -> tuple[list[str], list[float] | None]:
    """The tags of a list or mapping, in the order written, and their scores if it gives any.

    Ranks come as scores that fall as they rise. Nulls and empty texts, which pad lists to one
    length, are no tags.
    """
    if isinstance(value, dict):
        scores = list(value.values())
        if set(map(type, scores)) == {float} and not math.isnan(sum(scores)):
            return list(value), scores
        return list(value), [_number(score, "score") for score in value.values()]
    items = value if isinstance(value, list) else [value]
    if set(map(type, items)) <= {str}:
        return items if all(map(str.strip, items)) else list(filter(str.strip, items)), None
    entries = [(_tag_text(tag), numbers) for tag, numbers in map(_entry, items)]
    entries = [entry for entry in entries if entry[0].strip()]
    tags = [tag for tag, _ in entries]
    for noun, sign in (("rank", -1), ("score", 1)):
        if any(noun in numbers for _, numbers in entries):
            return tags, [sign * _number(numbers.get(noun), noun) for _, numbers in entries]
    return tags, None


def by_score(tags: list[str], scores: list[float] | None) -> list[str]:
    """Highest first, with ties in the order given."""
    if scores is None:
        return tags
    return [
        tag for tag, _ in sorted(zip(tags, scores, strict=True), key=itemgetter(1), reverse=True)
    ]


def tags_of(value: Any) -> list[str]:
    return by_score(*scored_tags(value))
