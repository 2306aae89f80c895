"""A report as plain text."""

import textwrap

from scoring.errors import counted, printable
from scoring.report.formats.layout import Table, scope
from scoring.report.formats.sections import sections
from scoring.report.model import Report
from scoring.support.tables import text_table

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
    texts = [[cell.text for cell in row] for row in table.cells]
    lines = [printable(table.caption), text_table([table.header, *texts], labels=table.labels)]
    if table.reading:
        lines.append(_wrap(table.reading))
    if table.notes_caption:
        notes = [[cell.note or cell.text for cell in row] for row in table.cells]
        lines += ["", table.notes_caption, text_table([table.header, *notes], labels=table.labels)]
    return "\n".join(lines)
