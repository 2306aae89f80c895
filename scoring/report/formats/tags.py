"""Which tags each system gets right and wrong."""

from collections.abc import Sequence
from typing import NamedTuple

from scoring.errors import counted
from scoring.report.formats.layout import Blocks, Cell, Row, Table, ranked, share
from scoring.report.model import Report

#: A file or a terminal lists so many tags. The page and the CSV have all.
LISTED_TAGS = 50
NOT_BY_TAG = (
    "A study with a budget has no scores by tag. Its tags were drawn for being hard to predict, "
    "and each has too few grades to correct for that."
)


class TagLine(NamedTuple):
    tag: str
    system: str
    proposed: int
    good: int
    precision: float | None
    recall: float | None
    unjudged: int


COLUMNS = ("tag", "system", "proposed", "good", "precision", "recall")


def tags(report: Report) -> Blocks:
    if not report.study:
        return
    if report.design:
        yield NOT_BY_TAG
        return
    if not report.photos:
        yield "Once photos are judged, this part tells how each system does on each tag."
        return
    table = tag_table(tag_lines(report, LISTED_TAGS))._replace(detail=True)
    if (count := len(report.study.by_tag)) > LISTED_TAGS:
        rest = f"These are the {LISTED_TAGS} most proposed of {count:,} tags. The CSV has all."
        table = table._replace(reading=rest)
    yield introduction(report)
    yield table
    yield from wrong_tags(report)


def tag_lines(report: Report, most: int | None = None) -> list[TagLine]:
    """For each system that proposed a tag or should have, with the most proposed tags first."""
    systems, lines = ranked(report), []
    for row in report.study.by_tag[:most] if report.study else ():
        for system in systems:
            found = row.systems[system]
            if found.proposed or row.good:
                values = (found.proposed, found.good, found.precision, found.recall)
                lines.append(TagLine(row.tag, system, *values, found.proposed - found.judged))
    return lines


def sorted_lines(lines: Sequence[TagLine], column: str, *, descending: bool) -> list[TagLine]:
    """Of equal lines, those that rest on more photos come first. Those with no value come last."""
    known = [line for line in lines if getattr(line, column) is not None]
    known.sort(key=lambda line: -line.proposed)
    known.sort(key=lambda line: getattr(line, column), reverse=descending)
    return known + [line for line in lines if getattr(line, column) is None]


def introduction(report: Report) -> str:
    return (
        f"On how many of {counted(report.photos, 'photo')} a system proposed a tag, and on how "
        "many of those it is good. Precision is good over proposed. Recall is good over all the "
        "photos on which the tag is judged good."
    )


def tag_table(lines: Sequence[TagLine]) -> Table:
    def row(line: TagLine) -> Row:
        proposed = Cell(
            f"{line.proposed:,}", f"{line.unjudged:,} unjudged" if line.unjudged else ""
        )
        shares = [share(line.precision), share(line.recall)]
        return [line.tag, line.system, proposed, f"{line.good:,}", *shares]

    header = [name.capitalize() for name in COLUMNS]
    return Table("Scores by tag", header, list(map(row, lines)), labels=2)


def wrong_tags(report: Report) -> Blocks:
    found = report.study.wrong_tags if report.study else {}
    rows = [
        [system, ", ".join(f"{row.tag} ({row.wrong:,} of {row.judged:,})" for row in wrong)]
        for system in ranked(report)
        if (wrong := found.get(system))
    ]
    if rows:
        reading = "“3 of 4” means that the tag was judged on 4 photos, and was not good on 3."
        yield Table("Tags most often wrong", ["System", "Tags"], rows, reading, 2, detail=True)
