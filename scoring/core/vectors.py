"""Matrices and 0/1 vectors given to `evaluate`, as mappings from photo to tags."""

from collections.abc import Mapping, Sequence
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from scoring.core.matrix import run_from_matrix
from scoring.core.runs import Gold, Run
from scoring.errors import InputError


def are_vectors(rows: Sequence[Sequence[float]], columns: int | None = None) -> bool:
    """Whether rows of numbers, all of one length, are flags or scores, and so no class numbers.

    `columns` is the size of the vocabulary, if there is one.
    """
    values = {float(value) for row in rows for value in row if value == value}
    if any(not value.is_integer() for value in values):
        return True
    repeats = any(len(set(row)) < len(row) for row in rows)
    flags = values <= {0, 1} or values == {-1, 1}
    # Rows that rank all classes would each hold the same numbers.
    differ = len(values) > len(rows[0])
    return (flags and repeats) or (len(rows[0]) == columns and (flags or repeats or differ))


def holds_vectors(rows: Sequence[Any], columns: int | None = None) -> bool:
    """As `are_vectors`, for anything that a caller may give as lists of tags."""
    lists = [row.tolist() if isinstance(row, np.ndarray) else row for row in rows]
    if not lists or not all(isinstance(row, list | tuple) and len(row) > 1 for row in lists):
        return False
    numbers = all(isinstance(value, Real | np.bool_) for row in lists for value in row)
    return numbers and len(set(map(len, lists))) == 1 and are_vectors(lists, columns)


def is_matrix(given: Any) -> bool:
    return hasattr(given, "toarray") or (
        not hasattr(given, "items") and (hasattr(given, "__array__") or isinstance(given, list))
    )


def as_mapping(
    given: Any, role: str, photos: Sequence[str] | None, vocabulary: Sequence[str] | None
) -> Any:
    """`given`, or what it stands for if it is a matrix or holds vectors. Rows and columns without
    names go by their numbers.
    """
    size = None if vocabulary is None else len(vocabulary)
    if isinstance(given, Mapping) and not isinstance(given, Gold | Run):
        if not holds_vectors(list(islice(given.values(), 50)), size):
            return given
        photos, given = list(given), list(given.values())
    elif not is_matrix(given):
        return given
    rows = given.toarray() if hasattr(given, "toarray") else given
    rows = rows if isinstance(rows, list) else np.asarray(rows)
    if len(np.shape(rows[:1])) != 2:
        raise InputError(
            f"{role} is no matrix. Give a row for each photo and a column for each tag."
        )
    ids = list(map(str, range(len(rows)) if photos is None else photos))
    if len(ids) != len(rows):
        raise InputError(
            f"{role} has {len(rows):,} rows, but there are {len(ids):,} photos. "
            "Give photos=, with an id for each row."
        )
    scored = isinstance(rows, np.ndarray) and rows.dtype.kind in "bf"
    if not scored and not holds_vectors(list(rows[:50]), size):
        return dict(zip(ids, (_named(row, role, vocabulary) for row in rows), strict=True))
    tags = list(map(str, range(len(rows[0])) if vocabulary is None else vocabulary))
    if len(rows[0]) != len(tags):
        raise InputError(
            f"{role} has {len(rows[0]):,} columns, but the gold or the vocabulary has "
            f"{len(tags):,}. Give one column for each tag."
        )
    run = run_from_matrix(rows, photos=ids, vocabulary=tags, name="The run")
    matrix = np.asarray(rows)
    if not ((matrix == 0) | (np.abs(matrix) == 1)).all():
        if role == "run":
            return run
        if (matrix != np.floor(matrix)).any():
            raise InputError("gold has fractions, but labels are whole. Are gold and run swapped?")
    # Ranked by value, each row's tags with a 1 or more come first.
    counts = (matrix >= 1).sum(axis=1)
    lists = run.lists.keep((np.arange(len(tags)) < counts[:, None]).ravel())
    if role == "run":
        return Run(ids, lists, name=run.name)
    labels = np.concatenate([-np.sort(-row[row >= 1].astype(np.float64)) for row in matrix])
    return Gold.with_labels(ids, lists, labels, name="gold")


def _named(row: Any, role: str, vocabulary: Sequence[str] | None) -> list[Any]:
    """A row of tags, or of the numbers of classes."""
    tags = row.tolist() if isinstance(row, np.ndarray) else list(row)
    if vocabulary is None or not all(isinstance(tag, int) for tag in tags):
        return tags
    if not all(0 <= tag < len(vocabulary) for tag in tags):
        raise InputError(
            f"{role} has the row {tags[:5]}, but there are {len(vocabulary):,} tags. "
            "Give a column for each tag, or class numbers from 0."
        )
    return [vocabulary[tag] for tag in tags]
