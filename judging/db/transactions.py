"""The two kinds of transaction: writing to one study, and reading a consistent view."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from django.db import connection, transaction

from judging.db.bulk import execute
from judging.db.rows import find
from judging.models import Study
from judging.models.handles import new_handle
from scoring.errors import InputError

_threads_turn = threading.Lock()


class StudyDeleted(InputError):
    def __init__(self) -> None:
        super().__init__("The study has been deleted. Nothing was changed.")


@contextmanager
def atomic_write() -> Iterator[None]:
    take_turn = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _sqlite_turn() if take_turn else nullcontext(), transaction.atomic():
        yield


@contextmanager
def _sqlite_turn() -> Iterator[None]:
    """SQLite's own waiting sleeps in steps of up to 100 ms, and so can miss many short gaps.

    Writers that queue here start the moment their turn comes. Windows has no such lock between
    processes, and there only a job or a command competes with the one web process.
    """
    with _threads_turn, ExitStack() as files:
        if sys.platform != "win32":
            import fcntl

            # SQLite keeps writers apart anyway, and will say what is wrong with the disk.
            with suppress(OSError):
                path = Path(f"{connection.settings_dict['NAME']}.turn")
                fcntl.flock(files.enter_context(path.open("ab", buffering=0)), fcntl.LOCK_EX)
        yield


@contextmanager
def writing(study: Study | int) -> Iterator[Study]:
    """A transaction that no other write to this study overlaps, on either database.

    Yields the study as it now is. Afterwards no process reuses anything that it had read of it.
    """
    with grading(study) as current:
        current.edition_before = current.edition
        # What is read halfway through belongs to no edition.
        _set_edition(current, "")
        yield current
        renew_edition(current)


def renew_edition(study: Study) -> None:
    """Have readers drop what they have kept of the study."""
    _set_edition(study, new_handle())


def _set_edition(study: Study, edition: str) -> None:
    study.edition = edition
    execute("UPDATE judging_study SET edition = %s WHERE id = %s", [edition, study.pk])


@contextmanager
def grading(study: Study | int) -> Iterator[Study]:
    """`writing`, for the frequent writes: claims, the queue's columns, grades and arrivals.

    Nothing else that a report reads may change inside, and each change of a grade needs its
    `GradeChange`. Readers then read again only the photos that those name, and the new members.
    """
    with atomic_write():
        lock = "" if connection.vendor == "sqlite" else " FOR NO KEY UPDATE"
        current = find(Study, f"id = %s{lock}", [study if isinstance(study, int) else study.pk])
        if current is None:
            raise StudyDeleted
        yield current


@contextmanager
def in_turns() -> Iterator[None]:
    """Around each of many transactions in a row, so that other writers get in between them."""
    started = time.monotonic()
    yield
    if not connection.in_atomic_block:
        time.sleep(min(time.monotonic() - started, 0.5) / 2)


@contextmanager
def reading() -> Iterator[None]:
    """All queries inside see the database at one moment, and hold up no writer.

    Nothing may be written inside.
    """
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "sqlite":
        connection.ensure_connection()
        sqlite: Any = connection
        usual, sqlite.transaction_mode = sqlite.transaction_mode, "DEFERRED"
        try:
            with transaction.atomic():
                yield
        finally:
            sqlite.transaction_mode = usual
    else:
        with transaction.atomic():
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
