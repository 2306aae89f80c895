"""The estimates of a study with a budget, for its report."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoring.budget.estimator import estimate, is_estimable
from scoring.core.measures import Measure
from scoring.core.selection import size
from scoring.report.compare import compared_pairs
from scoring.report.model import Comparison, Design, Estimates, Report, SampledTopic
from scoring.report.options import ComparisonOptions
from scoring.report.sampled import SampledScores, clipped
from scoring.report.scores import Ranges
from scoring.stats.statistics import TOLERANCE, holm


def add_sampled_estimates(
    report: Report, sampled: SampledScores, measures: Sequence[Measure]
) -> None:
    selection, sample = sampled.selection, sampled.sample
    report.estimates = found = _describe(sampled, measures)
    ends: Ranges = {system: dict.fromkeys(report.measures) for system in selection.systems}
    for measure in filter(is_estimable, measures):
        for system in selection.systems:
            if each := sampled.estimate(system, measure):
                found.systems[system][measure.name] = clipped(each.value)
                found.intervals[system][measure.name] = each.interval(0)
                ends[system][measure.name] = clipped(each.ends[0]), clipped(each.ends[1])
        found.comparisons += _compare(sampled, measure, report.options)
    found.set_bounds(ends)

    waiting = selection.proposed & sample.drawn & ~selection.data.tally.complete
    report.provisional = bool(waiting.any()) or not sample.closed
    report.curves, report.precision = sampled.curves(), {}


def _describe(sampled: SampledScores, measures: Sequence[Measure]) -> Estimates:
    """All but the figures."""
    selection, sample, data = sampled.selection, sampled.sample, sampled.selection.data
    pairs, positions, systems = data.pairs, data.photos.positions, selection.systems
    gauges = [Measure("S", 1), *filter(is_estimable, measures)]
    found = [each for name in systems for m in gauges if (each := sampled.estimate(name, m))]
    reached = sampled.first_photos(max((each.photos + each.unsettled for each in found), default=0))
    names = [measure.name for measure in measures]
    drawn, bought = selection.proposed & sample.drawn, sample.drawn & ~sample.known
    last = positions[pairs.on_photos(drawn & bought)].max(initial=-1)
    overdue = pairs.within(positions <= last) & data.pool & (sample.chances == 0)
    return Estimates(
        photos=max((each.photos for each in found), default=0),
        grades=int(data.tally.votes[drawn & bought & pairs.within(reached)].sum()),
        systems={system: dict.fromkeys(names) for system in systems},
        intervals={system: dict.fromkeys(names) for system in systems},
        comparisons=[],
        empty_photos=size(selection.empty),
        topics=_topics(sampled),
        unfinished_photos=max((each.unsettled for each in found), default=0),
        assumes_random_imports=False,
        design=Design(
            budget=sample.budget,
            seed=sample.seed,
            asked=int(data.pair_overlaps()[bought].sum()),
            drawn_tags=size(drawn & bought),
            known_tags=size(drawn & sample.known),
            overdue_tags=size(overdue & selection.proposed),
        ),
    )


def _topics(sampled: SampledScores) -> list[SampledTopic]:
    """Those that have a drawn tag."""
    selection, data = sampled.selection, sampled.selection.data
    topics, drawn = data.photos.topics, selection.proposed & sampled.sample.drawn
    kinds = (selection.proposed, drawn, drawn & data.tally.judged)
    totals, reached, graded = (
        np.bincount(topics.codes[data.pairs.on_photos(kind)], minlength=len(topics.names)).tolist()
        for kind in kinds
    )
    rows = zip(topics.names, totals, reached, graded, strict=True)
    return [SampledTopic(name, total, done, {}) for name, total, some, done in rows if some]


def _compare(
    sampled: SampledScores, measure: Measure, options: ComparisonOptions
) -> list[Comparison]:
    """A photo's own score is unknown, so no wins are counted."""
    selection = sampled.selection
    figures = {system: sampled.figure(system, measure) for system in selection.systems}
    pairs = [
        Comparison(
            a=a,
            b=b,
            measure=measure.name,
            difference=clipped(found.value, -1) if abs(found.value) > TOLERANCE else 0.0,
            p=found.p_value(),
            p_adjusted=1.0,
            interval=found.interval(-1),
            wins=0,
            ties=0,
            losses=0,
            photos_needed=None,
        )
        for a, b in compared_pairs(selection.systems, options)
        if (found := estimate(figures[a].minus(figures[b]), measure, selection.size))
    ]
    adjusted = holm([pair.p for pair in pairs])
    return [replace(pair, p_adjusted=p) for pair, p in zip(pairs, adjusted, strict=True)]
