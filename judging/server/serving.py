"""Running the web server and the background jobs until told to stop.

The command's own process runs the jobs. Requests are answered by the processes that it starts.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable

from django.conf import settings
from django.db import connection
from django.urls import reverse

from judging.db.presence import beating, marked_as_running
from judging.server.listening import Address
from judging.server.processes import supervise
from judging.server.scratch import use_temp_folder
from judging.web.links import absolute_url
from scoring.errors import InputError

logger = logging.getLogger(__name__)

#: Starts a thread that runs jobs until the event is set.
StartJobs = Callable[[threading.Event], threading.Thread]

#: How long a stop waits for requests and for the running job.
GRACE_SECONDS = 20
#: Windows notices Ctrl+C only between waits.
WAIT_SECONDS = 0.1


def check_workers(workers: int) -> None:
    if workers < 1:
        raise InputError(f"--workers is {workers}, but must be at least 1.")
    if workers > 1 and sys.platform == "win32":
        raise InputError(
            f"--workers is {workers}, but on Windows the web server can use only one. Leave it out."
        )


@marked_as_running()
def serve(
    address: Address,
    *,
    start_jobs: StartJobs,
    workers: int = 1,
    lines: Iterable[str] = (),
    when_ready: Callable[[], None] = lambda: None,
) -> None:
    """Serve until SIGTERM or Ctrl+C. Call it from the main thread, with the database prepared.

    Once the port is open, `lines` are printed and `when_ready` is called.
    """
    if address.is_exposed:
        logger.warning(
            "Open to the network without TLS. For the internet, use a proxy and TAGPOOL_PUBLIC_URL."
        )
    listening = f" (listening on {address.origin})" if settings.PUBLIC_URL else ""
    greeting = f"Tagpool is at {absolute_url(reverse('home'))}{listening}"
    # The new process may be a fork of this one, so it starts with no connection or thread here.
    connection.close()
    stop_pipe, stop_sender = multiprocessing.Pipe(duplex=False)
    web = multiprocessing.Process(
        target=supervise, args=[address, workers, stop_pipe, GRACE_SECONDS]
    )
    web.start()
    stop = _stop_on_signals()
    with beating():
        try:
            while web.is_alive() and not address.answers():
                web.join(0.01)
            if web.is_alive():
                print(greeting, *lines, sep="\n", flush=True)
                logger.info("Serving, with data in %s. Ctrl+C stops.", settings.DATA_DIR)
                when_ready()
            use_temp_folder()
            jobs = start_jobs(stop)
            while web.is_alive() and not stop.is_set():
                web.join(WAIT_SECONDS)
        finally:
            web.terminate()
            # The supervisor hears first, or it would take the workers' exit for a crash.
            web.join(WAIT_SECONDS)
            stop_sender.send("stop")
        if failed := not stop.is_set():
            logger.error("The web server has ended by itself.")
        _finish(stop, jobs, web, status=1 if failed else 0)


@marked_as_running()
@beating()
def work(start_jobs: StartJobs) -> None:
    """Run jobs until SIGTERM or Ctrl+C, with no web server."""
    use_temp_folder()
    connection.close()
    stop = _stop_on_signals()
    jobs = start_jobs(stop)
    logger.info("Running jobs, with data in %s. Ctrl+C stops.", settings.DATA_DIR)
    while jobs.is_alive() and not stop.is_set():
        jobs.join(WAIT_SECONDS)
    _finish(stop, jobs, web=None, status=0 if stop.is_set() else 1)


def _stop_on_signals() -> threading.Event:
    """An event that the first signal sets. A second Ctrl+C ends the process at once."""
    stop = threading.Event()

    def handle(number: int, frame: object) -> None:
        if stop.is_set() and number == signal.SIGINT:
            os._exit(130)
        stop.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)
    return stop


def _finish(
    stop: threading.Event, jobs: threading.Thread, web: multiprocessing.Process | None, status: int
) -> None:
    """Let the job end, and the web server answer the requests that have begun."""
    logger.info("Stopping.")
    stop.set()
    deadline = time.monotonic() + GRACE_SECONDS
    while time.monotonic() < deadline and (jobs.is_alive() or (web and web.is_alive())):
        time.sleep(0.01)
    if jobs.is_alive():
        logger.warning(
            "Stopped during a job, which will be marked as failed. It is safe to start it again."
        )
        # A normal exit would wait for the job's own threads.
        os._exit(status)
    logger.info("Stopped.")
    if status:
        sys.exit(status)
