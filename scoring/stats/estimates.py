"""Estimating a study's score from a sample of its photos, group by group.

The manual's page on estimates states each formula here, with the same letters.
"""

import math
import sys
from typing import NamedTuple

import numpy as np

from scoring.core.taglists import Flags, Ints
from scoring.stats.statistics import (
    TOLERANCE,
    Z_ALPHA,
    Floats,
    Interval,
    is_constant,
    steady_interval,
    t_critical,
    t_tails,
    wilson_interval,
)

#: A group's variance is pulled towards the whole sample's, as if by this many more photos.
PRIOR_PHOTOS = 2


def queue_places(positions: Ints) -> Ints:
    """A photo that waits to be pooled gets a random place, as it will then."""
    drawn = np.random.PCG64(0).random_raw(len(positions)) >> np.uint64(12)
    return np.where(positions < 0, drawn.astype(np.int64), positions)


def head_of_queue(unknown: Floats) -> tuple[int, float]:
    """How many photos to take from the front of a queue, and how wide the interval could then be.

    `unknown` says, from 0 to 1, how far the grades still to come can move each photo's scores. The
    sample takes every photo up to some place, finished or not, since which photos are finished
    depends on their tags. It ends where the width is least, counting the unknown part in full and
    chance as for a measure that is 0 or 1.
    """
    sizes = np.arange(1, len(unknown) + 1)
    widths = np.cumsum(unknown) / sizes + Z_ALPHA / np.sqrt(sizes)
    widths[unknown >= 1] = np.inf
    last = int(widths.argmin())
    return (last + 1 if unknown[last] < 1 else 0), float(widths[last])


def choose_sample(queue: Ints, unknown: Floats, imported: Flags) -> tuple[Ints, bool]:
    """The sample of one group, and whether it takes imported grades for a random choice.

    `queue` holds the group's photos in random order, as indexes into the other two. Photos with
    imported grades move to the front where that gives a narrower interval.
    """
    moved = queue[np.argsort(~imported[queue], kind="stable")]
    size, width = head_of_queue(unknown[queue])
    moved_size, moved_width = head_of_queue(unknown[moved])
    if moved_width < width:
        return moved[:moved_size], True
    return queue[:size], False


class Design(NamedTuple):
    """Which group each value is from. Groups are numbered from 0, and each has a value."""

    groups: Ints
    #: Per group: its number of photos, N_h.
    sizes: Floats
    #: Per group: whether its values are set by rule for all its photos, and not by grades.
    ruled: Flags


class Mean(NamedTuple):
    """An estimate of the mean over all photos, and what its interval needs."""

    design: Design
    values: Floats
    value: float
    #: S^2, the variance between the study's photos.
    spread: float
    #: Per group: n_h, its mean, and the c_h and s_h^2 that make up its share of the variance.
    counts: Ints
    means: Floats
    factors: Floats
    variances: Floats

    @property
    def graded(self) -> Floats:
        return self.values[~self.design.ruled[self.design.groups]]

    def error(self) -> tuple[float, int]:
        """The standard error, and its degrees of freedom by Satterthwaite's rule."""
        most = max(1, len(self.graded) - 1 if self.factors.any() else len(self.values) - 1)
        of_study = self.spread / float(self.design.sizes.sum())
        of_groups = self.factors * self.variances
        variance = of_study + float(of_groups.sum())
        noise = of_study**2 / most + float((of_groups**2 / (self.counts - 1 + PRIOR_PHOTOS)).sum())
        freedom = min(most, max(1, round(variance**2 / noise))) if noise else most
        return math.sqrt(variance), freedom

    def margin(self, end: float) -> float:
        """How far the t interval reaches towards `end`, the lowest or highest possible value.

        A small sample often misses its group's rare scores, and then understates the variance just
        when its mean is off. So there is room for one such photo, where it would weigh most.
        """
        error, freedom = self.error()
        rare = float((self.factors / self.counts * (self.means - end) ** 2).max())
        return math.hypot(t_critical(freedom) * error, Z_ALPHA * math.sqrt(rare))


def stratified_mean(values: Floats, design: Design) -> Mean:
    """Weight each group's mean by its share of the study. It takes two graded values or more."""
    groups, sizes = design.groups, design.sizes
    total, counts = float(sizes.sum()), np.bincount(groups)
    means = np.bincount(groups, values) / counts
    squares = np.bincount(groups, (values - means[groups]) ** 2)
    prior = float(values[~design.ruled[groups]].var(ddof=1))
    variances = np.where(
        counts < sizes,
        (squares + PRIOR_PHOTOS * prior) / (counts - 1 + PRIOR_PHOTOS),
        squares / np.maximum(counts - 1, 1),
    )
    value = float(sizes @ means) / total
    spread = float((sizes - 1) @ variances + sizes @ (means - value) ** 2) / (total - 1)
    factors = (sizes / total) ** 2 * (1 / counts - 1 / sizes)
    return Mean(design, values, value, spread, counts, means, factors, variances)


def t_interval(mean: Mean, lowest: float) -> Interval:
    """For values from `lowest` to 1."""
    below, above = mean.margin(lowest), mean.margin(1)
    if is_constant(graded := mean.graded):
        # The variance says nothing then. The graded groups may still hold a few other values.
        weight = float(mean.design.sizes[~mean.design.ruled].sum() / mean.design.sizes.sum())
        low, high = steady_interval(float(graded[0]), len(graded), lowest)
        below = max(below, weight * (float(graded[0]) - low))
        above = max(above, weight * (high - float(graded[0])))
    return max(lowest, mean.value - below), min(1.0, mean.value + above)


def binary_interval(mean: Mean) -> Interval:
    """For values of 0 and 1. With one group it is Wilson's interval for its sample.

    With several, each end is the further of two: one holds where the groups are alike, however
    small their samples, and the other where one of them has most of the rare values.
    """
    low, high = _as_one_group(mean)
    if np.count_nonzero(mean.factors) > 1:
        below, above = _group_by_group(mean)
        low, high = min(low, mean.value - below), max(high, mean.value + above)
    return max(0.0, min(low, mean.value)), min(1.0, max(high, mean.value))


def _as_one_group(mean: Mean) -> Interval:
    """Every p that is within z standard errors of the estimate, where the variance at p is
    p (1 - p) / N + b (p - K) (K + W - p).

    W is the share of the photos that is in partly sampled groups, and K is what the other groups
    add to the mean.
    """
    shares, partly = mean.design.sizes / mean.design.sizes.sum(), mean.factors > 0
    w, k = float(shares[partly].sum()), float(shares[~partly] @ mean.means[~partly])
    a = 1 / float(mean.design.sizes.sum())
    b = float(mean.factors.sum()) / w**2 if w else 0.0
    # The two roots of a quadratic in p.
    z2, value = Z_ALPHA**2, mean.value
    square = 1 + z2 * (a + b)
    centre = (value + z2 * (a + b * (2 * k + w)) / 2) / square
    margin = math.sqrt(max(0.0, centre**2 - (value**2 + z2 * b * k * (k + w)) / square))
    return centre - margin, centre + margin


def _group_by_group(mean: Mean) -> tuple[float, float]:
    """The margins below and above, from those of each group's own Wilson interval."""
    groups = zip(mean.means.tolist(), mean.counts.tolist(), strict=True)
    margins = np.array([wilson_interval(share, count) for share, count in groups]).T - mean.means
    of_study = Z_ALPHA**2 * abs(mean.value * (1 - mean.value)) / mean.design.sizes.sum()
    below, above = np.sqrt(of_study + margins**2 @ (mean.factors * mean.counts)).tolist()
    return below, above


def p_value(low: Mean, high: Mean) -> float:
    """The two-sided t-test of a difference that is estimated at `low` or `high` or between.

    It tests the one that is nearer to 0, with the error that its interval has on that side. No p is
    less than the sign test's for as many photos.
    """
    if low.value <= TOLERANCE and high.value >= -TOLERANCE:
        return 1.0
    nearer, end = (low, -1) if low.value > 0 else (high, 1)
    _, freedom = nearer.error()
    error = nearer.margin(end) / t_critical(freedom)
    p = t_tails(nearer.value / error, freedom) if error else 0.0
    return max(p, math.ldexp(1, 1 - len(nearer.graded)), sys.float_info.min)
