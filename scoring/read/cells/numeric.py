"""Cells in which numbers are no tags: vectors, and tags that alternate with their scores."""

import re
from collections.abc import Sequence
from typing import Any

from scoring.read.text.jsontext import as_text
from scoring.read.text.values import to_number

#: The words that a matrix may have for 0 and 1.
FLAG_WORDS = {"true": "1", "yes": "1", "x": "1", "false": "0", "no": "0"}

_MISSING = ("", "nan", "na", "n/a", "#n/a")
_FRACTION = r"[-+]?(?:[0-9]*\.[0-9]+(?:[eE][-+]?[0-9]+)?|[0-9]+[eE]-[0-9]+)"
# A bare 0 or 1 is a score too, unless a fraction follows it, as in "formula 1 0.9".
_SCORE = rf"(?P<score>{_FRACTION}|[01](?!\s+{_FRACTION}))"
_BETWEEN, _AFTER = r"[\s:=,;|(]+", r"%?\)?(?:[\s,;|]+|$)"
_PAIRS = (
    rf"\(?(?P<tag>.{{1,500}}?){_BETWEEN}{_SCORE}{_AFTER}",
    rf"(?P<score>{_FRACTION}){_BETWEEN}(?P<tag>.{{1,500}}?)(?:[\s,;|]+(?={_FRACTION})|$)",
    rf"(?P<tag>[^0-9]{{1,500}}?){_BETWEEN}(?P<score>[0-9]{{1,3}}){_AFTER}",
)


def flat(value: Any) -> str:
    """A cell, or a list of plain values, as one text."""
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return "\t".join(map(as_text, value))
    return value if isinstance(value, str) else ""


def vector(value: Any) -> Sequence[Any]:
    """The items of a cell that may be a vector, as Python, NumPy or a spreadsheet writes one."""
    if not isinstance(value, str):
        return value if isinstance(value, list) else ()
    inner = value.partition("[")[2].rpartition("]")[0] or value.strip("()")
    return inner.replace(",", " ").replace(";", " ").split()


def as_numbers(items: Sequence[Any]) -> list[float] | None:
    """None if an item is no number. An empty one is NaN."""
    texts = [as_text(item).strip().lower() for item in items]
    numbers = [
        float("nan") if text in _MISSING else to_number(FLAG_WORDS.get(text, text))
        for text in (text.removesuffix("%") for text in texts)
    ]
    # Words stand for 0 and 1 only among others of their kind.
    if None in numbers or (FLAG_WORDS.keys() & texts and re.search("[0-9]", "".join(texts))):
        return None
    return [number for number in numbers if number is not None]


def pair_pattern(texts: list[str]) -> re.Pattern[str] | None:
    """The way in which all of `texts` give a score with each tag, if there is one."""
    if not texts or not all(re.search("[0-9]", text) for text in texts):
        return None
    for pattern in map(re.compile, _PAIRS):
        found = [split_pairs(pattern, text) or [] for text in texts]
        tags = {tag for pairs in found for tag, _ in pairs}
        if not all(found) or tags <= {"0", "1"} or any(re.fullmatch(_FRACTION, t) for t in tags):
            continue
        scores = [[float(score) for _, score in pairs] for pairs in found]
        falling = all(row == sorted(row, reverse=True) for row in scores)
        entries = [(tag, score) for pairs in found for tag, score in pairs]
        # A word that always comes with the same number, as in "web 2.0", makes one tag with it.
        if not falling and len(tags) == len(set(entries)) <= len(entries) / 2:
            return None
        if any(not score.isdigit() for _, score in entries):
            return pattern
        # Whole numbers, such as years, may well be tags, unless they fall along every list.
        if falling and 2 * sum(len(row) > 1 for row in scores) > len(scores) > 1:
            return pattern if not any(map(str.isdigit, tags)) else None
    return None


def split_pairs(pattern: re.Pattern[str], text: str) -> list[list[str]] | None:
    """Each tag with its score; None if some of `text` is neither."""
    pairs, start = [], 0
    while start < len(text):
        if not (match := pattern.match(text, start)):
            return None
        pairs.append([match["tag"], match["score"]])
        start = match.end()
    return pairs
