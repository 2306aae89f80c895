"""Whether the grades can be trusted: how much is judged, by whom, and what other rules give."""

from typing import TYPE_CHECKING

from scoring.errors import counted
from scoring.report.formats.layout import (
    STATES,
    Blocks,
    Cell,
    Row,
    Table,
    coefficient,
    numbers,
    ranked,
    score,
    score_or_span,
    score_rows,
    share,
)
from scoring.report.methods import listed
from scoring.report.model import Report

if TYPE_CHECKING:
    from scoring.report.details import StudyDetails

_RULES = {
    "very_good_only": "If only very good counts as good",
    "dont_know_left_out": "If don’t-know tags are taken out of the rankings",
    "disputed_as_good": "If disputed tags count as good",
}


def grades(report: Report) -> Blocks:
    if study := report.study:
        yield _sources(study)
        if study.crowd:
            yield " ".join(study.crowd.sentences())
        yield from _judged(report, study)
        yield from _agreement(study)
        yield from _predictions(report, study)
        if report.design:
            yield (
                "Tags were drawn for being hard to predict, so the counts and the agreement above "
                "are not those of the whole pool. Scores under other rules are not estimated."
            )
        elif report.photos:
            yield _other_rules(report, study)
            yield _reusability(report, study)


def _sources(study: "StudyDetails") -> str:
    sources, votes = study.sources, sum(study.votes.values())
    if not votes:
        return "No assessor has given a grade yet."
    mix = listed([f"{count:,} {STATES[grade]}" for grade, count in study.votes.items()])
    text = f"{counted(sources.assessors, 'assessor')} gave {counted(votes, 'grade')}: {mix}."
    origins = {"imported": sources.imported, "simulated": sources.simulated}
    if known := [f"{count:,} {origin}" for origin, count in origins.items() if count]:
        text += f" They include {listed(known)}."
    if sources.adjudicated:
        text += f" An adjudicator settled {counted(sources.adjudicated, 'tag')}."
    if sources.unblinded:
        text += f" The role of {listed(sources.unblinded)} let them see the systems."
    return text


def _judged(report: Report, study: "StudyDetails") -> Blocks:
    amounts: list[Row] = []
    outcomes: list[Row] = []
    for system in ranked(report):
        row = study.coverage[system]
        amounts.append([system, f"{row.tags:,}", share(row.judged_share), share(row.own_share)])
        outcomes.append([system, *numbers(row.grades.values())])
    total = sum(study.grades.values())
    judged = share(1 - study.grades["unjudged"] / total if total else None)
    amounts.append(["All systems together", f"{total:,}", judged, ""])
    outcomes.append(["All systems together", *numbers(study.grades.values())])

    together = "In the last row, a tag that several systems propose for a photo counts once."
    reading = f"“Own tags” only repeat what the photo already has. {together}"
    yield Table("How much is judged", ["System", "Tags", "Judged", "Own tags"], amounts, reading)
    header = ["System", *(STATES[state].capitalize() for state in study.grades)]
    yield Table("Tags by their final grade", header, outcomes, together, detail=True)


def _other_rules(report: Report, study: "StudyDetails") -> Table:
    rows: list[Row] = [["With the usual rules"], *score_rows(report, report.systems)]
    for rule, variant in study.sensitivity.items():
        rows.append([_RULES[rule]])
        for system in ranked(report):
            low, high = variant.systems[system], (variant.highest or variant.systems)[system]
            rows.append([system, *(score_or_span(low[name], high[name], name) for name in low)])
    reading = (
        f"Plain means over {counted(report.photos, 'photo')}. "
        "A result is sturdy if the order of the systems is the same under each rule."
    )
    header = ["System", *report.measures]
    folded = not study.grades["disputed"]
    return Table("Scores under other rules", header, rows, reading, detail=folded)


def _reusability(report: Report, study: "StudyDetails") -> Table:
    def cell(system: str, name: str) -> Cell:
        alone, pooled = study.reusability[system][name] or 0, report.systems[system][name] or 0
        return Cell(score(alone, name), score(round(alone - pooled, 12), name, signed=True))

    rows: list[Row] = [
        [system, *(cell(system, name) for name in report.measures)] for system in ranked(report)
    ]
    reading = (
        "Each system’s scores if only the other systems’ tags had been judged, and under them the "
        "change. The larger the drop, the more these qrels would understate a new system."
    )
    header = ["System", *report.measures]
    return Table("Would the qrels be fair to a new system?", header, rows, reading, detail=True)


def _agreement(study: "StudyDetails") -> Blocks:
    agreement = study.agreement
    if agreement.note:
        yield agreement.note
    if not agreement.tags:
        return
    yield Table(
        "Agreement between assessors",
        ["Agreement on", "Tags", "Alpha"],
        [
            ["Good or not good", f"{agreement.tags:,}", coefficient(agreement.alpha_binary)],
            ["All three grades", f"{agreement.tags:,}", coefficient(agreement.alpha_ordinal)],
        ],
        "Krippendorff’s alpha, binary and ordinal: 1 is full agreement, and 0 is chance. "
        "Don’t know counts as missing.",
    )
    yield Table(
        "Agreement by pair of assessors",
        ["Assessors", "Shared tags", "Same verdict", "Cohen’s kappa"],
        [
            [f"{p.a} and {p.b}", f"{p.tags:,}", share(p.observed), coefficient(p.kappa)]
            for p in agreement.pairs
        ],
        "On good or not good. Kappa is n/a where both gave one and the same verdict throughout.",
        detail=True,
    )


def _predictions(report: Report, study: "StudyDetails") -> Blocks:
    for model, check in study.predictions.items():
        if check.auc is None:
            yield (
                f"The predictions of {model} cannot be compared with the grades yet. That takes "
                "10 photos with graded tags that it scores, both good and not good."
            )
            continue
        rows: list[Row] = [
            [
                Cell(name, "favoured" if row.favoured else ""),
                f"{row.by_model - row.by_assessors:+z.1%}",
            ]
            for name in ranked(report)
            if (row := check.systems.get(name))
        ]
        reading = (
            f"On {counted(check.tags, 'judged tag')}, the model scores a good tag above another "
            f"{check.auc:.0%} of the time (AUC); 50% is chance. The table gives the share of each "
            "system’s tags that is good by the model, less that by the assessors. Predictions are "
            "never counted as grades."
        )
        header = ["System", "Overrated by"]
        yield Table(f"Model-labelled predictions: {model}", header, rows, reading)
