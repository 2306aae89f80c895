"""Asking a rule that is written for one case about a million of them."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from scoring.core.taglists import Flags, Ints, key_type

Column: TypeAlias = "Ints | Flags"


def narrowed(numbers: Ints) -> Ints:
    """In the smallest type that holds them. They are for keeping: sums of them can overflow."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def distinct(keys: Ints) -> Ints:
    """Ascending. `np.unique` takes several times as long."""
    ordered = np.sort(keys)
    opens = np.ones(len(ordered), bool)
    opens[1:] = ordered[1:] != ordered[:-1]
    return ordered[opens]


def patterns(*columns: Column) -> tuple[list[tuple[int, ...]], Ints]:
    """The distinct rows of a table of small numbers, ascending, and each row's place among them."""
    sizes = [int(column.max(initial=0)) + 1 for column in columns]
    keys = np.zeros(len(columns[0]), key_type(math.prod(sizes)))
    for column, size in zip(columns, sizes, strict=True):
        keys *= size
        keys += column
    found = distinct(keys)
    rows = zip(*(column.tolist() for column in np.unravel_index(found, sizes)), strict=True)
    return list(rows), narrowed(found.searchsorted(keys))


def pattern_counts(*columns: Column) -> dict[tuple[int, ...], int]:
    """How often each distinct row of a table of small numbers occurs."""
    rows, places = patterns(*columns)
    return dict(zip(rows, np.bincount(places).tolist(), strict=True))


def where(rule: Callable[..., Any], *columns: Column) -> Flags:
    """The rows for which `rule(*row)` holds. It is asked once for each distinct row."""
    rows, places = patterns(*columns)
    return np.array([rule(*row) for row in rows], bool)[places]
