"""A report's answer in words: which system is best, how sure that is, and on what it rests."""

from typing import NamedTuple

from scoring.core.measures import parse_measure
from scoring.errors import counted
from scoring.report.methods import listed
from scoring.report.model import Report

#: More systems than this are counted, not named.
NAMED = 4


class Verdict(NamedTuple):
    measure: str
    #: The system that is best, or those that share that place. Empty where none can be named.
    best: list[str]
    #: Whether one system is significantly better than every other.
    clear: bool
    answer: str
    basis: str


def verdict(report: Report) -> Verdict:
    """By the first measure that rates systems."""
    rating = [name for name in report.measures if parse_measure(name).rates_systems]
    rows = report.lead.systems.values()
    scored = [name for name in rating if any(row[name] is not None for row in rows)]
    measure = (scored or rating or report.measures)[0]
    best = report.lead.best(measure) if report.has_scores else []
    beaten = report.lead.beaten_by(best[0], measure) if len(best) == 1 else []
    clear = bool(beaten) and len(beaten) == len(report.systems) - 1
    return Verdict(measure, best, clear, _answer(report, measure, best, beaten), _basis(report))


def _answer(report: Report, measure: str, best: list[str], beaten: list[str]) -> str:
    lead = report.lead
    if not report.has_scores:
        return "There are no scores yet, since too few photos are judged."
    if lacking := [system for system, row in lead.systems.items() if row[measure] is None]:
        return f"No system can be named best: {measure} has no estimate for {_names(lacking)}."
    score = f"estimated {measure}" if report.estimated else measure
    if len(lead.systems) == 1:
        [(system, row)] = lead.systems.items()
        value = row[measure] or 0.0
        shown = f"{value:.2%}" if parse_measure(measure).percent else f"{value:.4f}"
        return f"The {score} of {system} is {shown}."
    if not parse_measure(measure).rates_systems:
        return f"{measure} tells how much is judged, not which system is best."
    if not best:
        return (
            f"No system can be named best{' yet' if report.provisional else ''}: by {measure}, "
            f"unjudged tags leave the order of {_names(sorted(lead.contenders(measure)))} open."
        )
    if len(best) > 1:
        return f"{_names(best)} share the highest {score}."
    text = f"{best[0]} has the highest {score}"
    if report.provisional and not report.estimated:
        text += " so far"
    baseline = report.options.baseline
    rivals = [name for name in lead.systems if name != best[0]]
    if baseline in rivals:
        rivals, whom = [baseline], "the baseline"
    else:
        whom = "every other system" if len(rivals) > 1 else rivals[0]
    unbeaten = [name for name in rivals if name not in beaten]
    if not unbeaten:
        return f"{text}, and its lead over {whom} is significant."
    return f"{text}, but its lead over {_names(unbeaten)} could be chance."


def _names(systems: list[str]) -> str:
    return listed(systems) if len(systems) <= NAMED else counted(len(systems), "system")


def all_photos(report: Report) -> str:
    """The photos that were chosen, judged or not: `the 40 photos of the test split`."""
    study = report.study
    text = counted(study.total_photos if study else report.photos, "photo")
    if split := study.split if study else report.split:
        text += f" of the {split} split"
    elif study and len(study.splits) > 1:
        text += " of all splits"
    if study and study.topic:
        text += f" in the topic {study.topic}"
    return f"the {text}"


def _basis(report: Report) -> str:
    study, estimates, photos = report.study, report.estimates, all_photos(report)
    if not study:
        rule = " Tags that were never judged count as not good." if report.shows_bounds else ""
        return f"Scored {'' if report.judged else 'by exact match '}on {photos} in the gold.{rule}"
    if estimates and report.estimated:
        state = "Judging is unfinished" if report.provisional else "The budget is spent"
        known = report.design.known_tags if report.design else 0
        earlier = f", and {counted(known, 'tag')} judged beforehand" if known else ""
        return (
            f"{state}. These are estimates for {photos}, from "
            f"{counted(estimates.grades, 'grade')} on {estimates.photos:,} of them{earlier}."
        )
    if report.design:
        return f"Too few of {photos} have the grades that the budget asks for."
    if estimates and report.provisional:
        return (
            "Judging is unfinished, and has not come far enough for an estimate. Every tag has a "
            f"grade on {study.judged_photos - estimates.empty_photos:,} of {photos}."
        )
    return f"Judging is complete: {counted(sum(study.votes.values()), 'grade')} on {photos}."
