"""A report's first screen: the answer, what it rests on, what changes it, and the scores."""

import re

from scoring.core.measures import KINDS, parse_measure
from scoring.errors import counted
from scoring.report.formats.layout import (
    Answer,
    Blocks,
    Cell,
    Notes,
    Row,
    Table,
    bound,
    ranked,
    score,
    score_table,
    share,
    span,
)
from scoring.report.model import Report
from scoring.report.scores import Ranges
from scoring.report.verdict import all_photos, verdict


def summary(report: Report) -> Blocks:
    yield from first_screen(report)
    yield from small_print(report)


def first_screen(report: Report) -> Blocks:
    yield answer(report)
    if report.alerts:
        yield Notes(report.alerts)
    if report.has_scores:
        yield scores(report)
    else:
        yield "The scores by exact match need no grades, and have a part of their own."
    if _bounds_decide(report):
        yield _bounds(report)


def small_print(report: Report) -> Blocks:
    if report.has_scores:
        yield Notes([_meaning(name) for name in report.measures], "What the measures mean")
    if report.remarks:
        yield Notes(report.remarks, "Also worth knowing")
    if report.estimated and report.photos and not report.design:
        yield _plain_means(report)
    for table in (*_other_views(report), *_short_lists(report)):
        yield table._replace(detail=True)


def answer(report: Report) -> Answer:
    found = verdict(report)
    cut = f" Each system’s top {report.depth} tags count." if report.depth else ""
    return Answer(found.answer, found.basis + cut)


def scores(report: Report, *, intervals: bool = True) -> Table:
    lead = report.lead
    best = {name: lead.best(name) for name in report.measures}

    def cell(system: str, name: str) -> Cell:
        note = span(lead.intervals[system][name], name) if intervals else ""
        return Cell(score(lead.systems[system][name], name), note, system in best[name])

    rows: list[Row] = [
        [system, *(cell(system, name) for name in report.measures)] for system in ranked(report)
    ]
    caption = "Estimated scores" if report.estimated else _plain_caption(report)
    if report.provisional:
        caption += " (provisional)"
    reading = "Under each score is its 95% interval. Higher is better"
    reading += ", and the highest is in bold." if any(best.values()) else "."
    return Table(caption, ["System", *report.measures], rows, reading if intervals else "")


def _plain_caption(report: Report) -> str:
    if not report.provisional or not report.study:
        return "Scores"
    if report.study.unjudged == "not-good":
        return "Scores so far, with unjudged tags as not good"
    return f"Scores on the {counted(report.photos, 'photo')} judged so far"


def _bounds_decide(report: Report) -> bool:
    """Whether it is for the bounds that no system is named best."""
    found = verdict(report)
    return report.shows_bounds and bool(report.lead.highest(found.measure)) and not found.best


def _spans(report: Report, bounds: Ranges) -> list[Row]:
    def cell(system: str, name: str) -> Cell:
        judged = f"{share(report.judged[system][name])} judged" if report.judged else ""
        return Cell(bound(bounds[system][name], name), judged)

    return [
        [system, *(cell(system, name) for name in report.measures)] for system in ranked(report)
    ]


def _bounds(report: Report) -> Table:
    reading = (
        f"The scores on {all_photos(report)} stay within these ends, "
        "however the tags that still lack a grade turn out."
    )
    if report.judged:
        reading += " “Judged” is the share of the tags that the measure looks at."
    header = ["System", *report.measures]
    rows = _spans(report, report.bounds)
    return Table("Lowest and highest possible scores", header, rows, reading)


def _other_views(report: Report) -> list[Table]:
    """What else can be said while tags are unjudged."""
    tables = []
    if report.shows_bounds and not _bounds_decide(report):
        tables.append(_bounds(report))
    if report.estimates and report.estimated and report.estimates.unsampled and not report.design:
        rows: list[Row] = []
        for topic in report.estimates.unsampled:
            rows.append([f"{topic.name or 'No topic'}: {counted(topic.total_photos, 'photo')}"])
            rows += _spans(report, topic.bounds)
        caption = "Possible scores in the topics that have no sample yet"
        tables.append(Table(caption, ["System", *report.measures], rows))
    return tables


def _plain_means(report: Report) -> Table:
    reading = (
        "Other scorers give these for the exported qrels and runs. "
        "They can be far from the finished study’s, so quote the estimates."
    )
    table = score_table(report, _plain_caption(report), report.systems, reading)
    # Who has asked for the other rule is looking for this table.
    return table._replace(detail=not report.study or report.study.unjudged == "skip")


def _short_lists(report: Report) -> list[Table]:
    if not set(next(iter(report.precision.values()), ())) - set(report.measures):
        return []
    both = {}
    for system, twins in report.precision.items():
        means = report.systems[system]
        both[system] = {name: means[name] for name in means if name.startswith("P@")} | twins
    reading = (
        "P@k divides by k. precision@k divides by the number of distinct tags, "
        "so it forgives short lists."
    )
    return [score_table(report, f"{_plain_caption(report)}: P@k and precision@k", both, reading)]


def _meaning(name: str) -> str:
    measure = parse_measure(name)
    meaning = re.sub(r"\bk\b", str(measure.k), KINDS[measure.kind].meaning)
    return f"{name}: {meaning}.".replace("the top 1.", "first place.")
