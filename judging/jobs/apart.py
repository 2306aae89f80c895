"""Work in a process of its own, which gives way to all others and takes its memory with it.

That process starts afresh, and imports this file before Django is set up.
"""

import multiprocessing
import os
import signal
import sys
import threading
from multiprocessing.process import BaseProcess

import django
from django.utils.module_loading import import_string

#: Not the lowest priority, since the process holds a study's lock while it stores its result.
NICENESS = 10


class Apart:
    """Runs the function of this dotted name."""

    def __init__(self, function: str) -> None:
        self._function = function
        self._process: BaseProcess | None = None

    def is_running(self) -> bool:
        return self._process is not None and self._process.is_alive()

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._process = context.Process(target=_run, args=[self._function], daemon=True)
        self._process.start()

    def stop(self) -> None:
        """At once. A job survives that as it does a crash."""
        if self._process:
            self._process.kill()
            self._process.join()


def _run(function: str) -> None:
    # Ctrl+C reaches every process of a terminal. The parent stops this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    if sys.platform != "win32":
        os.nice(NICENESS)
    django.setup()
    import_string(function)()


def _end_with_the_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
