"""Where systems differ: by rank, by tag class and by topic."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from scoring.errors import counted
from scoring.report.compare import FEW_PHOTOS
from scoring.report.formats.layout import (
    Blocks,
    Notes,
    Picture,
    Row,
    Table,
    ranked,
    score_or_span,
    score_rows,
)
from scoring.report.model import Report

if TYPE_CHECKING:
    from scoring.report.breakdown import Group

#: A longer table is folded away.
MANY_ROWS = 40
CLASSES = {
    "I": "Class I, 1 own tag",
    "II": "Class II, 2 or 3 own tags",
    "III": "Class III, 4 to 6 own tags",
    "IV": "Class IV, 7 or more own tags",
    "": "No own tags",
}


def breakdowns(report: Report) -> Blocks:
    if not (report.estimated if report.design else report.photos):
        yield "Once photos are judged, this part gives the scores by rank, tag class and topic."
        return
    study = report.study
    if report.design:
        yield (
            "These are estimates without intervals, and those of a small group are rough. The "
            "ranks end at 5, since few tags below were drawn."
        )
    elif report.provisional:
        yield (
            f"These are plain means over {counted(report.photos, 'photo')}, not estimates. "
            "They can still change a lot."
        )
    if empty := report.overweighted_photos:
        text = (
            f"They are too low, since {empty:,} of those photos are the ones for which no system "
            "proposed a tag. Use them only to compare the systems."
        )
        yield Notes([text])
    if report.curves:
        yield from _curves(report)
    if study and study.by_class:
        reading = (
            "A photo’s class is the number of its own tags: I has 1, II has 2 or 3, III has 4 to "
            f"6, IV has more. A hollow mark is rough: it rests on fewer than {FEW_PHOTOS} photos."
        )
        yield Picture("classes", "By tag class", reading)
        yield _groups(report, "tag class", study.by_class, CLASSES)._replace(detail=True)
    if study and study.by_topic:
        yield _groups(report, "topic", study.by_topic, {"": "No topic"})


def _curves(report: Report) -> Blocks:
    reading = (
        "S@k is the share of photos with a good tag in the top k. "
        "P@k is the share of good tags there."
    )
    if report.study and report.study.economy:
        reading += " A band shows how much the tags that nobody was asked for could add."
    yield Picture("curves", "By rank", reading)
    for kind, lowest in report.curves.items():
        rows = []
        for system in ranked(report):
            ends = zip(lowest[system], report.highest_curves[kind][system], strict=True)
            rows.append([system, *(score_or_span(low, high, kind) for low, high in ends)])
        header = ["System", *(kind.replace("k", str(k)) for k in range(1, len(rows[0])))]
        yield Table(f"{kind} by rank", header, rows, detail=True)


def _groups(
    report: Report, kind: str, groups: "Sequence[Group]", names: Mapping[str, str]
) -> Table:
    rows: list[Row] = []
    for group in groups:
        photos = counted(group.total_photos, "photo")
        if group.photos < group.total_photos:
            photos = f"{group.photos:,} of {photos} {'sampled' if report.design else 'finished'}"
        rows.append([f"{names.get(group.name, group.name)}: {photos}"])
        if group.photos:
            rows += score_rows(report, group.systems)
    reading = "A group of few photos gives only a rough score."
    header = ["System", *report.measures]
    return Table(f"Scores by {kind}", header, rows, reading, detail=len(rows) > MANY_ROWS)
