"""What the terminal and HTML show: sections of sentences, tables and figures, with numbers already
as text.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from scoring.core.measures import Measure
from scoring.errors import counted
from scoring.report.model import Report
from scoring.report.scores import Scores
from scoring.stats.statistics import TOLERANCE, Interval

MISSING = "n/a"


class Cell(NamedTuple):
    text: str
    #: Shown under the text in HTML, and in a table of its own in the terminal.
    note: str = ""
    best: bool = False


class Table(NamedTuple):
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    #: One sentence on how to read it.
    reading: str = ""
    #: How many columns from the left hold words, not numbers.
    labels: int = 1
    #: Whether it is folded away in HTML, and left out of a short terminal report.
    detail: bool = False
    notes_caption: str = ""

    @property
    def cells(self) -> list[list[Cell]]:
        return [
            [cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in self.rows
        ]


class Picture(NamedTuple):
    figure: str
    reading: str


Block = str | Table | Picture


class Section(NamedTuple):
    key: str
    title: str
    blocks: Sequence[Block]


def is_percent(measure: str) -> bool:
    return Measure(measure.partition("@")[0]).percent


def score(value: float | None, measure: str, *, signed: bool = False, unit: bool = True) -> str:
    if value is None:
        return MISSING
    sign = "+" if signed and value else ""
    if is_percent(measure):
        return f"{value * 100:{sign}z.2f}" + ("%" if unit else "")
    return f"{value:{sign}z.4f}"


def span(interval: Interval | None, measure: str) -> str:
    if interval is None:
        return MISSING
    return f"{score(interval[0], measure, unit=False)} to {score(interval[1], measure)}"


def score_or_span(low: float | None, high: float | None, measure: str) -> str:
    if low is None or high is None or high - low <= TOLERANCE:
        return score(low, measure)
    return span((low, high), measure)


def share(value: float | None) -> str:
    """In percent; never rounded to all or nothing."""
    if value is None:
        return MISSING
    return f"{min(max(value, 0.001), 0.999) if 0 < value < 1 else value:.1%}"


def coefficient(value: float | None) -> str:
    return MISSING if value is None else f"{value:z.3f}"


def p_value(p: float) -> str:
    return "<0.0001" if p < 0.0001 else f"{p:.4f}"


def score_cells(means: Mapping[str, float | None]) -> list[str]:
    return [score(value, measure) for measure, value in means.items()]


def score_table(caption: str, scores: Scores, reading: str = "", *, detail: bool = False) -> Table:
    measures = list(next(iter(scores.values())))
    rows = [[system, *score_cells(row)] for system, row in scores.items()]
    return Table(caption, ["System", *measures], rows, reading, detail=detail)


def numbers(values: Iterable[int]) -> list[str]:
    return [f"{value:,}" for value in values]


def scope(report: Report) -> str:
    """What every output says of itself: `59 of 100 photos, test split, depth 10, provisional`."""
    study = report.study
    total = study.total_photos if study else report.photos
    photos = counted(total, "photo")
    parts = [f"{report.photos:,} of {photos}" if report.photos < total else photos]
    if study and study.split:
        parts.append(f"{study.split} split")
    parts.append("rankings not cut" if report.depth is None else f"depth {report.depth}")
    if study and study.sources.simulated_photos:
        parts.append("simulated photos")
    if study and study.sources.simulated:
        parts.append("simulated grades")
    if report.provisional:
        parts.append("provisional")
    return ", ".join(parts)
