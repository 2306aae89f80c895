"""Intervals and paired tests over per-photo scores.

Student's t is computed here, and tested against scipy, because importing scipy takes longer than
scoring all of HARRISON.
"""

import math
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Interval = tuple[float, float]

#: The level of every test; intervals cover 1 - ALPHA.
ALPHA = 0.05
POWER = 0.8
#: Scores closer than this are equal: 0.6 - 0.4 and 0.4 - 0.2 differ as floats.
TOLERANCE = 1e-12

Z_ALPHA, _Z_POWER = 1.959963984540054, 0.8416212335729143
_SIGNS_PER_BLOCK = 1 << 20


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


def _incomplete_beta(a: float, b: float, x: float, rest: float) -> float:
    """I_x(a, b), by the continued fraction of DLMF 8.17.22.

    `rest` is 1 - x, given apart to keep its digits.
    """
    if x <= 0:
        return 0.0
    if x > (a + 1) / (a + b + 2) and rest < (b + 1) / (a + b + 2):
        return 1 - _incomplete_beta(b, a, rest, x)
    fraction, upper, lower = 1.0, 1.0, 0.0
    for step in range(1, 10_000):
        m = step // 2
        term = (
            x
            * (-(a + m) * (a + b + m) if step % 2 else m * (b - m))
            / ((a + step - 1) * (a + step))
        )
        upper = (1 + term / upper) or 1e-300
        lower = 1 / ((1 + term * lower) or 1e-300)
        fraction *= upper * lower
        if step % 2 and abs(upper * lower - 1) < 1e-15:
            break
    return math.exp(a * math.log(x) + b * math.log(rest) - _log_beta(a, b)) / (a * fraction)


def t_tails(t: float, freedom: int) -> float:
    """The chance that Student's t is at least as far from 0 as `t`."""
    total = freedom + t * t
    return _incomplete_beta(freedom / 2, 0.5, freedom / total, t * t / total)


@lru_cache(maxsize=1024)
def t_critical(freedom: int) -> float:
    """The t whose two tails hold ALPHA.

    Newton's method climbs to it from the normal's, which is always smaller.
    """
    t = Z_ALPHA
    for _ in range(50):
        log_density = -(freedom + 1) / 2 * math.log1p(t * t / freedom) - _log_beta(freedom / 2, 0.5)
        step = (t_tails(t, freedom) - ALPHA) * math.sqrt(freedom) / (2 * math.exp(log_density))
        t += step
        if abs(step) < 1e-9:
            break
    return t


def mean(values: Floats) -> float | None:
    return float(values.mean()) if len(values) else None


def mean_interval(values: Floats) -> Interval | None:
    """The 95% t interval of the mean; None for fewer than two values."""
    if len(values) < 2:
        return None
    centre = float(values.mean())
    margin = t_critical(len(values) - 1) * float(values.std(ddof=1)) / math.sqrt(len(values))
    return centre - margin, centre + margin


def wilson_interval(share: float, count: int) -> Interval:
    """Wilson's 95% score interval for the `share` of `count` values that are 1 and not 0."""
    extra = Z_ALPHA**2 / count
    centre = (share + extra / 2) / (1 + extra)
    margin = math.sqrt(extra * share * (1 - share) + extra**2 / 4) / (1 + extra)
    return (centre - margin if share > 0 else 0.0), (centre + margin if share < 1 else 1.0)


def steady_interval(value: float, count: int, lowest: float) -> Interval:
    """The interval of a mean where `count` values, which range from `lowest` to 1, are all equal.

    Wilson's interval says how large a share of other photos could differ. Those could lie anywhere.
    """
    _, differing = wilson_interval(0, count)
    return value - differing * (value - lowest), value + differing * (1 - value)


def interval(values: Floats, *, lowest: float = 0, binary: bool = False) -> Interval | None:
    """The 95% interval that a report gives for a mean of values from `lowest` to 1.

    None for fewer than two values. Its width is never 0.
    """
    if (found := mean_interval(values)) is None:
        return None
    if binary:
        return wilson_interval(float(values.mean()), len(values))
    if is_constant(values):
        return steady_interval(float(values.mean()), len(values), lowest)
    return max(lowest, found[0]), min(1.0, found[1])


def is_constant(values: Floats) -> bool:
    return len(values) < 2 or float(np.ptp(values)) <= TOLERANCE


def paired_t_test(differences: Floats) -> float:
    """The two-sided p-value, never 0.

    Where all differences are equal, t is undefined and the exact sign test answers: 1 if they are
    all 0.
    """
    count = len(differences)
    if not count:
        return 1.0
    if is_constant(differences):
        p = 1.0 if abs(differences[0]) <= TOLERANCE else math.ldexp(1, 1 - count)
    else:
        p = t_tails(
            float(differences.mean() / differences.std(ddof=1)) * math.sqrt(count), count - 1
        )
    return max(p, sys.float_info.min)


def is_exhaustive(photos: int, draws: int) -> bool:
    """Whether `draws` are enough to try every way of swapping two systems' scores."""
    return photos < draws.bit_length()


def _swaps(photos: int, draws: int, seed: int) -> Iterator[NDArray[np.uint8]]:
    """Blocks of rows of 0 and 1, a column per photo.

    PCG64's raw stream is the same in every numpy release.
    """
    words, rows = -(-photos // 64), min(max(_SIGNS_PER_BLOCK // photos, 16), 1024)
    exhaustive = is_exhaustive(photos, draws)
    total = 1 << photos if exhaustive else draws
    generator = np.random.PCG64(seed)
    for start in range(0, total, rows):
        size = min(rows, total - start)
        bits = np.arange(start, start + size) if exhaustive else generator.random_raw(size * words)
        octets = bits.astype("<u8").view(np.uint8).reshape(size, words * 8)
        yield np.unpackbits(octets, axis=1, count=photos, bitorder="little")


def randomization_test(
    scores: Sequence[Floats], pairs: Sequence[tuple[int, int]], *, draws: int, seed: int
) -> list[float]:
    """Two-sided p-values for the mean difference of each pair of indexes into `scores`.

    Each draw swaps the two scores of a random half of the photos. All pairs share the draws, so one
    matrix product serves them all. The observed data count as one more draw, so p is at least 1 /
    (draws + 1).
    """
    photos = len(scores[0])
    if not photos or not pairs:
        return [1.0] * len(pairs)
    matrix = np.column_stack(scores)
    first, second = np.array(pairs).T
    totals = matrix.sum(axis=0)
    observed = np.abs(totals[first] - totals[second]) - photos * TOLERANCE * 10
    extreme = np.zeros(len(pairs), dtype=np.int64)
    for swaps in _swaps(photos, draws, seed):
        signed = totals - 2 * (swaps.astype(np.float64) @ matrix)
        extreme += (np.abs(signed[:, first] - signed[:, second]) >= observed).sum(axis=0)
    p = extreme / (1 << photos) if is_exhaustive(photos, draws) else (extreme + 1) / (draws + 1)
    return [float(value) for value in p]


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - place) * p_values[index]))
        adjusted[index] = highest
    return adjusted


def photos_needed(deviation: float, size: float) -> int | None:
    """The photos with which one paired t-test finds a true difference of `size` with chance POWER.

    This is the normal formula plus z^2 / 2 for the estimated variance. `deviation` is the standard
    deviation of the differences. None where they do not vary.
    """
    if deviation <= TOLERANCE:
        return None
    effect = size / deviation
    return max(2, math.ceil(((Z_ALPHA + _Z_POWER) / effect) ** 2 + Z_ALPHA**2 / 2))


def kendall_tau(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Kendall's tau-b between two orders; None where either is all ties."""

    def signs(values: Sequence[float]) -> list[int]:
        return [(a - b > TOLERANCE) - (b - a > TOLERANCE) for a, b in combinations(values, 2)]

    one, other = signs(first), signs(second)
    untied = sum(map(abs, one)) * sum(map(abs, other))
    return (
        sum(a * b for a, b in zip(one, other, strict=True)) / math.sqrt(untied) if untied else None
    )
