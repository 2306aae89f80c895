"""From hits to a report: means, intervals, paired tests and curves."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np

from scoring.core.measures import Hits, Measure
from scoring.errors import InputError, counted, quoted, some
from scoring.report.methods import exact_match_method, statistics_method
from scoring.report.model import Comparison, Report
from scoring.report.options import ComparisonOptions
from scoring.report.scores import PerPhoto, Scores, curves, means, per_photo, summarize
from scoring.stats import statistics
from scoring.stats.statistics import ALPHA, TOLERANCE, Interval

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
        intervals=summarize(values, lambda scores: _clip(statistics.mean_interval(scores), 0)),
        comparisons=[],
        options=options,
        warnings=list(warnings),
    )
    if report.photos:
        report.comparisons = _compare(values, options)
        report.curves = curves(hits, curve_depth)
        report.precision = _precision(hits, report)
        report.warnings += _cautions(report)
    report.methods = f"{exact_match_method(report)} {statistics_method(report)}"
    return report


def _clip(interval: Interval | None, lowest: float) -> Interval | None:
    return interval and (max(lowest, interval[0]), min(1.0, interval[1]))


def _compare(values: PerPhoto, options: ComparisonOptions) -> list[Comparison]:
    systems, measures = list(values), list(next(iter(values.values())))
    if options.baseline is None:
        pairs = list(combinations(systems, 2))
    else:
        pairs = [(system, options.baseline) for system in systems if system != options.baseline]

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
            wins = int(np.count_nonzero(differences > TOLERANCE))
            losses = int(np.count_nonzero(differences < -TOLERANCE))
            # Equal differences have no variance to go by. A point interval would claim that the
            # lead is certain.
            unknown = wins + losses > 0 and statistics.is_constant(differences)
            difference = float(differences.mean())
            comparisons.append(
                Comparison(
                    a=a,
                    b=b,
                    measure=measure,
                    difference=difference if abs(difference) > TOLERANCE else 0.0,
                    p=p,
                    p_adjusted=adjusted,
                    interval=None if unknown else _clip(statistics.mean_interval(differences), -1),
                    wins=wins,
                    ties=len(differences) - wins - losses,
                    losses=losses,
                    photos_needed=statistics.photos_needed(differences, options.detect),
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


def _cautions(report: Report) -> list[str]:
    found = []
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
    if not report.comparisons:
        return found

    options, tests = report.options, len(report.comparisons) // len(report.measures)
    if report.photos < FEW_PHOTOS:
        found.append(
            f"With only {counted(report.photos, 'photo')}, "
            "intervals are rough and tests can show little."
        )
    sampled = not statistics.is_exhaustive(report.photos, options.draws)
    needed = round(tests / ALPHA)
    if options.test == "randomization" and sampled and options.draws < needed:
        found.append(
            f"Too few draws: with {options.draws:,}, no p-value can stay below {ALPHA} after "
            f"Holm's correction for {counted(tests, 'comparison')}. That takes {needed:,}; use "
            f"--draws {needed * 10} or more."
        )
    return found
