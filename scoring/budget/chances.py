"""c, each tag's chance of being drawn: high where its grade is unsure and matters."""

from collections.abc import Iterator, Sequence

import numpy as np

from scoring.core.sample import FLOOR
from scoring.core.taglists import Floats, Ints
from scoring.core.votes import HEAD

#: By the model, drawing adds this share to the variance that the tags' grades cause anyway.
NOISE = 0.33


def chances(slots: Sequence[Ints], p: Floats, least_share: float) -> Floats:
    """For some photos' tags. `slots` has each system's `Rankings.slots`, as places in `p`.

    Their mean is at least `least_share`, for a budget that would otherwise run out of photos.
    """
    p = p.clip(0.001, 0.999)
    variances = p * (1 - p)
    shares = variances * _weights(slots, p, variances)
    merits = np.sqrt(shares / max(shares.max(), 1e-300)).clip(1e-4)

    def scaled(power: float) -> Floats:
        found: Floats = (10**power * merits).clip(FLOOR, 1)
        return found

    low, high = -1.0, 4.0
    for _ in range(16):
        tried = scaled(middle := (low + high) / 2)
        is_noisy = shares @ (1 / tried - 1) > NOISE * shares.sum()
        low, high = (middle, high) if is_noisy or tried.mean() < least_share else (low, middle)
    return scaled(high).round(3)


def _weights(slots: Sequence[Ints], p: Floats, variances: Floats) -> Floats:
    """w: the expected square of how far each tag moves a figure, over that figure's variance,
    summed over the figures. They are each system's score and each pair's difference, on MRR, S@1,
    S@5 and P@5.
    """
    ranked = np.append(p, 0)[np.array(slots)]
    systems = np.arange(len(slots))[:, None, None]
    weights = np.zeros(len(p))
    for by_rank in _moves(ranked):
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


def _moves(p: Floats) -> Iterator[tuple[Floats, Floats]]:
    """For each measure: by how much it is higher if the tag at each rank is good than if it is
    not, and the square of that, both as expected over the other tags. Ranks are the last axis.
    """
    ranks = np.arange(1, p.shape[-1] + 1)
    none_above = np.cumprod(1 - p, axis=-1) / (1 - p)

    # The reciprocal rank of the first good tag below, and its square.
    below, below_squared = np.zeros_like(p), np.zeros_like(p)
    for at in range(len(ranks) - 1, 0, -1):
        good, rank = p[..., at], at + 1
        below[..., at - 1] = good / rank + (1 - good) * below[..., at]
        below_squared[..., at - 1] = good / rank**2 + (1 - good) * below_squared[..., at]
    squared = 1 / ranks**2 - 2 * below / ranks + below_squared
    yield none_above * (1 / ranks - below), none_above * squared

    for k in (1, HEAD):
        no_other = np.prod(1 - p[..., :k], axis=-1, keepdims=True) / (1 - p) * (ranks <= k)
        yield no_other, no_other

    in_head = np.ones_like(p) * (ranks <= HEAD)
    yield in_head / HEAD, in_head / HEAD**2
