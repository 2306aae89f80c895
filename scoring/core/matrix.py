"""A classifier's output, a matrix of photos by tags, as a run."""

from collections import Counter
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from scoring.core.runs import Run
from scoring.core.taglists import TagLists
from scoring.errors import InputError, counted, quoted

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_BLOCK = 1 << 20


def run_from_matrix(
    scores: "ArrayLike",
    *,
    photos: Iterable[str],
    vocabulary: Iterable[str],
    depth: int | None = None,
    name: str = "run",
) -> Run:
    """Rank the tags of each row of `scores`, which has a row for each of `photos` and a column for
    each tag.

    The highest score comes first, and ties keep the order of `vocabulary`. `depth` keeps only that
    many tags a photo.
    """
    ids, tags = _distinct(photos, "photos"), _distinct(vocabulary, "vocabulary")
    try:
        matrix = np.asarray(scores)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"scores cannot be made an array ({error}). Give a dense matrix of numbers."
        ) from None
    if matrix.dtype.kind not in "biuf":
        raise InputError(
            "scores is not a dense matrix of numbers. For a sparse one, give its toarray()."
        )
    if matrix.shape != (len(ids), len(tags)):
        raise InputError(
            f"scores has the shape {matrix.shape}, but there are {counted(len(ids), 'photo')} and "
            f"{counted(len(tags), 'tag')}. Give one row for each photo and one column for each tag."
        )
    if depth is not None and (not isinstance(depth, Integral) or depth < 1):
        raise InputError(f"depth is {depth!r}. Give a whole number from 1.")
    width = min(len(tags), depth or len(tags))
    codes = np.empty((len(ids), width), np.int16 if len(tags) < 1 << 15 else np.int32)
    step = max(1, _BLOCK // len(tags))
    for first in range(0, len(ids), step):
        block = matrix[first : first + step]
        if np.isnan(block).any():
            row, column = np.argwhere(np.isnan(block))[0].tolist()
            raise InputError(
                f"The score of the tag {quoted(tags[column])} for photo {quoted(ids[first + row])} "
                f"is NaN (row {first + row}, column {column}). Give it a number; -inf ranks it "
                "last."
            )
        # Inverting the bits reverses the order of any integer type, with no overflow.
        falling = -block if block.dtype.kind == "f" else ~block
        order = falling.argsort(axis=1)
        top = np.take_along_axis(falling, order[:, : width + 1], axis=1)
        # The stable sort is several times slower, so only rows with a tie get it.
        tied = (top[:, 1:] == top[:, :-1]).any(axis=1)
        order[tied] = falling[tied].argsort(axis=1, kind="stable")
        codes[first : first + step] = order[:, :width]
    return Run(ids, TagLists(tags, codes.ravel(), np.arange(len(ids) + 1) * width), name=name)


def _distinct(given: Iterable[str], role: str) -> list[str]:
    if isinstance(given, str | set | frozenset | Mapping):
        raise InputError(
            f"{role} is a {type(given).__name__}. Give a list, in the order of the matrix."
        )
    texts = list(map(str, given))
    if not texts:
        raise InputError(f"{role} is empty. Give a list, in the order of the matrix.")
    if len(set(texts)) < len(texts):
        raise InputError(
            f"{role} has {quoted(Counter(texts).most_common(1)[0][0])} twice. Give each once."
        )
    return texts
