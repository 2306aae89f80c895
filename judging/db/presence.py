"""Keeping `restore` apart from servers and workers, whose acknowledged grades it would lose.

On one machine, each holds a locked file, which the system lets go however the process ends. Other
machines can share only PostgreSQL, so there each also leaves a heartbeat. A lock of PostgreSQL's
own would belong to a session, which PgBouncer does not keep.
"""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import Error, connection
from django.db.models.functions import Now
from filelock import BaseFileLock, FileLock, Timeout

from judging.models import Heartbeat
from judging.models.handles import new_handle
from scoring.errors import InputError

BEAT_SECONDS = 1.0
#: A process that is silent for so long has ended.
SILENCE = timedelta(seconds=5)


@contextmanager
def marked_as_running() -> Iterator[None]:
    """If a restore is under way on this machine, this first waits for its end."""
    with ExitStack() as held:
        with _door():
            _sweep()
            held.enter_context(FileLock(_folder() / f"{new_handle()}.running", thread_local=False))
        yield


@contextmanager
def beating() -> Iterator[None]:
    """Show other machines that this one is running. The process must not fork inside."""
    stop = threading.Event()
    thread = threading.Thread(target=_beat, args=[stop], name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(BEAT_SECONDS)


def _beat(stop: threading.Event) -> None:
    process, host = new_handle(), socket.gethostname()
    while connection.vendor == "postgresql" and not stop.is_set():
        try:
            if not Heartbeat.objects.filter(pk=process).update(at=Now()):
                Heartbeat.objects.filter(at__lt=Now() - SILENCE).delete()
                Heartbeat.objects.create(process=process, host=host, at=Now())
            if stop.wait(BEAT_SECONDS):
                Heartbeat.objects.filter(pk=process).delete()
        except Error:
            connection.close()
            stop.wait(BEAT_SECONDS)
    connection.close()


@contextmanager
def alone_on_this_machine() -> Iterator[None]:
    """Refuse if a server or worker runs here. One that starts meanwhile waits."""
    with _door():
        if _sweep():
            raise _refusal("on this machine")
        yield


def require_no_heartbeat() -> None:
    """Refuse if one runs anywhere else. After a crash, that takes `SILENCE` to tell."""
    if connection.vendor != "postgresql":
        return
    if Heartbeat._meta.db_table not in connection.introspection.table_names():
        return
    recent = Heartbeat.objects.filter(at__gt=Now() - SILENCE).values_list("host", "at")
    before = set(recent.all())
    while present := set(recent.all()):
        for host, _ in present - before:
            raise _refusal(f"on {host}")
        time.sleep(0.1)


def _refusal(where: str) -> InputError:
    return InputError(
        f"A Tagpool server or worker is running {where}, and a restore would lose the grades that "
        "it saves. Stop it first. Nothing was changed."
    )


def _folder() -> Path:
    """Two data folders may name the same SQLite file."""
    folder = Path(settings.DATA_DIR, "processes")
    if connection.vendor == "sqlite":
        folder = Path(f"{Path(connection.settings_dict['NAME']).resolve()}.processes")
    folder.mkdir(exist_ok=True)
    return folder


def _door() -> BaseFileLock:
    return FileLock(_folder() / "door")


def _sweep() -> int:
    """Delete the files of processes that have ended, and count the others."""
    running = 0
    for path in _folder().glob("*.running"):
        try:
            with FileLock(path, timeout=0), suppress(OSError):
                path.unlink()
        except Timeout:
            running += 1
    return running
