"""Running the web server and the job worker until told to stop."""

import logging
import os
import select
import shutil
import signal
import socket
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import connection
from django.urls import reverse
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import create_server

from judging.jobs.worker import start_worker
from judging.people.accounts import setup_path
from judging.server.bodies import MAX_OTHER_BYTES, LimitingParser
from judging.server.listening import connection_limit, is_local, listen, origin_of
from judging.web.links import absolute_url, remember_origin

logger = logging.getLogger(__name__)

THREADS = 8
#: How long a stop waits for requests and for the running job.
GRACE_SECONDS = 20
LEFTOVER_SECONDS = 2 * 24 * 3600


class Channel(HTTPChannel):
    parser_class = LimitingParser

    def writable(self) -> bool:
        # While a request's thread is sending, waitress would spin on the locked buffer and starve
        # that thread. The thread wakes the loop if it cannot send everything.
        if not (wanted := super().writable()) or not self.requests:
            return bool(wanted)
        if unlocked := self.outbuf_lock.acquire(blocking=False):
            self.outbuf_lock.release()
        return unlocked


def first_start_lines() -> list[str]:
    path = setup_path()
    return (
        [f"Create the admin account (this link works once): {absolute_url(path)}"] if path else []
    )


def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    lines: Callable[[], Iterable[str]] = first_start_lines,
) -> None:
    """Serve until SIGTERM or Ctrl+C. Call it from the main thread, with the database prepared.

    `lines` is called once the port is open and `absolute_url` knows it, and what it returns is
    printed.
    """
    with listen(host, port) as listener:
        remember_origin(origin := origin_of(listener))
        if not is_local(listener) and not settings.PUBLIC_URL:
            # Any of the machine's names may be used. Another site that points its name here gets no
            # cookie.
            settings.ALLOWED_HOSTS = ["*"]
            logger.warning(
                "Open to the network without TLS. "
                "For the internet, use a proxy and TAGPOOL_PUBLIC_URL."
            )
        # The system's folder is often in memory, and too small for an upload.
        tempfile.tempdir = str(settings.TEMP_DIR)
        _clear_leftovers()
        sockets: dict[int, Any] = {}
        server = _create_server(listener, sockets)
        stop = threading.Event()
        _stop_on_signals(stop, server)
        listening = f" (listening on {origin})" if settings.PUBLIC_URL else ""
        print(
            f"Tagpool is at {absolute_url(reverse('home'))}{listening}",
            *lines(),
            sep="\n",
            flush=True,
        )
        connection.close()
        logger.info("Serving, with data in %s. Ctrl+C stops.", settings.DATA_DIR)
        worker = start_worker(stop)
        while not stop.is_set():
            _turn(sockets, 1)
        _finish(server, sockets, worker)


def _clear_leftovers() -> None:
    """Delete what a crash left of uploads and restores.

    Anything recent may belong to another process.
    """
    for path in settings.TEMP_DIR.iterdir():
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - LEFTOVER_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def _create_server(listener: socket.socket, sockets: dict[int, Any]) -> Any:
    server: Any = create_server(
        WSGIHandler(),
        map=sockets,
        sockets=[listener],
        threads=THREADS,
        connection_limit=connection_limit(),
        channel_timeout=60,
        cleanup_interval=10,
        recv_bytes=2**18,
        max_request_header_size=2**16,
        max_request_body_size=MAX_OTHER_BYTES + 1,
        # Removes the sub-path if the proxy has not.
        url_prefix=settings.PUBLIC.prefix,
        # `throttling.client_address` decides whether to believe X-Forwarded-For. Nothing reads the
        # others.
        clear_untrusted_proxy_headers=False,
        log_socket_errors=False,
        ident="Tagpool",
    )
    server.channel_class = Channel
    return server


def _stop_on_signals(stop: threading.Event, server: Any) -> None:
    def handle(number: int, frame: object) -> None:
        if stop.is_set() and number == signal.SIGINT:
            os._exit(130)
        stop.set()
        server.pull_trigger()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)


def _turn(sockets: dict[int, Any], seconds: float) -> None:
    wasyncore.loop(timeout=seconds, use_poll=hasattr(select, "poll"), map=sockets, count=1)


def _idle_channels(server: Any) -> set[Any]:
    # `request` is one that is still arriving.
    return {
        c
        for c in server.active_channels.values()
        if not (c.request or c.requests or c.total_outbufs_len)
    }


def _finish(server: Any, sockets: dict[int, Any], worker: threading.Thread) -> None:
    """Take no new connections, answer the requests that have begun, and let the job end."""
    logger.info("Stopping.")
    deadline = time.monotonic() + GRACE_SECONDS
    wasyncore.dispatcher.close(server)
    while server.active_channels and time.monotonic() < deadline:
        # Only a connection that was idle before a turn is read in it, and so is known to have
        # nothing waiting.
        idle = _idle_channels(server)
        _turn(sockets, 0.05)
        for channel in idle & _idle_channels(server):
            channel.handle_close()
    server.task_dispatcher.shutdown(timeout=1)
    worker.join(max(0, deadline - time.monotonic()))
    if worker.is_alive():
        logger.warning(
            "Stopped during a job, which will be marked as failed. It is safe to start it again."
        )
        # A normal exit would wait for the job's own threads.
        os._exit(0)
    logger.info("Stopped.")
