"""Files with one tag a line, held as columns, and their grouping into one list per photo."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from scoring.core.taglists import (
    Flags,
    Floats,
    Ints,
    TagLists,
    key_type,
    recode,
    repeated,
    starts_of,
)
from scoring.errors import InputError, counted, quoted
from scoring.read.entries.listing import Listing, Values
from scoring.read.text.limits import SYSTEMS
from scoring.read.text.source import Named
from scoring.read.text.values import are_plain


class Coded(NamedTuple):
    """A column: its distinct texts in order of first appearance, and each row's position among
    them.
    """

    texts: list[str]
    codes: Ints

    def at(self, row: int) -> str:
        return self.texts[int(self.codes[row])]

    def take(self, rows: "Ints | Flags") -> "Coded":
        """Only `rows`, and only the texts that they use."""
        codes = self.codes[rows]
        used, first = np.unique(codes, return_index=True)
        used = used[first.argsort()]
        renumbered = np.zeros(len(self.texts), np.int32)
        renumbered[used] = np.arange(len(used))
        return Coded([self.texts[code] for code in used.tolist()], renumbered[codes])

    def checked(
        self,
        read: Callable[[str], str],
        error: Callable[[str, int], InputError],
        *,
        glance: bool = True,
    ) -> "Coded":
        """With `read` applied to each text. `error` places a problem at the first row that has it.

        With `glance`, ids and tags that plainly need no cleaning are passed as they are.
        """
        if glance and are_plain(self.texts):
            return self

        def read_or_place(text: str) -> str:
            try:
                return read(text)
            except InputError as fault:
                raise error(
                    fault.problem, int((self.codes == self.texts.index(text)).argmax())
                ) from None

        return Coded(*recode(self.texts, self.codes, read_or_place))


@dataclass
class Entries:
    source: Named
    photos: Coded
    tags: Coded
    values: Floats
    #: The line of a row. It may read the file again, so it is for messages only.
    line_of: Callable[[int], int]
    systems: Coded | None = None
    second: "np.ndarray[Any, Any] | None" = None

    def error(self, problem: str, row: int) -> InputError:
        return self.source.error(problem, self.line_of(row))

    def take(self, rows: Ints) -> "Entries":
        return replace(
            self,
            photos=self.photos.take(rows),
            tags=self.tags.take(rows),
            values=self.values[rows],
            line_of=lambda row: self.line_of(int(rows[row])),
            systems=None,
            second=None if self.second is None else self.second[rows],
        )

    def by_system(self) -> list[tuple[str | None, "Entries"]]:
        if not self.systems or len(self.systems.texts) == 1:
            return [(self.systems.texts[0] if self.systems else None, self)]
        names, codes = self.systems
        check_system_count(self.source, len(names))
        return [(name, self.take(np.flatnonzero(codes == code))) for code, name in enumerate(names)]

    def without_duplicates(
        self, key: Ints, value: "Ints | Floats", conflict: Callable[[int, int], str]
    ) -> "Entries":
        """Rows of one photo with the same `key` must agree in `value`, and are then read once.

        `conflict` words the problem, given a row and the earlier one that it contradicts.
        """
        span = int(key.max(initial=0)) + 1
        keys = self.photos.codes.astype(key_type(len(self.photos.texts) * span)) * span + key
        again = repeated(keys)
        if not len(again):
            return self
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        earlier = firsts[groups[again]]
        if (differs := value[again] != value[earlier]).any():
            row, first = int(again[differs.argmax()]), int(earlier[differs.argmax()])
            raise self.error(conflict(row, first), row)
        self.source.warn(duplicates(len(again), self.line_of(int(again[0]))))
        return self.take(np.sort(firsts))

    def labelled(self) -> Listing:
        """Read the values as labels, of which a photo's tag has one."""

        def conflict(row: int, first: int) -> str:
            return (
                f"the tag {quoted(self.tags.at(row))} of photo {quoted(self.photos.at(row))} has "
                f"the label {self.values[row]:g} here and {self.values[first]:g} on line "
                f"{self.line_of(first)}. Keep one of them."
            )

        entries = self.without_duplicates(self.tags.codes, self.values, conflict)
        return entries.grouped(entries.file_order(), Values.LABELS)

    def count_up(self) -> bool:
        """Whether each photo's values are 1, 2, 3… or 0, 1, 2…, and not written highest first."""
        values, codes = self.values, self.photos.codes
        if (first := values.min(initial=2)) not in (0, 1) or (values != np.floor(values)).any():
            return False
        if (values[self.file_order()] == values[self.score_order(stable=True)]).all():
            return False
        order = np.lexsort((values, codes))
        ranks = np.arange(len(codes)) - codes[order].searchsorted(codes[order]) + first
        return bool((values[order] == ranks).all())

    def file_order(self) -> "Ints | slice":
        """The rows by photo, and otherwise as they came."""
        codes = self.photos.codes
        return slice(None) if (codes[1:] >= codes[:-1]).all() else _by_code(codes)

    def score_order(self, *, stable: bool) -> "Ints | slice":
        """The rows by photo, then highest value first. Only if `stable` are ties as they came."""
        codes, values = self.photos.codes, self.values
        if (codes[1:] >= codes[:-1]).all() and (
            (values[1:] <= values[:-1]) | (codes[1:] != codes[:-1])
        ).all():
            return slice(None)
        order = (-values).argsort(kind="stable") if stable else values.argsort()[::-1]
        return order[_by_code(codes[order])]

    def grouped(self, order: "Ints | slice", kind: Values) -> Listing:
        starts = starts_of(np.bincount(self.photos.codes, minlength=len(self.photos.texts)))
        lists = TagLists(self.tags.texts, self.tags.codes[order], starts)
        listing, line_of = Listing(self.photos.texts, lists, kind, self.values[order]), self.line_of
        listing.second = None if self.second is None else self.second[order]
        listing.line_of = line_of if isinstance(order, slice) else lambda n: line_of(int(order[n]))
        return listing


def _by_code(codes: Ints) -> Ints:
    """A stable argsort.

    Sorting the codes with their positions in the low bits is several times faster.
    """
    keys = codes.astype(np.int64)
    keys <<= 32
    keys += np.arange(len(codes))
    keys.sort()
    keys &= 0xFFFFFFFF
    return keys


def duplicates(number: int, line: int | None) -> str:
    return (
        f"found {counted(number, 'duplicate entry', 'duplicate entries')}"
        f"{f', the first on line {line}' if line else ''}. Each entry is read once."
    )


def check_system_count(source: Named, systems: int) -> None:
    if systems > SYSTEMS:
        raise source.error(
            f"it names {systems:,} systems, and the limit for one file is {SYSTEMS}. Check that "
            "the system column, or the last column of a TREC run, holds the system's name."
        )
