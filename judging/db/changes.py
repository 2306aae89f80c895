"""Changes of any size that are all or nothing, and yet hold up no save.

A save needs the study's lock, and on SQLite the whole database's, so no transaction may be long. A
change is therefore written down first, as `Step`s that nobody looks at. One short transaction then
decides it, by naming it in the study. From there on it cannot fail to happen: its steps are carried
out in turns, and after a crash by whoever next needs the study. Until the last is done, assessors
go on, while reports, pages and further changes wait. A small change needs only its one transaction.

A step's action is a function of the study and of JSON values, stored by its path. It must not
refuse, so all checks come before the decision. It must leave each photo in a state to be judged.
"""

import gc
import json
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from judging.db.bulk import as_json, as_time, batches, execute, insert, select
from judging.db.transactions import StudyDeleted, atomic_write, in_turns, reading, writing
from judging.models import Step, Study
from judging.models.handles import new_handle
from scoring.errors import InputError
from scoring.support.progress import Progress, silent

#: A transaction starts no further step after this long.
TURN_SECONDS = 0.04
#: Rows that one step should write or read: some hundredths of a second.
STEP_ROWS = 1000
#: A change that makes no progress for this long has lost its process.
STALLED_SECONDS = 1.0
#: Longer than it takes to prepare any change.
UNDECIDED_LIFETIME = timedelta(days=1)
_STORED_AT_ONCE = 8

#: The action's path, and its arguments as JSON.
Planned = tuple[str, str]
# However many readers take a change over, a save waits behind only one of them.
_one_turn = threading.Lock()


def step(action: Callable[..., None], *arguments: object) -> Planned:
    return f"{action.__module__}.{action.__name__}", as_json(arguments)


def steps(
    action: Callable[..., None], items: Iterable[object], size: int, *more: object
) -> Iterator[Planned]:
    """`action(study, batch, *more)` for each batch of the items."""
    return (step(action, batch, *more) for batch in batches(items, size))


def later(study: Study, planned: Iterable[Planned]) -> None:
    """Add steps to the end of the change: inside `changing` or `revising`, or in a step."""
    study.steps_left += _store(study.change, list(planned))


@contextmanager
def changing(study: Study | int, progress: Progress = silent) -> Iterator[Study]:
    """`writing`, for a change that may call `later`. It is complete when the block is left."""
    with _deciding(study, new_handle(), progress) as current:
        yield current


@contextmanager
def revising(
    study: Study, planned: Iterable[Planned] = (), progress: Progress = silent
) -> Iterator[Study]:
    """`changing`, for a change of photos, runs or grades that was prepared from `study`.

    The steps in `planned` may take long to make. They follow the block, and fields that the block
    sets on the study are saved.
    """
    with prepared(study, planned, progress) as current:
        require_unchanged(study, current)
        yield current
        current.revision += 1


@contextmanager
def prepared(study: Study, planned: Iterable[Planned], progress: Progress) -> Iterator[Study]:
    """`revising`, for a block that checks by itself whether the steps still fit the study."""
    change, stored = new_handle(), 0
    last: list[Planned] = []
    try:
        for batch in batches(planned, _STORED_AT_ONCE):
            if last:
                # Else a garbage collection, inside the lock, walks millions of records for seconds.
                gc.freeze()
                with atomic_write():
                    stored += _store(change, last)
            last = batch
        with _deciding(study, change, progress) as current:
            if Step.objects.filter(change=change).count() != stored:
                raise InputError("This took more than a day. Nothing was stored.")
            current.steps_left = stored
            later(current, last)
            yield current
            current.save()
    except BaseException:
        # If the database has failed, that is the error to report.
        with suppress(DatabaseError):
            _discard(Step.objects.filter(change=change))
        raise
    finally:
        if stored:
            gc.unfreeze()
    study.refresh_from_db()


def require_unchanged(study: Study, current: Study | None) -> None:
    """Refuse work that was prepared from `study`, if its photos, runs or rules have changed."""
    if current is None or current.revision != study.revision or study.steps_left:
        raise InputError(
            "Someone else changed the study meanwhile. Nothing was stored; please try again."
        )


def refresh_whole(study: Study) -> None:
    """Read the study anew, at a moment when no change is under way."""
    study.refresh_from_db()
    while study.steps_left:
        wait_for_change(study.pk)
        study.refresh_from_db()


@contextmanager
def reading_whole(study: Study | None = None) -> Iterator[None]:
    """`reading`, at a moment when no change is under way in the study, or in any without one."""
    query = "SELECT id FROM judging_study WHERE steps_left > 0"
    while True:
        with reading():
            busy = [pk for (pk,) in select(query) if study is None or pk == study.pk]
            if not busy:
                yield
                return
        wait_for_change(busy[0])


def wait_for_change(study_id: int) -> None:
    """Return once the change under way is complete. Carry it out if nobody else does."""
    known, since = 0, 0.0
    while left := _steps_left(study_id):
        if left != known:
            known, since = left, time.monotonic()
        elif time.monotonic() - since > STALLED_SECONDS:
            _carry_out(study_id, silent)
        time.sleep(0.05)


def tidy_up_changes() -> None:
    """After a crash, complete what was decided and forget what was not."""
    for pk in Study.objects.filter(steps_left__gt=0).values_list("pk", flat=True):
        wait_for_change(pk)
    _discard(Step.objects.filter(created_at__lt=timezone.now() - UNDECIDED_LIFETIME))


@contextmanager
def _deciding(study: Study | int, change: str, progress: Progress) -> Iterator[Study]:
    pk = study if isinstance(study, int) else study.pk
    while True:
        wait_for_change(pk)
        with writing(pk) as current:
            if current.steps_left:
                continue
            current.change = change
            yield current
            _take_turn(current)
            break
    if current.steps_left:
        time.sleep(TURN_SECONDS / 2)
        _carry_out(pk, progress)


def _carry_out(study_id: int, progress: Progress) -> None:
    done = 0
    # The last step of a deletion may have been taken by someone else.
    with suppress(StudyDeleted):
        while True:
            with _one_turn, in_turns(), writing(study_id) as study:
                done += _take_turn(study)
            if not study.steps_left:
                return
            progress("Updating the study", done, done + study.steps_left)


def _take_turn(study: Study) -> int:
    """Carry out the next steps, and return their number."""
    query = "SELECT id, action, arguments FROM judging_step WHERE change = %s ORDER BY id LIMIT 1"
    done, end = 0, time.monotonic() + TURN_SECONDS
    while study.steps_left and not (done and time.monotonic() >= end):
        [(pk, action, arguments)] = select(query, [study.change])
        execute("DELETE FROM judging_step WHERE id = %s", [pk])
        import_string(action)(study, *json.loads(arguments))
        study.steps_left -= 1
        done += 1
    execute(
        "UPDATE judging_study SET change = %s, steps_left = %s WHERE id = %s",
        [study.change, study.steps_left, study.pk],
    )
    return done


def _steps_left(study_id: int) -> int:
    rows = select("SELECT steps_left FROM judging_study WHERE id = %s", [study_id])
    return rows[0][0] if rows else 0


def _store(change: str, planned: Sequence[Planned]) -> int:
    now = as_time(timezone.now())
    rows = ((change, action, arguments, now) for action, arguments in planned)
    insert(Step, ["change", "action", "arguments", "created_at"], rows)
    return len(planned)


def _discard(stored: QuerySet[Step]) -> None:
    """Delete those of the steps whose change was never decided."""
    undecided = stored.exclude(change__in=Study.objects.values("change"))
    for batch in batches(undecided.values_list("pk", flat=True), _STORED_AT_ONCE):
        with in_turns(), atomic_write():
            undecided.filter(pk__in=batch).delete()
