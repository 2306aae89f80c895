"""From hits to a report: means, intervals, paired tests and curves."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np

from scoring.core.hits import Hits
from scoring.core.measures import Measure
from scoring.errors import Alert, InputError, counted, quoted, some
from scoring.report.methods import exact_match_method
from scoring.report.model import Comparison, Report
from scoring.report.options import ComparisonOptions
from scoring.report.scores import PerPhoto, Scores, curves, means, per_photo
from scoring.stats import statistics
from scoring.stats.statistics import ALPHA, TOLERANCE, Floats

#: Below this many photos, a mean of scores that are mostly 0 or 1 is too far from normal to trust
#: the t interval.
FEW_PHOTOS = 20


def compare_runs(
    hits: Mapping[str, Hits],
    measures: Sequence[Measure],
    *,
    options: ComparisonOptions | None = None,
    warnings: Iterable[str] = (),
    curve_depth: int = 0,
) -> Report:
    """The report on systems whose `hits` cover the same photos in the same order."""
    options = options or ComparisonOptions()
    if options.baseline is not None and options.baseline not in hits:
        raise InputError(
            f"The baseline {quoted(options.baseline)} is not among the systems: {some(hits, 20)}."
        )
    values = per_photo(hits, measures)
    first = next(iter(values.values()))
    report = Report(
        photos=len(first[measures[0].name]),
        measures=list(first),
        systems=means(values),
        intervals={
            system: {m.name: statistics.interval(row[m.name], binary=m.binary) for m in measures}
            for system, row in values.items()
        },
        comparisons=[],
        options=options,
        warnings=list(warnings),
    )
    if report.photos:
        report.comparisons = _compare(values, options)
        report.curves = curves(hits, curve_depth)
        report.precision = _precision(hits, report)
    report.warnings += comparison_warnings(report)
    report.methods = exact_match_method(report)
    return report


def compared_pairs(systems: Sequence[str], options: ComparisonOptions) -> list[tuple[str, str]]:
    if options.baseline is None:
        return list(combinations(systems, 2))
    return [(system, options.baseline) for system in systems if system != options.baseline]


def tally(differences: Floats) -> tuple[int, int, int]:
    """The wins, ties and losses."""
    wins = int(np.count_nonzero(differences > TOLERANCE))
    losses = int(np.count_nonzero(differences < -TOLERANCE))
    return wins, len(differences) - wins - losses, losses


def _compare(values: PerPhoto, options: ComparisonOptions) -> list[Comparison]:
    systems, measures = list(values), list(next(iter(values.values())))
    pairs = compared_pairs(systems, options)

    randomized: dict[tuple[str, str, str], float] = {}
    if options.test == "randomization":
        cells = [(system, measure) for system in systems for measure in measures]
        column = {cell: index for index, cell in enumerate(cells)}
        tests = [(a, b, measure) for measure in measures for a, b in pairs]
        found = statistics.randomization_test(
            [values[system][measure] for system, measure in cells],
            [(column[a, measure], column[b, measure]) for a, b, measure in tests],
            draws=options.draws,
            seed=options.seed,
        )
        randomized = dict(zip(tests, found, strict=True))

    comparisons = []
    for measure in measures:
        p_values = [
            randomized.get((a, b, measure))
            or statistics.paired_t_test(values[a][measure] - values[b][measure])
            for a, b in pairs
        ]
        for (a, b), p, adjusted in zip(pairs, p_values, statistics.holm(p_values), strict=True):
            differences = values[a][measure] - values[b][measure]
            wins, ties, losses = tally(differences)
            constant = statistics.is_constant(differences)
            deviation = 0.0 if constant else float(differences.std(ddof=1))
            # The same lead on every photo gets the sign test, which has no interval.
            by_sign = constant and not ties
            difference = float(differences.mean())
            comparisons.append(
                Comparison(
                    a=a,
                    b=b,
                    measure=measure,
                    difference=difference if abs(difference) > TOLERANCE else 0.0,
                    p=p,
                    p_adjusted=adjusted,
                    interval=None if by_sign else statistics.interval(differences, lowest=-1),
                    wins=wins,
                    ties=ties,
                    losses=losses,
                    photos_needed=statistics.photos_needed(deviation, options.detect),
                )
            )
    return comparisons


def _precision(hits: Mapping[str, Hits], report: Report) -> Scores:
    """precision@k beside each P@k that it differs from, which it does where lists are short or
    repeat a tag.
    """
    differing: Scores = {}
    for name in (name for name in report.measures if name.startswith("P@")):
        twin = Measure("precision", int(name[2:]))
        values = {system: float(twin.per_photo(found).mean()) for system, found in hits.items()}
        gaps = [value - (report.systems[system][name] or 0) for system, value in values.items()]
        if max(map(abs, gaps)) > TOLERANCE:
            for system, value in values.items():
                differing.setdefault(system, {})[twin.name] = value
    return differing


def comparison_warnings(report: Report) -> list[str]:
    found: list[str] = []
    for twin in next(iter(report.precision.values()), ()):
        k = twin.partition("@")[2]
        both = [
            f"{quoted(system)} {report.systems[system]['P@' + k]:.4f} against {row[twin]:.4f}"
            for system, row in report.precision.items()
            if abs((row[twin] or 0) - (report.systems[system]["P@" + k] or 0)) > TOLERANCE
        ]
        found.append(
            f"P@{k} and {twin} differ, since some lists are short or repeat a tag: "
            f"{', '.join(both)}. P@{k} divides by {k}, {twin} by the number of distinct tags."
        )
    lead, options = report.lead, report.options
    if not lead.comparisons:
        return found

    if lead.photos < FEW_PHOTOS:
        photos = counted(lead.photos, "photo")
        found.append(Alert(f"With only {photos}, intervals are rough and tests can show little."))
    if options.test != "randomization":
        return found
    tests = len(lead.comparisons) // len(report.measures)
    needed = round(tests / ALPHA)
    if report.estimated:
        found.append("Estimates are compared by the t-test, since their photos have weights.")
    elif options.draws < needed and not statistics.is_exhaustive(report.photos, options.draws):
        found.append(
            Alert(
                f"Too few draws: with {options.draws:,}, no p-value can stay below {ALPHA} after "
                f"Holm’s correction for {counted(tests, 'comparison')}. That takes {needed:,}; "
                f"ask for {needed * 10:,} draws or more."
            )
        )
    return found
