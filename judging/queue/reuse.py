"""Keeping a study's arrays, and what was computed from them, from one request to the next.

Each process keeps its own, and asks the database before every use whether they still hold:

- `Study.edition` is new after every `writing`. Then the whole study is read again.
- Every change of a grade adds a `GradeChange`, under the study's lock, so a study's changes are
  numbered in the order in which they took effect. The photos of those after the last known one are
  read again.
- A restored backup brings back an old edition, with fewer changes. Then the last known change is
  gone, or is another under the same number, and the whole study is read again.
"""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from judging.db.bulk import select
from judging.db.transactions import reading
from judging.models import Study
from judging.queue.snapshot import Snapshot, read_study
from scoring.core.study import StudyData
from scoring.errors import InputError

#: What a process keeps: so many studies, with so many results for each. The study used last is kept
#: at any size, and the others while all together have no more than so many tags and grades.
MAX_STUDIES = 8
MAX_RESULTS = 8
MAX_SIZE = 5_000_000

Result = TypeVar("Result")
_OF_STUDY = "member_id IN (SELECT id FROM judging_member WHERE study_id = %s)"


@dataclass
class _Kept:
    """One study. Whoever holds `turn` works on it, so that ten visitors cause one reading."""

    turn: threading.Lock = field(default_factory=threading.Lock)
    snapshot: Snapshot | None = None
    edition: str = ""
    #: The number, photo and time of the last `GradeChange` that the snapshot reflects.
    last_change: tuple[Any, ...] | None = None
    #: The one used last is last.
    results: dict[Hashable, Any] = field(default_factory=dict)

    @property
    def size(self) -> int:
        snapshot = self.snapshot
        return len(snapshot.data.pairs) + len(snapshot.data.grades.pairs) if snapshot else 0

    def refreshed(self, study: Study) -> StudyData:
        """`study` must have been read in the same `reading`."""
        if self.snapshot and study.edition and study.edition == self.edition:
            known = [self.last_change] if self.last_change else []
            changes = _changes_from(study, known[0][0] if known else 0)
            if changes == known:
                return self.snapshot.data
            if changes[: len(known)] == known:
                photos = sorted({photo for _, photo, _ in changes[len(known) :]})
                return self._keep(study, self.snapshot.regraded(photos), changes)
        self.snapshot, self.results = None, {}
        [(last,)] = select(f"SELECT MAX(id) FROM judging_gradechange WHERE {_OF_STUDY}", [study.pk])
        return self._keep(study, read_study(study), _changes_from(study, last) if last else [])

    def _keep(self, study: Study, snapshot: Snapshot, changes: list[tuple[Any, ...]]) -> StudyData:
        self.snapshot, self.edition, self.results = snapshot, study.edition, {}
        self.last_change = changes[-1] if changes else None
        return snapshot.data


def _changes_from(study: Study, first: int) -> list[tuple[Any, ...]]:
    return select(
        f"SELECT id, photo_id, judged_at FROM judging_gradechange WHERE id >= %s AND {_OF_STUDY}"
        " ORDER BY id",
        [first, study.pk],
    )


#: By the study's primary key. The one used last is last.
_kept: dict[int, _Kept] = {}
_lock = threading.Lock()


def study_data(study: Study) -> StudyData:
    """The study as it is now, or as an enclosing `reading` sees it."""
    return reused(study, StudyData, lambda data: data)


def reused(study: Study, key: Hashable, compute: Callable[[StudyData], Result]) -> Result:
    """`compute(study_data(study))`, or what that gave under the same `key` if nothing has changed.

    Other requests get the same object, so it must never be changed.
    """
    with _lock:
        kept = _kept[study.pk] = _kept.pop(study.pk, _Kept())
    with kept.turn:
        with reading():
            current = Study.objects.filter(pk=study.pk).first()
            if current is None:
                kept.snapshot, kept.results = None, {}
                raise InputError("The study has been deleted.")
            data = kept.refreshed(current)
        _make_room()
        result: Result = kept.results.pop(key) if key in kept.results else compute(data)
        kept.results[key] = result
        if len(kept.results) > MAX_RESULTS:
            del kept.results[next(iter(kept.results))]
        return result


def _make_room() -> None:
    with _lock:
        while len(_kept) > 1 and (
            len(_kept) > MAX_STUDIES or sum(kept.size for kept in _kept.values()) > MAX_SIZE
        ):
            del _kept[next(iter(_kept))]
