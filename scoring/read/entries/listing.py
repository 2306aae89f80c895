"""One list of tags for each photo."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

import numpy as np

from scoring.core.taglists import (
    Flags,
    Floats,
    Ints,
    TagLists,
)

SWAPPED = "If gold and run are swapped, give the gold first."
NO_PHOTOS = "the file holds no photos. Check that it was saved or copied completely."


class Values(Enum):
    """What the numbers beside a file's tags are."""

    NONE = auto()
    RANKS = auto()
    #: In a table or JSON, where whole numbers may also be the labels of a gold standard.
    SCORES = auto()
    TREC_SCORES = auto()
    LABELS = auto()


@dataclass
class Listing:
    """One system's part of a file of any shape: its photos, and their tags in the file's order of
    merit.
    """

    photos: list[str]
    lists: TagLists
    kind: Values = Values.NONE
    #: Along `lists.codes`, for scores and labels.
    values: "Floats | None" = None
    system: str | None = None
    ties: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    #: The line of a position in `lists.codes`, or 0. It may read the file again.
    line_of: Callable[[int], int] = lambda entry: 0
    #: Along `lists.codes`: the scores beside ranks, or the negated ranks beside scores. They did
    #: not decide the order, but should fall along each list.
    second: "np.ndarray[Any, Any] | None" = None
    #: Its scores count from 0 or 1, as ranks do.
    like_ranks: bool = False
    #: By photo, where the file tells.
    splits: dict[str, str] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)

    def keep(self, wanted: Flags) -> "Listing":
        """Only the entries flagged in `wanted`, which runs along `lists.codes`."""
        kept, line_of = np.flatnonzero(wanted), self.line_of
        ties = self.ties[wanted[self.ties] & wanted[self.ties - 1]]
        return replace(
            self,
            lists=self.lists.keep(wanted),
            values=None if self.values is None else self.values[kept],
            second=None if self.second is None else self.second[kept],
            ties=kept.searchsorted(ties),
            line_of=lambda entry: line_of(int(kept[entry])),
        )
