"""From scores to ranked tags."""

import numpy as np
from numpy.typing import NDArray

from scoring.systems.images.cache import Vectors

#: So many images are scored at a time, which bounds the memory.
BLOCK = 1024


def best_tags(scores: Vectors, vocabulary: NDArray[np.object_], depth: int) -> list[list[str]]:
    """The top tags of each row. Ties go to the tag that comes first in the vocabulary."""
    least = np.partition(scores, -min(depth, len(vocabulary)))[:, -min(depth, len(vocabulary))]
    rankings = []
    for row, bar in zip(scores, least, strict=True):
        top = np.flatnonzero(row >= bar)
        rankings.append(vocabulary[top[np.argsort(-row[top], kind="stable")[:depth]]].tolist())
    return rankings
