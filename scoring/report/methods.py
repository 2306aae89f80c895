"""The methods paragraph: a report's own counts and rules, as prose for a paper."""

from collections.abc import Sequence

from scoring.errors import counted
from scoring.report.model import Report
from scoring.stats.statistics import ALPHA, is_exhaustive


def listed(words: Sequence[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def exact_match_method(report: Report) -> str:
    return (
        f"We scored {counted(len(report.systems), 'system')} on {counted(report.photos, 'photo')} "
        "by exact match against each photo’s gold tags. Rankings were not cut, and every tag "
        "outside the gold set counted as not good."
    )


def statistics_method(report: Report) -> str:
    options = report.options
    text = f"We report {listed(report.measures)} as means over photos, with 95% t intervals."
    if not report.comparisons:
        return text
    if options.test == "t":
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
