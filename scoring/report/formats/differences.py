"""Whether the differences are real: each pair of systems, with the one that leads first."""

from dataclasses import replace

from scoring.report.formats.layout import (
    MISSING,
    Blocks,
    Cell,
    Picture,
    Row,
    Table,
    p_value,
    ranked,
    score,
    span,
)
from scoring.report.model import Comparison, Report
from scoring.report.verdict import verdict
from scoring.stats.statistics import ALPHA, POWER

_HEADER = ("Pair", "Lead", "Holm’s p")


def differences(report: Report) -> Blocks:
    if not report.has_scores:
        yield "Once photos are judged, this part tests whether one system really beats another."
        return
    if report.lead.comparisons:
        yield from _tests(report)
    else:
        yield "There is no pair of systems to compare."
    dot = "an estimate" if report.estimated else "a score"
    reading = f"A dot is {dot}, and its line the 95% interval. All panels have the same scale."
    if report.shows_bounds:
        reading += " A grey band runs from the lowest to the highest possible score."
    yield Picture("scores", "The scores side by side", reading)


def _tests(report: Report) -> Blocks:
    options = report.options
    test = name_of_test(report)
    yield (
        "A lead is significant if chance alone would seldom give one so large: the paired "
        f"{test}’s p is below {ALPHA}, after Holm’s correction for comparing several pairs."
    )
    if any(pair.order_open for pair in report.lead.comparisons):
        yield "Where the order is open, unjudged tags could reverse it, whatever p is."
    kind = "Estimated differences" if report.estimated else "Differences"
    reading = "Under the lead is its 95% interval. The raw p is before correction."
    # A sample of tags tells no single photo's score.
    header = _HEADER if report.design else (*_HEADER, "Photos won", "Photos needed")
    if not report.design:
        reading += (
            " With the “photos needed”, a raw p would reveal a true difference of "
            f"{options.detect:g} in {POWER:.0%} of studies."
        )
    first = verdict(report).measure
    for measure in report.measures:
        if rows := [_row(pair)[: len(header)] for pair in pairs(report, measure)]:
            yield Table(f"{kind} in {measure}", header, rows, reading, detail=measure != first)


def name_of_test(report: Report) -> str:
    """Estimates are always compared by the t-test."""
    return "t-test" if report.options.test == "t" or report.estimated else "randomization test"


def pairs(report: Report, measure: str) -> list[Comparison]:
    """With no negative difference, and the best systems first."""
    places = {system: place for place, system in enumerate(ranked(report))}
    found = [
        _turned(pair) if (pair.difference, places[pair.b]) < (0, places[pair.a]) else pair
        for pair in report.lead.comparisons
        if pair.measure == measure
    ]
    return sorted(found, key=lambda pair: (places[pair.a], places[pair.b]))


def _turned(pair: Comparison) -> Comparison:
    return replace(
        pair,
        a=pair.b,
        b=pair.a,
        difference=-pair.difference,
        interval=pair.interval and (-pair.interval[1], -pair.interval[0]),
        wins=pair.losses,
        losses=pair.wins,
    )


def _row(pair: Comparison) -> Row:
    lead = score(pair.difference, pair.measure, signed=True)
    names = f"{pair.a} {'over' if pair.difference else 'level with'} {pair.b}"
    finding = "significant" if pair.significant else "not significant"
    return [
        Cell(names, "order open" if pair.order_open else finding),
        Cell(lead, span(pair.interval, pair.measure), best=pair.significant),
        Cell(p_value(pair.p_adjusted), f"raw {p_value(pair.p)}"),
        Cell(f"{pair.wins:,}", f"{pair.losses:,} lost, {pair.ties:,} tied"),
        MISSING if pair.photos_needed is None else f"{pair.photos_needed:,}",
    ]
