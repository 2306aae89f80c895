"""The methods paragraph: a report's own counts and rules, as prose for a paper."""

from collections.abc import Sequence

from scoring.core.measures import parse_measure
from scoring.errors import counted
from scoring.report.model import Report
from scoring.stats.statistics import ALPHA, is_exhaustive


def listed(words: Sequence[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def exact_match_method(report: Report) -> str:
    photos = counted(report.photos, "photo")
    if report.split:
        photos += f" (the {report.split} split)"
    text = (
        f"We scored {counted(len(report.systems), 'system')} on {photos} "
        "by exact match against each photo’s gold tags. Rankings were not cut, and every tag "
        "outside the gold set counted as not good."
    )
    if report.shows_bounds:
        text += " That includes ranked tags that were never judged, so the scores have bounds."
    return f"{text} {statistics_method(report)}"


def statistics_method(report: Report) -> str:
    options = report.options
    what = "estimated means" if report.estimated else "means"
    text = f"We report {listed(report.measures)} as {what} over photos, with {_intervals(report)}."
    if not report.lead.comparisons:
        return text
    if options.test == "t" or report.estimated:
        test = "t-test"
    elif is_exhaustive(report.photos, options.draws):
        test = "randomization test (exact)"
    else:
        test = f"randomization test ({counted(options.draws, 'draw')}, seed {options.seed})"
    baseline = options.baseline
    pairs = "each pair of systems" if baseline is None else f"each system with {baseline}"
    return (
        f"{text} We compared {pairs} by a two-sided paired {test} at level {ALPHA}, "
        "with Holm’s correction per measure."
    )


def _intervals(report: Report) -> str:
    binary = [name for name in report.measures if parse_measure(name).binary and not report.design]
    if len(binary) == len(report.measures):
        return "95% Wilson intervals"
    return f"95% t intervals (Wilson’s for {listed(binary)})" if binary else "95% t intervals"
