"""Writing CSV in which users' text cannot become a formula, and undoing that on reading."""

import re
from collections.abc import Iterable, Iterator

# Text that already starts with apostrophes before such a sign gets one more, so that `unguard` is
# an exact inverse.
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]|'*[\t\r\n]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^ ')
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


def guard(text: str) -> str:
    """`text` with an apostrophe in front if a spreadsheet would run it."""
    return "'" + text if _FORMULA.match(text) else text


def unguard(cell: str) -> str:
    """The text that `guard` was given.

    Also reads `="0012"`, the usual way to make Excel keep leading zeros.
    """
    if cell.startswith("'") and _FORMULA.match(cell, 1):
        return cell[1:]
    if cell.startswith('="') and (match := _TEXT_FORMULA.fullmatch(cell)):
        return match[1]
    return cell


def csv_cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = guard(value)
    # Semicolons and tabs too: where Excel splits at those, the rest of a bare cell would start a
    # cell of its own.
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def csv_line(cells: Iterable[object]) -> str:
    """One CSV row with its line end.

    Text is guarded, numbers are written as they are, and None is empty.
    """
    return ",".join(map(csv_cell, cells)) + "\n"


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    return map(csv_line, rows)
