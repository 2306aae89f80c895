"""A report's first screen: the answer, what it rests on, and the scores."""

from scoring.errors import counted
from scoring.report.formats.layout import (
    Answer,
    Blocks,
    Cell,
    Notes,
    Row,
    Table,
    all_photos,
    ranked,
    score,
    score_table,
    span,
)
from scoring.report.methods import listed
from scoring.report.model import Report

_MEANINGS = {
    "MRR": "how early the first good tag comes: 1 in first place, 0.5 in second, and so on",
    "S": "the share of photos with a good tag {top}",
    "P": "the share of good tags {top}",
    "precision": "the share of good tags among the distinct ones {top}",
    "recall": "the share of a photo’s good tags that are {top}",
    "accuracy": "the share of photos with a good tag {top}",
    "MAP": "the mean precision at the ranks of all of a photo’s good tags",
    "nDCG": "the gain from good tags {top}, where early and very good ones count more",
    "bpref": "how seldom a bad tag comes before a good one, with unjudged tags ignored",
    "F1": "the harmonic mean of precision and recall {top}",
    "Judged": "the share of tags {top} that are judged at all",
}


def summary(report: Report) -> Blocks:
    yield from first_screen(report)
    yield from small_print(report)


def first_screen(report: Report) -> Blocks:
    yield answer(report)
    if report.photos:
        yield scores(report)


def small_print(report: Report) -> Blocks:
    if report.photos:
        yield Notes([_meaning(name) for name in report.measures], "What the measures mean")
    if report.warnings:
        yield Notes(report.warnings, "Also worth knowing")
    if report.shows_bounds:
        yield _bounds(report)
    yield from _short_lists(report)


def answer(report: Report) -> Answer:
    return Answer(_verdict(report), _basis(report))


def _verdict(report: Report) -> str:
    measure = report.measures[0]
    if not report.photos:
        return "There are no scores yet."
    best = report.best(measure)
    if not best:
        [(system, means)] = report.systems.items()
        return f"{system} has {measure} {score(means[measure], measure)}."
    if len(best) > 1:
        return f"{listed(best)} share the highest {measure}."
    text = f"{best[0]} has the highest {measure}" + (" so far" if report.provisional else "")
    beaten, others = report.beaten_by(best[0], measure), len(report.systems) - 1
    if report.options.baseline not in (None, best[0]):
        return f"{text}. Its lead over the baseline is {'' if beaten else 'not '}significant."
    if not beaten:
        return f"{text}, but its lead could be chance."
    if len(beaten) == others > 1:
        return f"{text}. Its lead over every other system is significant."
    over = "only over" if len(beaten) < others else "over"
    return f"{text}. Its lead is significant {over} {listed(beaten)}."


def _basis(report: Report) -> str:
    study = report.study
    if not study:
        return f"Based on {counted(report.photos, 'photo')}, by exact match with their gold tags."
    grades = counted(sum(study.votes.values()), "grade")
    assessors = counted(study.sources.assessors, "assessor")
    return (
        f"Based on {all_photos(report)}, with {grades} by {assessors} "
        f"for each system’s top {report.depth} tags."
    )


def scores(report: Report, *, intervals: bool = True) -> Table:
    def cell(system: str, name: str) -> Cell:
        note = span(report.intervals[system][name], name) if intervals else ""
        return Cell(score(report.systems[system][name], name), note, system in best[name])

    best = {name: report.best(name) for name in report.measures}
    rows: list[Row] = [
        [system, *(cell(system, name) for name in report.measures)] for system in ranked(report)
    ]
    reading = "Higher is better. Under each score is its 95% interval." if intervals else ""
    return Table("Scores", ["System", *report.measures], rows, reading)


def _bounds(report: Report) -> Table:
    rows = [
        [system, *(span(report.bounds[system][name], name) for name in report.measures)]
        for system in ranked(report)
    ]
    reading = (
        f"The scores on {all_photos(report)} if every tag that still lacks grades "
        "turns out not good, and if every one turns out good."
    )
    header = ["System", *report.measures]
    return Table("Lowest and highest possible scores", header, rows, reading, detail=True)


def _short_lists(report: Report) -> Blocks:
    if not set(next(iter(report.precision.values()), ())) - set(report.measures):
        return
    both = {}
    for system, twins in report.precision.items():
        means = report.systems[system]
        both[system] = {name: means[name] for name in means if name.startswith("P@")} | twins
    reading = (
        "P@k divides by k. precision@k divides by the number of distinct tags, "
        "so it forgives short lists."
    )
    yield score_table(report, "Scores that forgive short lists", both, reading)._replace(
        detail=True
    )


def _meaning(measure: str) -> str:
    kind, _, k = measure.partition("@")
    top = "in first place" if k == "1" else f"in the top {k}"
    return f"{measure} is {_MEANINGS[kind].format(top=top)}."
