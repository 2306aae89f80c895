"""A run and a gold standard: read-only mappings from photo id to tags."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import TypeVar

import numpy as np

from scoring.core.hits import has_bad_labels
from scoring.core.taglists import Floats, Ints, TagLists, repeated
from scoring.errors import InputError, counted, quoted, some

Tags = TypeVar("Tags")

# The usual pool depth: ties below it change no pool.
_TOP = 10
_LABEL_LIMIT = (1 << 31) - 1


class _ByPhoto(Mapping[str, Tags]):
    def __init__(
        self, photos: list[str], lists: TagLists, *, name: str, file: str | None = None
    ) -> None:
        self.name = name
        #: How the file was understood, as sentences.
        self.notes: list[str] = []
        # The rest is for the scorer, and no part of the public API.
        self.photo_ids, self.lists, self.file = photos, lists, file
        self.file_warnings: list[str] = []

    @property
    def warnings(self) -> list[str]:
        """What looks wrong, as sentences."""
        return list(self.file_warnings)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.photo_ids, count(), strict=False))

    def __iter__(self) -> Iterator[str]:
        return iter(self.photo_ids)

    def __len__(self) -> int:
        return len(self.photo_ids)

    def __contains__(self, photo: object) -> bool:
        return photo in self._rows

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {quoted(self.name)}: {counted(len(self), 'photo')}>"


class Gold(_ByPhoto[frozenset[str]]):
    """The good tags of each photo. A photo may have none."""

    #: Where the file has labels: all labelled tags, the label of each along their `codes`, and the
    #: lowest label of a good tag. `with_labels` sets them.
    labelled: TagLists | None = None
    labels: Ints = np.empty(0, np.int64)
    min_grade = 1
    #: Each photo's split, "" for none. None where the file has no splits.
    splits: list[str] | None = None
    #: By photo, its image or another name that a run may know it by.
    images: Mapping[str, str] = {}

    @classmethod
    def with_labels(
        cls,
        photos: list[str],
        labelled: TagLists,
        labels: "Ints | Floats",
        *,
        min_grade: int = 1,
        name: str,
        file: str | None = None,
    ) -> "Gold":
        """`labels` are whole numbers, and run along `labelled.codes`. Unjudged tags are absent."""
        gold = cls(photos, labelled.keep(labels >= min_grade), name=name, file=file)
        gold.labelled, gold.min_grade = labelled, min_grade
        if labels.min(initial=0) > -128 and labels.max(initial=0) < 128:
            gold.labels = labels.astype(np.int8)
        else:
            gold.labels = labels.astype(float).clip(-_LABEL_LIMIT, _LABEL_LIMIT).astype(np.int32)
        return gold

    @property
    def has_bad_labels(self) -> bool:
        return has_bad_labels(self.labels, self.min_grade)

    def take(self, rows: Ints) -> "Gold":
        """Only the photos at `rows`, in that order."""
        part = Gold(
            [self.photo_ids[row] for row in rows.tolist()],
            self.lists.take(rows),
            name=self.name,
            file=self.file,
        )
        part.notes, part.file_warnings, part.images = self.notes, self.file_warnings, self.images
        if self.splits is not None:
            part.splits = [self.splits[row] for row in rows.tolist()]
        if self.labelled is not None:
            part.labelled, part.min_grade = self.labelled.take(rows), self.min_grade
            part.labels = TagLists([], self.labels, self.labelled.starts).take(rows).codes
        return part

    def of_split(self, split: str) -> "Gold":
        known = sorted(set(self.splits or ()) - {""})
        if split not in known:
            remedy = f"Its splits are {some(known, 10)}." if known else "Leave out --split."
            lacks = f"split {quoted(split)}" if known else "splits"
            raise InputError(f"it has no {lacks}. {remedy}", file=self.file)
        return self.take(np.flatnonzero([name == split for name in self.splits or ()]))

    def __getitem__(self, photo: str) -> frozenset[str]:
        return frozenset(self.lists[self._rows[photo]])


class Run(_ByPhoto[Sequence[str]]):
    """One system's tags for each photo, best first."""

    #: For a TREC file, the positions in `lists.codes` of the tags with the same score as the one
    #: before.
    ties: Ints = np.empty(0, np.int64)

    def __getitem__(self, photo: str) -> list[str]:
        return self.lists[self._rows[photo]]

    @property
    def warnings(self) -> list[str]:
        """What looks wrong, as far as can be told without the gold."""
        repeats, _ = self.lists.locate(repeated(self.lists.keys()))
        photos, ranks = self.lists.locate(self.ties)
        opens = np.diff(self.ties, prepend=-2) > 1
        ties = photos[opens & (ranks <= _TOP + 1)]
        return [
            *self.file_warnings,
            *repeat_warning(self.name, self.photo_ids, repeats),
            *tie_warning(self.name, self.photo_ids, ties, f"in the top {_TOP}"),
        ]


def name_photos(photos: Sequence[str], rows: Ints) -> str:
    """`2 photos ("a", "b")`, for ascending `rows` that may repeat."""
    rows = rows[np.diff(rows, prepend=-1) > 0]
    return f"{counted(len(rows), 'photo')} ({some(photos[row] for row in rows[:4].tolist())})"


def repeat_warning(system: str, photos: Sequence[str], rows: Ints) -> list[str]:
    if not len(rows):
        return []
    return [
        f"{system} has {counted(len(rows), 'repeated tag')}, on {name_photos(photos, rows)}. "
        "A repeat keeps its slot and earns nothing."
    ]


def tie_warning(system: str, photos: Sequence[str], rows: Ints, where: str) -> list[str]:
    if not len(rows):
        return []
    return [
        f"{system} has {counted(len(rows), 'tie')} {where}, on {name_photos(photos, rows)}. Tags "
        "with the same score go in descending order of their text, as in trec_eval; the rank "
        "column is ignored."
    ]
