"""c, each tag's chance of being drawn: high where its grade is unsure and matters."""

from collections.abc import Iterator, Sequence

import numpy as np

from scoring.core.sample import FLOOR
from scoring.core.taglists import Floats, Ints
from scoring.core.votes import HEAD

#: By the model, drawing adds this share to the variance that the tags' grades cause anyway.
NOISE = 0.33
ROUNDS = 3


def chances(slots: Sequence[Ints], p: Floats, least_share: float) -> Floats:
    """For some photos' tags. `slots` has each system's `Rankings.slots`, as places in `p`.

    Their mean is at least `least_share`, for a budget that would otherwise run out of photos.
    """
    p = p.clip(0.001, 0.999)
    variances = p * (1 - p)
    found = np.ones(len(p))
    for turn in range(1, ROUNDS + 1):
        # What a tag can move depends on the noise of its neighbours, and so on their chances.
        weights = _weights(slots, p, noise=variances * (1 / found - 1))
        newer = _scaled(variances * weights, least_share)
        found = newer if turn in (1, ROUNDS) else np.sqrt(found * newer)
    return found.round(3)


def _scaled(shares: Floats, least_share: float) -> Floats:
    """Chances in proportion to the root of each tag's share of the variance."""
    merits = np.sqrt(shares / max(shares.max(), 1e-300)).clip(1e-4)

    def scaled(power: float) -> Floats:
        found: Floats = (10**power * merits).clip(FLOOR, 1)
        return found

    low, high = -1.0, 4.0
    for _ in range(16):
        tried = scaled(middle := (low + high) / 2)
        is_noisy = shares @ (1 / tried - 1) > NOISE * shares.sum()
        low, high = (middle, high) if is_noisy or tried.mean() < least_share else (low, middle)
    return scaled(high)


def _weights(slots: Sequence[Ints], p: Floats, noise: Floats) -> Floats:
    """w: the expected square of how far each tag moves a figure, over that figure's variance,
    summed over the figures. They are each system's score and each pair's difference, on MRR, S@1,
    S@5 and P@5.
    """
    ranked, variances = [np.append(each, 0)[np.array(slots)] for each in (p, noise)], p * (1 - p)
    systems = np.arange(len(slots))[:, None, None]
    weights = np.zeros(len(p))
    for by_rank in _moves(*ranked):
        # A row for each system. The last column takes the slots without a tag.
        means, squares = np.zeros((2, len(slots), len(p) + 1))
        means[systems, slots], squares[systems, slots] = by_rank
        means, squares = means[:, :-1], squares[:, :-1]

        of_scores = squares @ variances
        of_differences = of_scores[:, None] + of_scores - 2 * (means * variances) @ means.T
        np.fill_diagonal(of_differences, 0)
        score_weights, pair_weights = _inverse(of_scores), _inverse(of_differences)
        weights += (score_weights + pair_weights.sum(axis=1)) @ squares
        weights -= (means * (pair_weights @ means)).sum(axis=0)
    return weights.clip(0)


def _inverse(variances: Floats) -> Floats:
    """A figure that cannot vary needs no grades."""
    return np.where(variances > 1e-9, 1 / variances.clip(1e-9), 0)


def _moves(p: Floats, noise: Floats) -> Iterator[tuple[Floats, Floats]]:
    """For each measure: by how much it is higher if the tag at each rank is good than if it is
    not, and the square of that, both as expected over the other tags' v. Ranks are the last axis,
    and `noise` is the variance that drawing adds to v.
    """
    ranks = np.arange(1, p.shape[-1] + 1)
    # The means of 1 - v, and of its square.
    misses = np.array([1 - p, 1 - p + noise])
    none_above = np.cumprod(misses, axis=-1) / misses

    # The reciprocal rank of the first good tag below, and its square.
    below, squared = np.zeros_like(p), np.zeros_like(p)
    for at in range(len(ranks) - 1, 0, -1):
        good, rank, rest, rest_squared = p[..., at], at + 1, below[..., at], squared[..., at]
        move_squared = 1 / rank**2 - 2 * rest / rank + rest_squared
        below[..., at - 1] = good / rank + (1 - good) * rest
        squared[..., at - 1] = (
            good / rank**2 + (1 - good) * rest_squared + noise[..., at] * move_squared
        )
    moves = 1 / ranks - below, 1 / ranks**2 - 2 * below / ranks + squared
    yield none_above[0] * moves[0], none_above[1] * moves[1]

    for k in (1, HEAD):
        no_other = np.prod(misses[..., :k], axis=-1, keepdims=True) / misses * (ranks <= k)
        yield no_other[0], no_other[1]

    in_head = np.ones_like(p) * (ranks <= HEAD)
    yield in_head / HEAD, in_head / HEAD**2
