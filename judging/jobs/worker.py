"""The loop that runs jobs and tidies up after a crash, in `serve` or in `worker`."""

import logging
import secrets
import threading
import time

from django.db import DatabaseError, connection
from django_tasks_db.management.commands.db_worker import Worker
from django_tasks_db.models import DBTaskResult

from judging.db.changes import changing, tidy_up_changes
from judging.jobs.apart import Apart
from judging.jobs.lifecycle import end_abandoned_jobs
from judging.jobs.operations import MODELS, ORDINARY, operations
from judging.models import PhotoPool, Study
from judging.queue.sample import advance_studies
from judging.queue.workload import refresh_stale_later

logger = logging.getLogger(__name__)


def has_ready_jobs(queue: str) -> bool:
    return bool(DBTaskResult.objects.ready().filter(queue_name=queue).exists())


def run_ready_jobs(queue: str = ORDINARY) -> None:
    if has_ready_jobs(queue):
        Worker(
            queue_names=[queue],
            excluded_queue_names=[],
            interval=0,
            batch=True,
            backend_name="default",
            startup_delay=False,
            max_tasks=None,
            worker_id=secrets.token_hex(8),
        ).run()


def run_model_jobs() -> None:
    """They run apart, so that other jobs and a budget's draws go on beside them."""
    run_ready_jobs(MODELS)


def tidy_up() -> None:
    """Finish what a crash left: its changes and its jobs. After an upgrade, update the queue.

    Move on the studies with a budget whose first tags are judged.
    """
    tidy_up_changes()
    end_abandoned_jobs()
    for operation in operations().values():
        if operation.tidy_up:
            operation.tidy_up()
    stale = PhotoPool.objects.filter(stale=True)
    for study in Study.objects.filter(pk__in=stale.values("study")):
        with changing(study) as current:
            refresh_stale_later(current)
    advance_studies(Study.Drawing.WAITING)


def work_until(stop: threading.Event) -> None:
    next_tidying = 0.0
    models = Apart(f"{__name__}.run_model_jobs")
    while not stop.is_set():
        try:
            if time.monotonic() >= next_tidying:
                next_tidying = time.monotonic() + 5
                tidy_up()
            advance_studies(Study.Drawing.DUE)
            if not models.is_running() and has_ready_jobs(MODELS):
                models.start()
            run_ready_jobs()
        except Exception as error:
            logger.warning(
                "Background work will try again: %s",
                error,
                exc_info=not isinstance(error, DatabaseError),
            )
            connection.close()
            stop.wait(3)
        stop.wait(0.25)
    models.stop()
    connection.close()


def start_worker(stop: threading.Event) -> threading.Thread:
    thread = threading.Thread(target=work_until, args=[stop], name="jobs", daemon=True)
    thread.start()
    return thread
