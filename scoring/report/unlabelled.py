"""Runs scored against qrels that they may not have been pooled into: what the tags without a label
can do to the scores.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from scoring.core.hits import Hits, has_bad_labels, labelled_hits
from scoring.core.measures import Measure
from scoring.core.taglists import Ints, TagLists, starts_of
from scoring.errors import Alert, counted
from scoring.report.methods import listed
from scoring.report.model import Report
from scoring.report.scores import Ranges

#: Bounds that are narrower than this, and leave no order open, are not worth a warning.
SLIGHT = 0.01
#: A warning names this many systems.
NAMED = 3


def add_unlabelled(report: Report, hits: Mapping[str, Hits], measures: Sequence[Measure]) -> None:
    """Give `report` its judged shares, bounds and warnings, if the gold has labels for bad tags.

    The bounds allow any label for the unlabelled tags that a measure looks at in these runs.
    """
    if not _from_a_pool(next(iter(hits.values()))):
        report.warnings += _without_bad_labels(measures)
        return
    bounds: Ranges = {system: {} for system in hits}
    report.judged = {system: {} for system in hits}
    depths = {measure.depth for measure in measures}
    counts = {depth: _count(hits, depth) for depth in depths}
    for measure in measures:
        by_system = counts[measure.depth]
        # Runs may share such a tag, so this is the most that a gold set can grow by.
        added: Ints = np.sum([unlabelled for unlabelled, _ in by_system.values()], axis=0)
        for system, (unlabelled, share) in by_system.items():
            low = high = report.systems[system][measure.name] or 0.0
            moving = added if measure.recall_based else unlabelled
            if measure.rates_systems and moving.any():
                lows, highs = measure.bounds(hits[system], _at_best(hits[system], measure, added))
                low, high = float(lows.mean()), float(highs.mean())
            bounds[system][measure.name] = low, high
            report.judged[system][measure.name] = share
    report.set_bounds(bounds)
    report.warnings[:0] = _warning(report, measures)


def _from_a_pool(hits: Hits) -> bool:
    if hits.labels is None:
        return hits.all_labelled
    return has_bad_labels(hits.labels.pool_values, hits.labels.min_grade)


def _count(hits: Mapping[str, Hits], depth: int) -> dict[str, tuple[Ints, float | None]]:
    """By system: each photo's unlabelled tags down to `depth`, and the share that has a label."""
    found: dict[str, tuple[Ints, float | None]] = {}
    for system, one in hits.items():
        tags, labelled = one.distinct(depth), one.labelled(depth)
        share = float(labelled.sum() / tags.sum()) if tags.any() else None
        found[system] = tags - labelled, share
    return found


def _at_best(hits: Hits, measure: Measure, added: Ints) -> Hits:
    """With the highest label for each unlabelled tag that `measure` looks at."""
    if (labels := hits.labels) is None:
        return hits._replace(gold_sizes=hits.gold_sizes + added)
    top = max(1, labels.min_grade, int(labels.pool_values.max()))
    starts = starts_of(np.minimum(hits.lengths, measure.depth))
    values = np.full(starts[-1], top, np.int32)
    seen = labels.ranks <= measure.depth
    values[starts[labels.photos[seen]] + labels.ranks[seen] - 1] = labels.values[seen]
    counts = np.ones(len(values), bool)
    seen = hits.repeat_ranks <= measure.depth
    counts[starts[hits.repeat_photos[seen]] + hits.repeat_ranks[seen] - 1] = False
    photos, ranks = TagLists([], values, starts).locate(np.flatnonzero(counts))
    labels = labels._replace(photos=photos, ranks=ranks, values=values[counts])
    if not measure.needs_labels:
        good = labels.values >= labels.min_grade
        sizes = hits.gold_sizes + added
        return hits._replace(gold_sizes=sizes, photos=photos[good], ranks=ranks[good], labels=None)
    if measure.recall_based:
        more = np.arange(len(added)).repeat(added)
        labels = labels._replace(
            pool_photos=np.concatenate([labels.pool_photos, more]),
            pool_values=np.concatenate([labels.pool_values, np.full(len(more), top)]),
        )
    return labelled_hits(hits.lengths, labels, hits.repeat_photos, hits.repeat_ranks)


def _warning(report: Report, measures: Sequence[Measure]) -> Iterator[str]:
    """Of the first measure whose best system is open, or else the one with the widest bounds."""

    def gain(system: str, name: str) -> float:
        low, high = report.bounds[system][name] or (0.0, 0.0)
        return high - low

    def widest(measure: Measure) -> float:
        return max(gain(system, measure.name) for system in report.systems)

    rating = [measure for measure in measures if measure.rates_systems]
    undecided = [m for m in rating if report.highest(m.name) and not report.best(m.name)]
    open_pairs = sum(pair.order_open for pair in report.comparisons)
    if not rating or not (undecided or open_pairs or max(map(widest, rating)) >= SLIGHT):
        return
    measure = undecided[0] if undecided else max(rating, key=widest)
    name = measure.name
    shares = {system: row[name] for system, row in report.judged.items()}
    lacking = {
        system: 1 - share for system, share in shares.items() if share is not None and share < 1
    }
    named = sorted(lacking, key=lambda system: -gain(system, name))[:NAMED]
    parts = [f"{min(max(lacking[system], 0.001), 1):.1%} in {system}" for system in named]
    if len(lacking) > NAMED:
        parts.append(f"some in {counted(len(lacking) - NAMED, 'other run')}")
    tags = "tags" if measure.k is None else f"top {measure.k} tags"
    text = (
        f"Some {tags} were never judged: {listed(parts)}. They count as not good, so the true "
        "scores may be anywhere within the bounds."
    )
    if undecided:
        text += f" Those leave open which system is best by {listed([m.name for m in undecided])}."
    elif open_pairs:
        text += f" Those leave the order open in {counted(open_pairs, 'comparison')}."
    serious = undecided or widest(measure) >= report.options.detect
    yield Alert(text) if serious else text


def _without_bad_labels(measures: Sequence[Measure]) -> Iterator[str]:
    if names := [measure.name for measure in measures if measure.kind in ("bpref", "Judged")]:
        yield Alert(
            f"The gold lists only good tags, so {listed(names)} cannot tell a bad tag from an "
            "unjudged one. Give qrels that label bad tags with 0."
        )
