"""Ids, tags and numbers as files spell them.

Errors raised here have no place yet: readers add it with `placed`.
"""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager

from scoring.core.tags import clean
from scoring.errors import InputError, quoted
from scoring.read.text import limits
from scoring.read.text.source import Named

# Spreadsheets and R always write the exponent's sign; a hexadecimal id such as 12e45 has none.
_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+)?[eE]\+[0-9]{2,3}|[0-9][.,][0-9]+[eE][0-9]{1,2}")
# Not the signs of percent-encoding, a rounded number, or the guard against formulas.
_HARMLESS = bytes(range(32, 127)).translate(None, b"%+'\"")
_BROKEN = re.compile("[\0\n\r\ud800-\udfff]")


@contextmanager
def placed(source: Named, line: int | None = None) -> Iterator[None]:
    """Give a place to an error that has none."""
    try:
        yield
    except InputError as error:
        raise (error if error.file else source.error(error.problem, line)) from None


def _checked(text: str, noun: str, most: int) -> str:
    text = clean(text)
    if not text:
        raise InputError(f"the {noun} is empty. Fill it in or remove the entry.")
    if len(text) > most:
        raise InputError(
            f"the {noun} {quoted(text)} has {len(text):,} characters, and the limit is {most}. "
            "Check how the values are separated."
        )
    if not text.isprintable() and _BROKEN.search(text):
        raise InputError(
            f"the {noun} {quoted(text)} holds a line break or a broken character. "
            "Remove it, or close the quotation mark before it."
        )
    return text


def read_id(text: str) -> str:
    """A photo's id, cleaned and checked."""
    text = _checked(text, "photo id", limits.ID_CHARACTERS)
    if _SCIENTIFIC.fullmatch(text):
        raise InputError(
            f"the photo id {quoted(text)} is a number that a spreadsheet has rounded, "
            "so its digits are lost. Go back to the original, and import its id column as text."
        )
    return text


def read_tag(text: str) -> str:
    """A tag, cleaned and checked."""
    return _checked(text, "tag", limits.TAG_CHARACTERS)


def read_name(text: str, of: str = "system") -> str:
    return _checked(text, f"{of}'s name", limits.NAME_CHARACTERS)


def are_plain(texts: list[str]) -> bool:
    """Whether all of `texts` are, at a glance, fit to be ids or tags as they stand."""
    joined = "\n".join(["", *texts, ""])
    return (
        joined.isascii()
        and len(joined.encode().translate(None, _HARMLESS)) == len(texts) + 1
        and all(texts)
        and max(map(len, texts), default=0) <= min(limits.ID_CHARACTERS, limits.TAG_CHARACTERS)
        and not (" " in joined and ("\n " in joined or " \n" in joined))
        and not (
            ("." in joined or "," in joined)
            and min(texts) < ":"
            and re.search(r"\n\d[.,]\d+[eE]", joined)
        )
    )


def to_number(text: str) -> float | None:
    """The number in `text`, with a decimal point or comma; None for anything else, NaN included."""
    try:
        value = float(text)
    except ValueError:
        try:
            value = float(text.replace(",", ".").replace("−", "-"))
        except ValueError:
            return None
    return None if math.isnan(value) or "_" in text else value


def not_a_number(noun: str, text: str) -> InputError:
    if text.strip().lower().lstrip("+-") in ("", "nan", "na", "n/a", "#n/a", "null", "none"):
        shown = quoted(text.strip()) if text.strip() else "empty"
        return InputError(
            f"{noun} is {shown}, not a number. Give every tag a {noun}, or remove the entry."
        )
    return InputError(f"{noun} is {quoted(text.strip())}, not a number. Correct it.")


def read_number(text: str, noun: str) -> float:
    if (value := to_number(text)) is None:
        raise not_a_number(noun, text)
    return value
