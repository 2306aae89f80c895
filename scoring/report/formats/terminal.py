"""A report as plain text."""

import textwrap
import unicodedata
from collections.abc import Sequence

from scoring.errors import counted
from scoring.report.formats.layout import Table, printable, scope
from scoring.report.formats.sections import sections
from scoring.report.model import Report

WIDTH = 110


def render_terminal(report: Report, *, full: bool = False) -> str:
    title = f"{report.study.study}: " if report.study else ""
    parts, folded = [printable(title + scope(report))], 0
    for section in sections(report):
        shown = [
            block
            for block in section.blocks
            if full or not (isinstance(block, Table) and block.detail)
        ]
        folded += len(section.blocks) - len(shown)
        blocks = [
            _table(b) if isinstance(b, Table) else _wrap(b)
            for b in shown
            if isinstance(b, str | Table)
        ]
        if blocks:
            parts += blocks if section.key == "scores" else [f"== {section.title} ==", *blocks]
    if full:
        parts += ["== Methods ==", _wrap(report.methods)]
    elif folded:
        parts.append(f"{counted(folded, 'more table')}: use --full or --format html.")
    return "\n\n".join(parts) + "\n"


def _wrap(text: str) -> str:
    return textwrap.fill(printable(text), WIDTH, break_on_hyphens=False)


def _table(table: Table) -> str:
    cells = table.cells
    text = [
        printable(table.caption),
        *_grid([table.header, *([cell.text for cell in row] for row in cells)], table),
    ]
    if table.reading:
        text.append(_wrap(table.reading))
    if table.notes_caption:
        notes = ([cell.note or cell.text for cell in row] for row in cells)
        text += ["", table.notes_caption, *_grid([table.header, *notes], table)]
    return "\n".join(text)


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c)
    )


def _grid(rows: Sequence[Sequence[str]], table: Table) -> list[str]:
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_columns, column)) for column in zip(*rows, strict=True)]
    if table.labels == len(widths):
        widths[-1] = _columns(rows[0][-1])

    def line(row: Sequence[str]) -> str:
        padding = [" " * (width - _columns(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = (
            cell + padding[i] if i < table.labels else padding[i] + cell
            for i, cell in enumerate(row)
        )
        return "  ".join(cells).rstrip()

    return [line(rows[0]), line(["-" * width for width in widths]), *map(line, rows[1:])]
