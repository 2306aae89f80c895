"""How a model's predictions compare with the assessors' grades."""

from dataclasses import dataclass

import numpy as np

from scoring.budget.model import quantiles
from scoring.core.selection import Selection
from scoring.core.taglists import Flags, Floats, Ints
from scoring.stats.statistics import ALPHA, t_tails

#: Predictions are turned into chances of being good in so many bands, from the lowest up.
BANDS = 10
LEAST_PHOTOS = 10


@dataclass(frozen=True, slots=True)
class SystemCheck:
    """The share of a system's tags that is good, by the model and by the assessors."""

    by_model: float
    by_assessors: float
    #: The model overrates them, significantly after Bonferroni's correction.
    favoured: bool


@dataclass(frozen=True, slots=True)
class ModelCheck:
    #: Those with a prediction and all their votes.
    tags: int
    #: The chance that it scores a good tag above another, with a tie as half.
    auc: float | None
    systems: dict[str, SystemCheck]


def check_model(selection: Selection, scores: Floats) -> ModelCheck:
    """In a study with a budget, each tag is weighted by 1 over its chance of being drawn."""
    data, sample = selection.data, selection.data.sample if selection.sampled else None
    usable = selection.proposed & data.tally.complete & ~np.isnan(scores)
    pairs = np.flatnonzero(usable & sample.drawn if sample else usable)
    weights = 1 / sample.chances[pairs] if sample else np.ones(len(pairs))
    good, places = data.tally.good[pairs], quantiles(scores[pairs])
    photos = np.unique(data.pairs.photos(pairs), return_inverse=True)[1]
    if good.all() or not good.any() or photos.max() + 1 < LEAST_PHOTOS:
        return ModelCheck(len(pairs), None, {})

    bands = np.unique((places * BANDS).astype(int), return_inverse=True)[1]
    expected = (np.bincount(bands, weights * good) / np.bincount(bands, weights))[bands]
    systems = {}
    for run in selection.runs:
        if (own := weights * selection.tags_of(run)[pairs]).any():
            p = _p_of_excess(photos, own, expected - good)
            systems[run.system] = SystemCheck(
                by_model=float(np.average(expected, weights=own)),
                by_assessors=float(np.average(good, weights=own)),
                favoured=p < ALPHA / len(selection.runs),
            )
    return ModelCheck(len(pairs), _auc(places, good, weights), systems)


def _auc(scores: Floats, good: Flags, weights: Floats) -> float:
    levels = np.unique(scores, return_inverse=True)[1]
    hits, others = (np.bincount(levels, weights * kind) for kind in (good, ~good))
    return float(hits @ (others.cumsum() - others / 2) / (hits.sum() * others.sum()))


def _p_of_excess(photos: Ints, weights: Floats, excess: Floats) -> float:
    """Two-sided, but 1 unless the weighted mean is above 0. A photo's tags count as one unit."""
    sums = np.bincount(photos, weights * excess)
    if sums.mean() <= 0 or not sums.std():
        return 1.0
    return t_tails(float(sums.mean() / sums.std(ddof=1)) * len(sums) ** 0.5, len(sums) - 1)
