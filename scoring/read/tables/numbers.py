"""A column of numbers, whose notation is decided once for all of it."""

import re

import numpy as np

from scoring.core.taglists import Floats
from scoring.errors import quoted
from scoring.read.tables.table import Table
from scoring.read.text.values import not_a_number, to_number

YES_OR_NO = {"true": "1", "yes": "1", "false": "0", "no": "0"}

_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+(?:[^\d{mark}]\d+)?") for mark in ",."
}


def plain_numbers(cells: list[str]) -> "Floats | None":
    """The values, if every cell is a number as Python writes it."""
    try:
        values = np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:
        return None
    return None if np.isnan(values).any() or "_" in "".join(cells) else values


def _bare(cell: str) -> str:
    # A space or an apostrophe can only group thousands.
    return re.sub(r"(?<=\d)[\s'’](?=\d{3}\b)", "", cell.removesuffix("%").strip().replace("−", "-"))


def _shows_decimal(cell: str, mark: str) -> bool:
    return mark in cell and not _GROUPED[mark].fullmatch(cell)


def read_numbers(table: Table, column: str, *, gaps: bool = False) -> Floats:
    """Every row's value, with decimal commas, grouped thousands and percent signs; NaN where a row
    has no tag or, with `gaps`, no number.
    """
    rows = [(row.line, row[column], bool(row["tag"])) for row in table.rows()]
    bare = [
        _bare(YES_OR_NO.get(cell.lower(), cell) if column == "grade" else cell)
        for _, cell, _ in rows
    ]
    commas = any(_shows_decimal(cell, ",") for cell in bare)
    points = any(_shows_decimal(cell, ".") for cell in bare)
    # Where both marks serve as the decimal one, or neither clearly does, 1,234 could be either
    # number.
    grouping = ""
    if commas != points:
        grouping = "." if commas else ","
    alike = all(cell.count(",") == 1 and _GROUPED[","].fullmatch(cell) for cell in bare if cell)
    values = np.full(len(rows), np.nan)
    for place, ((line, cell, has_tag), text) in enumerate(zip(rows, bare, strict=True)):
        if (gaps or not has_tag) and text.lower() in ("", "na", "nan"):
            continue
        if grouping and _GROUPED[grouping].fullmatch(text):
            text = text.replace(grouping, "")
        elif not grouping and not alike and _GROUPED[","].fullmatch(text) and "." not in text:
            raise table.source.error(
                f"{column} {quoted(cell)} could have a decimal comma or a thousands separator. "
                "Write the numbers with a decimal point and without grouping.",
                line,
            )
        elif not grouping and "," in text and "." in text:
            text = text.replace(min(",.", key=text.index), "")
        if (value := to_number(text)) is None:
            raise table.source.error(not_a_number(column, cell).problem, line)
        values[place] = value / 100 if cell.endswith("%") else value
    return values
