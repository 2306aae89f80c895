"""The web server's processes: granian's supervisor, and the workers that it starts.

On Windows and macOS each starts afresh and imports this file before Django is set up.
"""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import wait
from typing import Any
from wsgiref.types import WSGIApplication

import django
from django.conf import settings
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels

from judging.server.listening import Address, connection_limit
from judging.web import links

IDLE_SECONDS = 60
MAX_HEADER_BYTES = 2**16


def supervise(address: Address, workers: int, stop_pipe: Any, grace_seconds: int) -> None:
    """Serve until SIGTERM or Ctrl+C. Call it in a process of its own.

    The workers also stop when something is sent to `stop_pipe`. Signals are not enough: a worker
    can miss two that come together, and on Windows there is no SIGTERM to send.
    """
    _end_with_the_parent(_kill_the_workers)
    connections = connection_limit()
    server = Granian(
        "tagpool",
        address=address.ip,
        port=address.port,
        interface=Interfaces.WSGI,
        workers=workers,
        workers_kill_timeout=grace_seconds,
        backpressure=connections,
        # They are made as needed, and only wait for the network: see `Application`.
        blocking_threads=connections,
        http=HTTPModes.http1,
        http1_settings=HTTP1Settings(
            header_read_timeout=IDLE_SECONDS * 1000, max_buffer_size=MAX_HEADER_BYTES
        ),
        log_level=LogLevels.error,
        # With no handlers of its own, granian logs through ours, which hide secrets.
        log_dictconfig={"handlers": {}, "loggers": {}},
    )
    load = partial(_load, address, stop_pipe, grace_seconds)
    server.serve(target_loader=load, wrap_loader=False)


def _load(address: Address, stop_pipe: Any, grace_seconds: int) -> WSGIApplication:
    """Runs in each worker."""
    # A forked worker has the supervisor's handler until it serves, and would miss a stop.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _end_with_the_parent(partial(_stop_serving, grace_seconds), stop_pipe)
    django.setup()
    from judging.server.application import Application

    links.serve_at(address.origin)
    if address.is_exposed:
        # Any of the machine's names may be used. Another site that points its name here gets no
        # cookie.
        settings.ALLOWED_HOSTS = ["*"]
    return Application()


def _end_with_the_parent(last_act: Callable[[], None], *pipes: Any) -> None:
    """Do `last_act` and exit when the parent ends, even by SIGKILL, or a pipe has a message."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        wait([parent.sentinel, *pipes])
        last_act()
        os._exit(1)

    threading.Thread(target=watch, name="parent", daemon=True).start()


def _kill_the_workers() -> None:
    for worker in multiprocessing.active_children():
        worker.kill()


def _stop_serving(grace_seconds: int) -> None:
    """Stop as on SIGTERM. A worker that is still loading has no handler, and nothing to finish."""
    handler = signal.getsignal(signal.SIGTERM)
    if callable(handler):
        handler(signal.SIGTERM, None)
        time.sleep(grace_seconds)
