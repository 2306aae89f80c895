"""A report's answer in words: which system is best, how sure that is, and on what it rests."""

from typing import NamedTuple

from scoring.core.measures import parse_measure
from scoring.errors import counted
from scoring.report.methods import listed
from scoring.report.model import Report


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
    measure = (rating or report.measures)[0]
    best = report.lead.best(measure)
    beaten = report.lead.beaten_by(best[0], measure) if len(best) == 1 else []
    clear = bool(beaten) and len(beaten) == len(report.systems) - 1
    return Verdict(measure, best, clear, _answer(report, measure, best, beaten), _basis(report))


def _answer(report: Report, measure: str, best: list[str], beaten: list[str]) -> str:
    lead = report.lead
    if not lead.photos:
        return "There are no scores yet, since too few photos are judged."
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
            f"No system can be named best{' yet' if report.provisional else ''}: unjudged tags "
            f"leave the order of {listed(lead.contenders(measure))} by {measure} open."
        )
    if len(best) > 1:
        return f"{listed(best)} share the highest {score}."
    text, others = f"{best[0]} has the highest {score}", len(lead.systems) - 1
    if report.provisional and not report.estimated:
        text += " so far"
    if report.options.baseline not in (None, best[0]):
        return f"{text}. Its lead over the baseline is {'' if beaten else 'not '}significant."
    if not beaten:
        return f"{text}, but its lead could be chance."
    if len(beaten) == others > 1:
        return f"{text}. Its lead over every other system is significant."
    over = "only over" if len(beaten) < others else "over"
    return f"{text}. Its lead is significant {over} {listed(beaten)}."


def _basis(report: Report) -> str:
    study, estimates = report.study, report.estimates
    if not study:
        rule = " Tags that the gold has no label for count as not good."
        basis = f"Scored by exact match on {counted(report.photos, 'photo')}."
        return basis + rule if report.shows_bounds else basis
    total = counted(study.total_photos, "photo")
    if estimates and estimates.photos:
        return (
            f"Judging is unfinished. These are estimates for all {total}, from "
            f"{counted(estimates.grades, 'grade')} on {estimates.photos:,} of them."
        )
    if report.provisional:
        return (
            "Judging is unfinished, and has not come far enough for an estimate. "
            f"{study.judged_photos:,} of {total} have a grade for every tag."
        )
    return f"Judging is complete: {counted(sum(study.votes.values()), 'grade')} on {total}."
