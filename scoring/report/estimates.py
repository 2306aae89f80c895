"""An unfinished study's estimates: which photos make the sample, and what they say of the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scoring.core.formulas import Bounds
from scoring.core.hits import Hits
from scoring.core.measures import Measure
from scoring.core.selection import Selection
from scoring.core.taglists import Flags, Floats, Ints
from scoring.report.compare import compared_pairs, tally
from scoring.report.model import Comparison, Estimates, Report, SampledTopic
from scoring.report.options import ComparisonOptions
from scoring.report.scores import PhotoBounds, Ranges, mean_bounds, photo_bounds
from scoring.stats import estimates as stats
from scoring.stats.statistics import TOLERANCE, holm, photos_needed

# The sample goes by these whatever is asked for, so that no estimate depends on the other measures.
_GAUGES = (Measure("MRR"), Measure("P", 5))


class _Queue:
    """How far judging has come. Each array has an entry for each of the selection's photos."""

    def __init__(self, selection: Selection) -> None:
        data, chosen = selection.data, selection.photos
        self.topics, self.topic_names = data.photos.topics.codes[chosen], data.photos.topics.names
        self.places = data.photos.positions[chosen]
        self.complete, self.empty = selection.complete[chosen], selection.empty[chosen]
        self.imported = selection.imported[chosen]
        votes = data.tally.counted_votes & data.grades.on(selection.proposed)
        self.grades = np.bincount(data.grades.photos[votes], minlength=len(chosen))[chosen]


class _Sample(NamedTuple):
    """Photos, as indexes, with the design that weights them."""

    rows: Ints
    design: stats.Design

    def mean(self, values: Floats) -> stats.Mean:
        return stats.stratified_mean(values[self.rows], self.design)

    def ends(self, bounds: Bounds) -> tuple[stats.Mean, stats.Mean]:
        low = self.mean(bounds[0])
        same = np.array_equal(bounds[0][self.rows], bounds[1][self.rows])
        return low, low if same else self.mean(bounds[1])


class _Group(NamedTuple):
    """All of a topic's photos that have tags, its sample, and the part of that with grades."""

    name: str
    rows: Ints
    sample: Ints
    graded: Ints
    assumed: bool


def add_estimates(
    report: Report,
    selection: Selection,
    worst: Mapping[str, Hits],
    best: Mapping[str, Hits],
    measures: Sequence[Measure],
) -> None:
    """`worst` and `best` are as for `photo_bounds`, on all the selection's photos."""
    queue = _Queue(selection)
    groups = _groups(queue, _unknown(queue, worst, best))
    bounds = photo_bounds(worst, best, measures)
    if selection.data.economy:
        _settle_unasked(bounds, queue.complete, worst, measures)
    report.estimates = found = _describe(groups, queue, bounds)
    if not found.photos:
        return
    empties = np.flatnonzero(queue.empty)
    whole, graded = _whole_sample(groups, empties), _graded_sample(groups, empties)
    samples = {measure.name: (whole, graded) for measure in measures}
    # How much is judged is known for every photo, and is asked of the present.
    everything = _sample([(np.arange(len(queue.empty)), float(len(queue.empty)))], [])
    for name in (measure.name for measure in measures if not measure.rates_systems):
        samples[name] = everything, everything
        for row in bounds.values():
            row[name] = row[name][0], row[name][0]

    ends: Ranges = {system: {} for system in bounds}
    for system, row in bounds.items():
        for measure in measures:
            whole, graded = samples[measure.name]
            low, high = whole.ends(row[measure.name])
            value = graded.mean(_middle(row[measure.name])).value
            found.systems[system][measure.name] = min(max(value, low.value), high.value)
            ends[system][measure.name] = low.value, high.value
            if measure.binary:
                interval = stats.binary_interval(low)[0], stats.binary_interval(high)[1]
            else:
                interval = stats.t_interval(low, 0)[0], stats.t_interval(high, 0)[1]
            found.intervals[system][measure.name] = interval
    for name, (whole, graded) in samples.items():
        found.comparisons += _compare(found, bounds, name, whole, graded, report.options)
    found.set_bounds(ends)
    # The photos that happen to be judged vary more, or less, than the study's.
    report.comparisons = [
        replace(pair, photos_needed=estimated.photos_needed)
        for pair, estimated in zip(report.comparisons, found.comparisons, strict=False)
    ]


def _unknown(queue: _Queue, worst: Mapping[str, Hits], best: Mapping[str, Hits]) -> Floats:
    """Per photo, the most that the grades to come can move any system's score."""
    rows = photo_bounds(worst, best, _GAUGES).values()
    widths = [high - low for row in rows for low, high in row.values()]
    return np.where(queue.complete, 0.0, np.max(widths, axis=0))


def _groups(queue: _Queue, unknown: Floats) -> list[_Group]:
    order = np.lexsort((stats.queue_places(queue.places), queue.topics))
    order = order[~queue.empty[order]]
    groups = []
    for rows in np.split(order, np.flatnonzero(np.diff(queue.topics[order])) + 1):
        if len(rows):
            sample, assumed = stats.choose_sample(rows, unknown, queue.imported)
            name = queue.topic_names[queue.topics[rows[0]]]
            groups.append(_Group(name, rows, sample, sample[unknown[sample] < 1], assumed))
    return groups


def _settle_unasked(
    bounds: PhotoBounds, complete: Flags, worst: Mapping[str, Hits], measures: Sequence[Measure]
) -> None:
    """Under economy judging, the finished study too counts unasked tags as not good."""
    for system, row in bounds.items():
        for measure in measures:
            final, (low, high) = measure.per_photo(worst[system]), row[measure.name]
            row[measure.name] = np.where(complete, final, low), np.where(complete, final, high)


def _describe(groups: list[_Group], queue: _Queue, bounds: PhotoBounds) -> Estimates:
    """All but the figures."""

    def topic(group: _Group) -> SampledTopic:
        within = {} if len(group.graded) else mean_bounds(bounds, group.rows)
        return SampledTopic(group.name, len(group.rows), len(group.graded), within)

    photos = sum(len(group.graded) for group in groups)
    # One photo says nothing of how photos vary.
    used = groups if photos > 1 else []
    return Estimates(
        photos=photos if used else 0,
        grades=sum(int(queue.grades[group.sample].sum()) for group in used),
        systems={system: dict.fromkeys(row) for system, row in bounds.items()},
        intervals={system: dict.fromkeys(row) for system, row in bounds.items()},
        comparisons=[],
        empty_photos=int(queue.empty.sum()),
        topics=list(map(topic, groups)),
        unfinished_photos=sum(int((~queue.complete[group.sample]).sum()) for group in used),
        assumes_random_imports=any(group.assumed for group in used),
    )


def _sample(graded: list[tuple[Ints, float]], ruled: list[Ints]) -> _Sample:
    """From each graded group's photos and size, and all the photos of each other group."""
    parts = [*graded, *((rows, len(rows)) for rows in ruled if len(rows))]
    numbers = np.arange(len(parts))
    design = stats.Design(
        groups=numbers.repeat([len(rows) for rows, _ in parts]),
        sizes=np.array([size for _, size in parts], np.float64),
        ruled=numbers >= len(graded),
    )
    return _Sample(np.concatenate([rows for rows, _ in parts]), design)


def _whole_sample(groups: list[_Group], empties: Ints) -> _Sample:
    """For the intervals. A topic without a sample enters whole, with its photos' bounds."""
    sampled = [(group.sample, float(len(group.rows))) for group in groups if len(group.sample)]
    return _sample(sampled, [empties, *(group.rows for group in groups if not len(group.sample))])


def _graded_sample(groups: list[_Group], empties: Ints) -> _Sample:
    """For the best guess, in which the photos that have grades stand for those that have none."""
    graded = [group for group in groups if len(group.graded)]
    scale = sum(len(group.rows) for group in groups) / sum(len(group.rows) for group in graded)
    return _sample([(group.graded, scale * len(group.rows)) for group in graded], [empties])


def _middle(bounds: Bounds) -> Floats:
    return (bounds[0] + bounds[1]) / 2


def _compare(
    found: Estimates,
    bounds: PhotoBounds,
    measure: str,
    whole: _Sample,
    graded: _Sample,
    options: ComparisonOptions,
) -> list[Comparison]:
    pairs = []
    for a, b in compared_pairs(list(bounds), options):
        first, second = bounds[a][measure], bounds[b][measure]
        low, high = whole.ends((first[0] - second[1], first[1] - second[0]))
        guess = graded.mean(_middle(first) - _middle(second))
        difference = (found.systems[a][measure] or 0.0) - (found.systems[b][measure] or 0.0)
        wins, ties, losses = tally(guess.graded)
        pairs.append(
            Comparison(
                a=a,
                b=b,
                measure=measure,
                difference=difference if abs(difference) > TOLERANCE else 0.0,
                p=stats.p_value(low, high),
                p_adjusted=1.0,
                interval=(stats.t_interval(low, -1)[0], stats.t_interval(high, -1)[1]),
                wins=wins,
                ties=ties,
                losses=losses,
                photos_needed=photos_needed(guess.spread**0.5, options.detect),
            )
        )
    adjusted = holm([pair.p for pair in pairs])
    return [replace(pair, p_adjusted=p) for pair, p in zip(pairs, adjusted, strict=True)]
