"""A classifier's output, a matrix of photos by tags, as a run."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from scoring.core.measures import Measure
from scoring.core.runs import Gold, Run
from scoring.core.taglists import Ints, TagLists, positions, starts_of
from scoring.core.tags import normalizer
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
    ids, tags = distinct(photos, "photos"), distinct(vocabulary, "vocabulary")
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
    codes = np.empty((len(ids), width), code_type(len(tags)))
    step = max(1, _BLOCK // len(tags))
    for first in range(0, len(ids), step):
        require_numbers(matrix[first : first + step], ids, tags, first)
        codes[first : first + step] = ranked(matrix[first : first + step], width)
    return Run(ids, TagLists(tags, codes.ravel(), np.arange(len(ids) + 1) * width), name=name)


def code_type(tags: int) -> "type[np.signedinteger[Any]]":
    return np.int16 if tags < 1 << 15 else np.int32


def require_numbers(block: Any, photos: Sequence[str], tags: Sequence[str], first: int) -> None:
    """`block` holds the matrix's rows from `first` on."""
    if np.isnan(block).any():
        row, column = np.argwhere(np.isnan(block))[0].tolist()
        raise InputError(
            f"The score of the tag {quoted(tags[column])} for photo {quoted(photos[first + row])} "
            f"is NaN, empty or no number (row {first + row}, column {column}, counted from 0). "
            "Give it a number; -inf ranks it last."
        )


def ranked(block: Any, width: int) -> Ints:
    """For each row, the `width` columns with the highest scores. Ties keep their order."""
    if block.dtype.kind == "f":
        falling = -block.astype(np.promote_types(block.dtype, np.float32), copy=False)
    else:
        # Inverting the bits reverses the order of any integer type, with no overflow.
        falling = ~block
    order = falling.argsort(axis=1)
    top = np.take_along_axis(falling, order[:, : width + 1], axis=1)
    # The stable sort is several times slower, so only rows with a tie get it.
    tied = (top[:, 1:] == top[:, :-1]).any(axis=1)
    order[tied] = falling[tied].argsort(axis=1, kind="stable")
    columns: Ints = order[:, :width].astype(code_type(block.shape[1]))
    return columns


def depth_for(measures: Sequence[Measure]) -> int | None:
    """How many tags a photo the measures need; None if that depends on the gold."""
    return None if any(measure.k is None for measure in measures) else _least_depth(measures)


def _least_depth(measures: Sequence[Measure]) -> int:
    # Figures go to rank 10.
    return max(10, *(measure.k or 0 for measure in measures))


def cut_to_need(run: Run, gold: Gold, measures: Sequence[Measure], normalize: str | None) -> None:
    """Drop the ends of a matrix's rankings that none of the measures can see: MRR stops at the
    first good tag, and the other measures without a cutoff at the last.
    """
    lists, least, form = run.lists, _least_depth(measures), normalizer(normalize)
    width = int(lists.lengths.max())
    to_last = any(measure.k is None and measure.kind != "MRR" for measure in measures)
    # Gains of lower labels, and the bounds for unlabelled tags, lie past the last good tag too.
    needs_all = to_last and gold.has_bad_labels
    if needs_all or width <= least or lists.lengths.min() < width:
        return
    wanted = gold.lists.renamed(form).take(positions(run.photo_ids, gold.photo_ids))
    # A tag that the gold lacks gets -1, which is the spare last column of `good`.
    columns = positions(list(map(form, lists.vocabulary)), wanted.vocabulary)
    rows, parts, depths = lists.codes.reshape(-1, width), [], []
    step = max(1, _BLOCK // max(width, len(wanted.vocabulary)))
    for first in range(0, len(rows), step):
        block, part = rows[first : first + step], wanted[first : first + step]
        good = np.zeros((len(block), len(wanted.vocabulary) + 1), bool)
        good[np.arange(len(block)).repeat(part.lengths), part.codes] = True
        hits = np.take_along_axis(good[:, columns], block, axis=1)
        deepest = width - hits[:, ::-1].argmax(axis=1) if to_last else hits.argmax(axis=1) + 1
        # Where nothing is good, the first unlabelled tag may lie anywhere.
        otherwise = width if gold.has_bad_labels else 0
        depths.append(np.where(hits.any(axis=1), deepest, otherwise).clip(min=least))
        parts.append(block[np.arange(width) < depths[-1][:, None]])
    run.lists = TagLists(lists.vocabulary, np.concatenate(parts), starts_of(np.concatenate(depths)))


def distinct(given: Iterable[str], role: str) -> list[str]:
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
