"""What makes two tags the same, and the class of a photo by its number of tags."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable

from scoring.errors import InputError, quoted

NORMALIZATIONS = ("hashtag", "flickr")
TAG_CLASSES = ("I", "II", "III", "IV")

_MACHINE_TAG = re.compile(r"[A-Za-z]\w*:[A-Za-z]\w*=.*", re.DOTALL)


def clean(text: str) -> str:
    """All that a file reader does to a tag or an id: trim it and apply Unicode NFC."""
    text = text.strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def _hashtag(tag: str) -> str:
    return clean(tag.lstrip("#").casefold()) or tag


def _flickr(tag: str) -> str:
    # Combining marks belong to their letter: without its vowel signs, a Hindi or Thai word is
    # another word.
    return clean("".join(c for c in tag.lower() if unicodedata.category(c)[0] in "LNM")) or tag


def normalizer(name: str | None) -> Callable[[str], str]:
    """The function for `--normalize name`.

    A tag of which nothing would be left, such as `#`, stays as it is.
    """
    if not name:
        return str
    if name not in NORMALIZATIONS:
        raise InputError(f"{quoted(name)} is not a way to normalise tags. Use hashtag or flickr.")
    return _hashtag if name == "hashtag" else _flickr


def is_machine_tag(tag: str) -> bool:
    """Whether `tag` has Flickr's form `namespace:predicate=value`."""
    return _MACHINE_TAG.fullmatch(tag) is not None


def tag_class(tag_count: int) -> str | None:
    """I for 1 tag, II for 2 or 3, III for 4 to 6, IV for more; None for a photo without tags."""
    if tag_count < 1:
        return None
    return TAG_CLASSES[bisect_left((1, 3, 6), tag_count)]


def spelling_warning(tags: Iterable[str]) -> str | None:
    """For tags that are not normalised: a warning if some differ only in ways that normalising
    would remove.
    """
    distinct = sorted(set(tags))
    differences = {"hashtag": "case or a leading #", "flickr": "case, spaces or punctuation"}
    for name, ways in differences.items():
        normalize, groups = normalizer(name), defaultdict(list)
        for tag in distinct:
            groups[normalize(tag)].append(tag)
        if alike := [group for group in groups.values() if len(group) > 1]:
            examples = "; ".join(
                f"{quoted(group[0])} and {quoted(group[1])}" for group in alike[:3]
            )
            return (
                f"Some tags differ only in {ways} ({examples}), and count as different tags. "
                f"A study that normalises tags in the {name} way (--normalize {name} on the "
                "command line) counts them as one."
            )
    return None
