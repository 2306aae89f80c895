"""A report as plain text: by default one screen, and with `full` every part."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import chain, repeat, zip_longest

from scoring.errors import counted, printable
from scoring.report.formats.differences import pairs
from scoring.report.formats.layout import (
    Answer,
    Block,
    Blocks,
    Cell,
    Notes,
    Picture,
    Table,
    bound,
    p_value,
    ranked,
    scope,
    score,
    score_table,
    share,
    span,
)
from scoring.report.formats.summary import answer, scores
from scoring.report.model import Comparison, Report
from scoring.report.verdict import verdict
from scoring.support.tables import aligned

WIDTH = 80
#: The room that the numbers must leave for names.
NAME_WIDTH = 15
#: The one screen gives intervals and tests for so many systems, where nothing is unjudged.
LEADERS = 4


def render_terminal(report: Report, *, full: bool = False) -> str:
    title = f"{report.study.study}: " if report.study else ""
    body = _every_part(report) if full else _one_screen(report)
    blocks = [title + scope(report, lead=True), *body]
    return "\n\n".join(_text(block) for block in blocks if not isinstance(block, Picture)) + "\n"


def _one_screen(report: Report) -> Blocks:
    """Without the warnings, which go to standard error."""
    yield answer(report)
    if report.has_scores:
        yield scores(report, intervals=False)._replace(caption="")
        yield _leaders(report)
    elif report.study and (match := report.study.exact_match):
        caption = f"Exact match, which needs no grades, on {counted(match.photos, 'photo')}"
        yield score_table(report, caption, match.systems)
    if report.study and report.study.crowd:
        yield " ".join(report.study.crowd.sentences())
    yield "For every interval, test and table, add --full or --format html."


def _leaders(report: Report) -> Table:
    """How sure the verdict's measure is."""
    measure, systems = verdict(report).measure, ranked(report)
    if not report.shows_bounds and not report.options.baseline:
        systems = systems[:LEADERS]
    columns = {"95% interval": [span(report.lead.intervals[s][measure], measure) for s in systems]}
    if report.shows_bounds:
        columns["Possible"] = [bound(report.bounds[s][measure], measure) for s in systems]
    if report.shows_bounds and report.judged:
        columns["Judged"] = [share(report.judged[s][measure]) for s in systems]
    if report.options.baseline:
        title = "Over baseline"
        tests = {pair.a: pair for pair in report.lead.comparisons if pair.measure == measure}
    else:
        title = "Behind by"
        tests = {pair.b: pair for pair in pairs(report, measure) if pair.a == systems[0]}
    if tests:
        gaps = {system: score(pair.difference, measure) for system, pair in tests.items()}
        ps = {system: _p(pair) for system, pair in tests.items()}
        columns[title] = [gaps.get(system, "") for system in systems]
        columns["Holm’s p"] = [ps.get(system, "") for system in systems]
    rows = list(zip(systems, *columns.values(), strict=True))
    reading = "Possible: however the unjudged tags turn out." if report.shows_bounds else ""
    if any(pair.order_open for pair in tests.values()):
        reading += " Open: they could reverse the order, whatever p is."
    return Table("", [measure, *columns], rows, reading)


def _p(pair: Comparison) -> str:
    return p_value(pair.p_adjusted) + (" open" if pair.order_open else "")


def _every_part(report: Report) -> Blocks:
    from scoring.report.formats.parts import PARTS

    for part in PARTS.values():
        blocks = list(part.blocks(report))
        if blocks and part.question:
            yield f"== {part.question} =="
        yield from blocks


def _text(block: Block) -> str:
    if isinstance(block, Table):
        return _lines(_wrap(block.caption), _grids(block), _wrap(block.reading))
    if isinstance(block, Answer):
        return _lines(_wrap(block.verdict), _wrap(block.basis))
    if isinstance(block, Notes):
        return _lines(block.title, *(_wrap(f"- {line}", indent="  ") for line in block.lines))
    return _wrap(str(block))


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def _wrap(text: str, width: int = WIDTH, indent: str = "") -> str:
    return textwrap.fill(printable(text), width, subsequent_indent=indent, break_on_hyphens=False)


def _grids(table: Table) -> str:
    """In as few pieces as fit the screen."""
    for most in range(max(1, len(table.header) - table.labels), 0, -1):
        pieces = table.pieces(most)
        if all(_room(piece) >= min(NAME_WIDTH, _width(piece, 0)) for piece in pieces):
            break
    return "\n\n".join(map(_grid, pieces))


def _width(table: Table, column: int) -> int:
    cells = [row[column] for row in table.cells if len(row) > 1]
    return max(len(printable(text)) for cell in cells for text in (cell.text, cell.note))


def _room(table: Table) -> int:
    """What the numbers leave for the columns of words."""
    return WIDTH - sum(_width(table, c) + 2 for c in range(table.labels, len(table.header)))


def _grid(table: Table) -> str:
    # The last column of words takes what the others leave.
    widths = [min(NAME_WIDTH, _width(table, column)) for column in range(table.labels - 1)]
    widths.append(_room(table) - sum(width + 2 for width in widths))
    lines = [line for row in table.cells for line in _row(row, widths)]
    cells = [line for line in lines if not isinstance(line, str)]
    grid = aligned(cells, table.labels)
    rule, rows = "-" * max(map(len, grid)), iter(grid)
    header, *body = [line if isinstance(line, str) else next(rows) for line in lines]
    return _lines(header, rule, *body)


def _row(row: Sequence[Cell], widths: Sequence[int]) -> Iterator[str | tuple[str, ...]]:
    """Its lines. A heading, or a name that would have to be broken, gets a line of its own."""
    words, numbers = row[: len(widths)], row[len(widths) :]
    too_long = [len(printable(c.text)) > width for c, width in zip(words, widths, strict=False)]
    if len(row) == 1 or too_long[0] or (numbers and any(too_long)):
        yield _wrap(": ".join(cell.text for cell in words))
        row = [*(cell._replace(text="") for cell in words), *numbers]
    columns = []
    for cell, width in zip(row, chain(widths, repeat(WIDTH)), strict=False):
        columns.append(_lines(_wrap(cell.text, width), cell.note).splitlines())
    yield from zip_longest(*columns, fillvalue="")
