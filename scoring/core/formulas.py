"""Each measure's value on each photo, and its bounds while some tags are unjudged.

Bounds are read off two sets of hits. In `worst` every tag has the lowest label that it can still
get, and an unjudged one has none. In `best` every tag has the highest. A measure that divides by
something of the gold set can fall when a tag turns out good, so it has a function for its bounds.
"""

import numpy as np

from scoring.core.hits import Hits
from scoring.core.taglists import Floats, Ints

Bounds = tuple[Floats, Floats]


def _ratio(above: "Floats | Ints", below: "Floats | Ints") -> Floats:
    """0 where there is nothing to divide by."""
    ratio: Floats = np.divide(above, below, out=np.zeros(len(above)), where=below > 0)
    return ratio


def _totals(hits: Hits, photos: Ints, terms: Floats) -> Floats:
    return np.bincount(photos, terms, minlength=len(hits.lengths)).astype(np.float64, copy=False)


def _above(photos: Ints, ranks: Ints, other_photos: Ints, other_ranks: Ints) -> Ints:
    """For each of some ranked tags, how many of the others stand above it on its photo."""
    others = (other_photos.astype(np.int64) << 32) + other_ranks
    top = photos.astype(np.int64) << 32
    return others.searchsorted(top + ranks) - others.searchsorted(top)


def _between(low: Floats, high: Floats) -> Bounds:
    return low, np.minimum(high, 1.0)


def reciprocal_rank(hits: Hits, k: int) -> Floats:
    first = hits.first()
    return ((first > 0) & (first <= k)) / np.maximum(first, 1)


def success(hits: Hits, k: int) -> Floats:
    return (hits.within(k) > 0).astype(np.float64)


def precision_of_k(hits: Hits, k: int) -> Floats:
    return hits.within(k) / k


def precision(hits: Hits, k: int) -> Floats:
    return hits.within(k) / np.maximum(hits.distinct(k), 1)


def judged(hits: Hits, k: int) -> Floats:
    return hits.labelled(k) / np.maximum(hits.distinct(k), 1)


def recall(hits: Hits, k: int) -> Floats:
    return hits.within(k) / np.maximum(hits.gold_sizes, 1)


def recall_bounds(worst: Hits, best: Hits, k: int) -> Bounds:
    fewest, most = worst.within(k), best.within(k)
    # Lowest if just the open tags outside the top k are good, and highest if just those in it are.
    inside = most - fewest
    return _ratio(fewest, best.gold_sizes - inside), _ratio(most, worst.gold_sizes + inside)


def f1(hits: Hits, k: int) -> Floats:
    return _ratio(2 * hits.within(k), hits.distinct(k) + hits.gold_sizes)


def f1_bounds(worst: Hits, best: Hits, k: int) -> Bounds:
    fewest, most, ranked = worst.within(k), best.within(k), worst.distinct(k)
    inside = most - fewest
    low = _ratio(2 * fewest, ranked + best.gold_sizes - inside)
    return low, _ratio(2 * most, ranked + worst.gold_sizes + inside)


def _summed_precision(hits: Hits, k: int) -> Floats:
    earlier = _above(hits.photos, hits.ranks, hits.photos, hits.ranks)
    return _totals(hits, hits.photos, np.where(hits.ranks <= k, (earlier + 1) / hits.ranks, 0))


def average_precision(hits: Hits, k: int) -> Floats:
    return _ratio(_summed_precision(hits, k), hits.gold_sizes)


def average_precision_bounds(worst: Hits, best: Hits, k: int) -> Bounds:
    low = _ratio(_summed_precision(worst, k), best.gold_sizes)
    return _between(low, _summed_precision(best, k) / np.maximum(worst.gold_sizes, 1))


def _discounted(hits: Hits, photos: Ints, ranks: Ints, gains: Ints, k: int) -> Floats:
    counts = (ranks <= k) & (gains > 0)
    return _totals(hits, photos[counts], gains[counts] / np.log2(ranks[counts] + 1.0))


def _gain(hits: Hits, k: int) -> Floats:
    labels = hits.all_labels()
    return _discounted(hits, labels.photos, labels.ranks, labels.values, k)


def _ideal_gain(hits: Hits, k: int) -> Floats:
    labels = hits.all_labels()
    positive = labels.pool_values > 0
    photos, gains = labels.pool_photos[positive], labels.pool_values[positive]
    order = np.lexsort((-gains, photos))
    photos, gains = photos[order], gains[order]
    ranks = np.arange(len(photos)) - photos.searchsorted(photos) + 1
    return _discounted(hits, photos, ranks, gains, k)


def ndcg(hits: Hits, k: int) -> Floats:
    """As in trec_eval, a label is a gain whatever the minimum grade."""
    return _ratio(_gain(hits, k), _ideal_gain(hits, k))


def ndcg_bounds(worst: Hits, best: Hits, k: int) -> Bounds:
    low = _ratio(_gain(worst, k), _ideal_gain(best, k))
    # A gold set that is not empty has an ideal gain of at least 1.
    return _between(low, _gain(best, k) / np.maximum(_ideal_gain(worst, k), 1))


def _bad_tags(hits: Hits, at: Hits) -> tuple[Ints, Ints]:
    """The number of tags labelled bad above each hit of `at`, and on each photo.

    As in trec_eval, a negative label does not count.
    """
    labels = hits.all_labels()
    ranked = (labels.values >= 0) & (labels.values < labels.min_grade)
    pooled = (labels.pool_values >= 0) & (labels.pool_values < labels.min_grade)
    above = _above(at.photos, at.ranks, labels.photos[ranked], labels.ranks[ranked])
    return above, hits.tally(labels.pool_photos[pooled])


def _preferences(hits: Hits, bad_above: Ints, bad: Ints, good: Ints) -> Floats:
    """Per photo, the sum over its hits of 1 - min(bad above, good) / min(bad, good)."""
    most = np.maximum(np.minimum(bad, good), 1)[hits.photos]
    return _totals(hits, hits.photos, 1 - np.minimum(bad_above / most, 1))


def bpref(hits: Hits, k: int) -> Floats:
    return _ratio(_preferences(hits, *_bad_tags(hits, hits), hits.gold_sizes), hits.gold_sizes)


def bpref_bounds(worst: Hits, best: Hits, k: int) -> Bounds:
    # The tags that are bad in `best` are bad for certain, and the open ones may join them.
    sure_above, sure = _bad_tags(best, worst)
    places = worst.photos, worst.ranks
    open_above = _above(*places, best.photos, best.ranks) - _above(*places, *places)
    low = _preferences(worst, sure_above + open_above, sure, worst.gold_sizes)
    possible = sure + best.gold_sizes - worst.gold_sizes
    high = _preferences(best, _bad_tags(best, best)[0], possible, best.gold_sizes)
    return _between(_ratio(low, best.gold_sizes), high / np.maximum(worst.gold_sizes, 1))
