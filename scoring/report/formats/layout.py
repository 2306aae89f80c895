"""What the terminal and HTML show: sentences, tables and figures, with the numbers as text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import ceil
from typing import NamedTuple

from scoring.core.measures import Measure
from scoring.errors import counted
from scoring.report.model import Report
from scoring.report.scores import Scores
from scoring.report.verdict import verdict
from scoring.stats.statistics import TOLERANCE, Interval

MISSING = "n/a"
STATES = {
    "very_good": "very good",
    "good": "good",
    "not_good": "not good",
    "dont_know": "don’t know",
    "disputed": "disputed",
    "unjudged": "unjudged",
}


class Cell(NamedTuple):
    text: str
    #: Shown under the text.
    note: str = ""
    best: bool = False
    link: str = ""
    #: In a header: `ascending` or `descending`, if the rows are sorted by this column.
    order: str = ""


Row = Sequence[Cell | str]


class Table(NamedTuple):
    caption: str
    header: Row
    #: A row of one cell is a heading for the rows that follow.
    rows: Sequence[Row]
    #: A sentence or two on how to read it.
    reading: str = ""
    #: How many columns from the left hold words, not numbers.
    labels: int = 1
    #: Whether it is folded away in HTML.
    detail: bool = False

    @property
    def cells(self) -> list[list[Cell]]:
        """The header, then the rows."""
        return [
            [cell if isinstance(cell, Cell) else Cell(cell) for cell in row]
            for row in [self.header, *self.rows]
        ]

    def pieces(self, most: int) -> list["Table"]:
        """As tables of at most so many columns of numbers, each with the columns of words."""
        count = len(self.header) - self.labels
        if count <= most:
            return [self]
        step = ceil(count / ceil(count / most))

        def cut(row: Row, start: int) -> Row:
            return [*row[: self.labels], *row[start : start + step]]

        return [
            self._replace(header=cut(self.header, start), rows=[cut(r, start) for r in self.rows])
            for start in range(self.labels, len(self.header), step)
        ]


class Picture(NamedTuple):
    figure: str
    caption: str
    reading: str


class Answer(NamedTuple):
    verdict: str
    basis: str


class Notes(NamedTuple):
    """A list of sentences. Without a title, it is set off as a warning."""

    lines: Sequence[str]
    title: str = ""


Block = str | Table | Picture | Answer | Notes
Blocks = Iterator[Block]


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


def bound(ends: Interval | None, measure: str) -> str:
    return score_or_span(*ends, measure) if ends else MISSING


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


def ranked(report: Report) -> list[str]:
    """The systems in the order of every table: the best first, by the verdict's measure."""
    measure, scores = verdict(report).measure, report.lead.systems
    return sorted(scores, key=lambda system: -(scores[system][measure] or 0))


def score_rows(report: Report, scores: Scores) -> list[Row]:
    return [[system, *score_cells(scores[system])] for system in ranked(report)]


def score_table(report: Report, caption: str, scores: Scores, reading: str = "") -> Table:
    measures = next(iter(scores.values()))
    return Table(caption, ["System", *measures], score_rows(report, scores), reading)


def numbers(values: Iterable[int]) -> list[str]:
    return [f"{value:,}" for value in values]


def scope(report: Report, *, lead: bool = False) -> str:
    """What every output says of itself: `59 of 100 photos, test split, depth 10, provisional`.

    With `lead`, it describes the estimates, where there are any.
    """
    study = report.study
    total = study.total_photos if study else report.photos
    photos = counted(total, "photo")
    if (lead or report.design) and report.estimated:
        parts = [f"estimates from {report.lead.photos:,} of {photos}"]
    else:
        parts = [f"{report.photos:,} of {photos}" if report.photos < total else photos]
    if split := study.split if study else report.split:
        parts.append(f"{split} split")
    if study and study.topic:
        parts.append(f"topic {study.topic}")
    parts.append("rankings not cut" if report.depth is None else f"depth {report.depth}")
    if study and study.sources.simulated_photos:
        parts.append("simulated photos")
    if study and study.sources.simulated:
        parts.append("simulated grades")
    if report.design:
        parts.append(f"budget of {counted(report.design.budget, 'grade')}")
    if report.provisional:
        parts.append("provisional")
    return ", ".join(parts)
