"""Keeping a study's arrays, and what was computed from them, from one request to the next.

Each process keeps its own, and leaves a large study's arrays on the `shelf` for the others. Before
every use it asks the database whether they still hold:

- `Study.edition` is new after every `writing`. Then the whole study is read again.
- Every change of a grade adds a `GradeChange`, under the study's lock, so a study's changes are
  numbered in the order in which they took effect. The photos of those after the last known one are
  read again, with the workers who have joined.
- A restored backup brings back an old edition, with fewer changes. Then the last known change is
  gone, or is another under the same number, and the whole study is read again.
"""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar, cast

from judging.db.bulk import select
from judging.db.changes import reading_whole
from judging.models import Study
from judging.queue import shelf
from judging.queue.snapshot import Snapshot, read_study
from scoring.core.study import StudyData
from scoring.errors import InputError

#: What a process keeps: so many studies, with so many results for each. The study used last is kept
#: at any size, and the others while all together have no more than so many tags and grades.
MAX_STUDIES = 8
MAX_RESULTS = 12
MAX_SIZE = 5_000_000
#: Reading so many photos from the database takes long enough to save other processes the work.
WORTH_SHELVING = 2000

Result = TypeVar("Result")
_CHANGES = (
    "judging_gradechange WHERE id > %s"
    " AND member_id IN (SELECT id FROM judging_member WHERE study_id = %s)"
)


class _Version(NamedTuple):
    snapshot: Snapshot
    edition: str
    #: The number of the last `GradeChange` that the snapshot reflects, or 0, and its `_content`.
    last_change: int
    content: str


def _content(change: int) -> str:
    return str(
        select("SELECT photo_id, judged_at FROM judging_gradechange WHERE id = %s", [change])
    )


def _leads_to(version: _Version, study: Study) -> bool:
    """Whether nothing but later changes of grades lies between `version` and the study."""
    if not study.edition or version.edition != study.edition:
        return False
    return _content(version.last_change) == version.content


def _present_version(study: Study, known: _Version | None) -> _Version:
    """`study` must have been read in the same `reading`. `known` must lead to it."""
    since = [known.last_change if known else 0, study.pk]
    [(last,)] = select(f"SELECT COALESCE(MAX(id), 0) FROM {_CHANGES}", since)
    if known and not last:
        return known
    if known:
        photos = [pk for (pk,) in select(f"SELECT DISTINCT photo_id FROM {_CHANGES}", since)]
        snapshot, work = known.snapshot.with_newcomers(study).regraded(photos), len(photos)
    else:
        snapshot = read_study(study)
        work = len(snapshot.data.photos)
    version = _Version(snapshot, study.edition, last, _content(last))
    if study.edition and work >= WORTH_SHELVING:
        shelf.put(study, version)
    return version


@dataclass
class _Entry:
    turn: threading.Lock = field(default_factory=threading.Lock)
    value: object = None


@dataclass
class _Kept:
    """One study. Whoever holds `turn` works on it, so that ten visitors cause one reading."""

    turn: threading.Lock = field(default_factory=threading.Lock)
    version: _Version | None = None
    #: The one used last is last.
    results: dict[Hashable, _Entry] = field(default_factory=dict)

    @property
    def size(self) -> int:
        if version := self.version:
            return len(version.snapshot.data.pairs) + len(version.snapshot.data.grades.pairs)
        return 0

    def refreshed(self, study: Study) -> StudyData:
        if not (self.version and _leads_to(self.version, study)):
            self.version, self.results = None, {}
            if (shelved := shelf.get(study)) and _leads_to(shelved, study):
                self.version = shelved
        present = _present_version(study, self.version)
        if present is not self.version:
            self.version, self.results = present, {}
        return present.snapshot.data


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
        with reading_whole(study):
            current = Study.objects.filter(pk=study.pk).first()
            if current is None:
                kept.version, kept.results = None, {}
                raise InputError("The study has been deleted.")
            data = kept.refreshed(current)
        _make_room()
        entry = kept.results[key] = kept.results.pop(key, _Entry())
        if len(kept.results) > MAX_RESULTS:
            del kept.results[next(iter(kept.results))]
    # A slow result, such as one with a million draws, holds up only those who want the same.
    with entry.turn:
        if entry.value is None:
            entry.value = compute(data)
        return cast(Result, entry.value)


def _make_room() -> None:
    with _lock:
        while len(_kept) > 1 and (
            len(_kept) > MAX_STUDIES or sum(kept.size for kept in _kept.values()) > MAX_SIZE
        ):
            del _kept[next(iter(_kept))]
