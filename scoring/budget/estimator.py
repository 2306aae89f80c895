"""From the sampled grades to the scores that the fully judged study would give."""

import math
import sys
from typing import NamedTuple

import numpy as np

from scoring.core.formulas import Bounds
from scoring.core.measures import Measure
from scoring.core.sample import Sample
from scoring.core.taglists import Flags, Floats
from scoring.stats.estimates import head_of_queue
from scoring.stats.statistics import Interval, t_critical, t_tails

#: Fewer photos say too little about the variance.
LEAST_PHOTOS = 10
#: The variance makes room for so many photos with a surprise, which a small sample often misses.
RARE_PHOTOS = 1.0


def is_estimable(measure: Measure) -> bool:
    """Whether it is linear in each tag's grade."""
    return measure.kind in ("MRR", "S", "P")


def tag_values(p: Floats, good: Flags, sample: Sample) -> Floats:
    """v. Over all draws, a tag's mean is 1 if it is good and 0 if not, whatever p is."""
    values, drawn = p.copy(), sample.drawn
    values[drawn] += (good[drawn] - p[drawn]) / sample.chances[drawn]
    return values


def score(measure: Measure, values: Floats) -> Floats:
    """For each row of values by rank. Tags are drawn independently, so it has no bias either."""
    top = values[:, : measure.depth]
    if measure.kind == "P":
        found: Floats = top.sum(axis=1) / measure.depth
        return found
    none_yet = np.cumprod(1 - top, axis=1)
    if measure.kind == "S":
        return 1 - none_yet[:, -1]
    first = -np.diff(none_yet, axis=1, prepend=1)
    return first @ (1 / np.arange(1, top.shape[1] + 1))


class Figure(NamedTuple):
    """A score or a difference, on each photo that has tags, in the queue's order."""

    #: g and x: the measure of the tags' p, and of their v.
    predicted: Floats
    corrected: Floats
    #: Whether x can be had: every tag has had its turn, and those drawn have all their votes.
    settled: Flags
    #: What is sure of the photo's true figure.
    bounds: Bounds

    def minus(self, other: "Figure") -> "Figure":
        return Figure(
            self.predicted - other.predicted,
            self.corrected - other.corrected,
            self.settled & other.settled,
            (self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0]),
        )

    def reach(self) -> int:
        """The sample is so many first photos, settled or not."""
        return head_of_queue((~self.settled).astype(np.float64))[0]


class Estimate(NamedTuple):
    """Nothing in it is clipped to the range of the measure."""

    value: float
    #: The estimate if the sample's unsettled photos turn out the worst, and the best.
    ends: Interval
    error: float
    #: The sample's photos: those that are settled, and the others.
    photos: int
    unsettled: int

    def interval(self, lowest: float) -> Interval:
        margin = t_critical(self.photos - 1) * self.error
        low, high = (min(max(end, lowest), 1.0) for end in self.ends)
        return max(lowest, low - margin), min(1.0, high + margin)

    def p_value(self) -> float:
        """Of a difference, by the end that is nearer to 0."""
        nearer = max(self.ends[0], -self.ends[1], 0.0)
        return max(t_tails(nearer / self.error, self.photos - 1), sys.float_info.min)


def estimate(figure: Figure, measure: Measure, total: int) -> Estimate | None:
    """The mean over `total` photos, of which those that `figure` lacks score 0."""
    reach, tagged = figure.reach(), len(figure.settled)
    settled, predicted = figure.settled[:reach], figure.predicted[:reach]
    corrected = figure.corrected[:reach][settled]
    if (count := len(corrected)) < LEAST_PHOTOS:
        return None
    share, misses = tagged / total, corrected - predicted[settled]

    def mean(misses: Floats) -> float:
        return share * float(figure.predicted.mean() + misses.mean())

    low, high = (
        mean(np.append(misses, (end[:reach] - predicted)[~settled])) for end in figure.bounds
    )
    # The study is a sample of photos, and the photos reached are a sample of the study's.
    spread = share * (corrected.var(ddof=1) + (1 - share) * corrected.mean() ** 2)
    variance = spread / total + share**2 * (1 / count - 1 / tagged) * misses.var(ddof=1)
    surprise = 1 / measure.depth if measure.kind == "P" else 1.0
    variance += RARE_PHOTOS * (share * surprise / count) ** 2
    value = min(max(mean(misses), low), high)
    return Estimate(value, (low, high), math.sqrt(variance), count, reach - count)
