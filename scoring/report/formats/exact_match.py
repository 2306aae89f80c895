"""What exact match misses: HARRISON's measures beside the assessors' grades."""

from typing import TYPE_CHECKING

from scoring.errors import counted
from scoring.report.formats.layout import (
    STATES,
    Blocks,
    Table,
    coefficient,
    numbers,
    ranked,
    score_table,
    share,
)
from scoring.report.methods import listed
from scoring.report.model import Report

if TYPE_CHECKING:
    from scoring.report.exact_match import ExactMatch, Example


def exact_match(report: Report) -> Blocks:
    if not report.study:
        return
    match = report.study.exact_match
    if match is None:
        yield (
            "These photos have no tags to match against. "
            "To add some, import the photos with a gold_tags column."
        )
        return
    has_gold = match.against == "gold_tags"
    against = "gold tags" if has_gold else "own tags, since the study has no gold tags"
    yield f"Exact match needs no grades: a tag is right only if it is among the photo’s {against}."
    if match.zero_by_design:
        yield _zero_by_design(match)
    if match.judged_photos < match.photos or report.design:
        caption = f"Exact match on the {counted(match.photos, 'photo')} with such tags"
        yield score_table(report, caption, match.systems)
    if report.design:
        yield "The sample of tags cannot tell how many good tags exact match misses."
        return
    if match.judged_photos:
        caption = f"Grades and exact match on the same {counted(match.judged_photos, 'photo')}"
        reading = "The fractions come from the grades, and the percentages from exact match."
        yield score_table(report, caption, match.judged_systems, reading)
    if match.missed.good:
        yield from _missed(report, match)
    if any(tau is not None for row in match.kendall_tau.values() for tau in row.values()):
        yield Table(
            "Do both put the systems in the same order?",
            ["Exact match", *next(iter(match.kendall_tau.values()))],
            [[name, *map(coefficient, row.values())] for name, row in match.kendall_tau.items()],
            "Kendall’s tau: 1 is the same order, and -1 the reverse. "
            "It is n/a where one measure ties all systems.",
            detail=True,
        )


def _zero_by_design(match: "ExactMatch") -> str:
    verb = "repeats" if len(match.zero_by_design) == 1 else "repeat"
    who = f"{listed(match.zero_by_design)} never {verb}"
    if len(match.zero_by_design) == len(match.systems):
        who = "No system ever repeats"
    return (
        f"{who} a photo’s own tags, so exact match is 0 by design and says nothing about quality. "
        "To get both kinds of score, hold out some of each photo’s tags as gold tags when you "
        "sample the photos."
    )


def _missed(report: Report, match: "ExactMatch") -> Blocks:
    good = f"Assessors found {counted(match.missed.good, 'good tag')}."
    if not match.missed.missed:
        yield f"{good} Exact match misses none."
        return
    yield f"{good} Exact match misses {match.missed.missed:,} ({share(match.missed.share)})."
    rows = []
    for system in ranked(report):
        row = match.missed_by_system[system]
        rows.append([system, *numbers([row.good, row.missed]), share(row.share)])
    header = ["System", "Good tags", "Missed", "Share"]
    yield Table("Missed good tags, by system", header, rows, detail=True)
    header = ["Photo", "Missed tag", "Tags to match"]
    rows = [_example_row(example) for example in match.examples]
    yield Table("Examples of missed good tags", header, rows, labels=3, detail=True)


def _example_row(example: "Example") -> list[str]:
    gold = [*example.gold[:8], "…"] if len(example.gold) > 8 else example.gold
    return [example.photo_id, f"{example.tag} ({STATES[example.grade]})", ", ".join(gold)]
