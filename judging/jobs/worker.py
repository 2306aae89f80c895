"""The thread in `serve` that runs jobs, and tidies up after a crash."""

import logging
import secrets
import shutil
import threading
import time
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import Q
from django.utils import timezone
from django_tasks_db.management.commands.db_worker import Worker
from django_tasks_db.models import DBTaskResult

from judging.jobs.running import HEARTBEAT_SECONDS
from judging.jobs.uploads import delete_uploads
from judging.models import Job, PhotoPool, Study
from judging.queue.workload import settle

logger = logging.getLogger(__name__)

DEAD_AFTER = timedelta(seconds=10 * HEARTBEAT_SECONDS)
REVIEW_LIFETIME = timedelta(days=7)
INTERRUPTED = (
    "The server stopped while this was running. "
    "An import is stored whole or not at all, so it is safe to start again."
)


def run_ready_jobs() -> None:
    if DBTaskResult.objects.ready().exists():
        Worker(
            queue_names=["*"],
            excluded_queue_names=[],
            interval=0,
            batch=True,
            backend_name="default",
            startup_delay=False,
            max_tasks=None,
            worker_id=secrets.token_hex(8),
        ).run()


def tidy_up() -> None:
    """Fail the jobs that a crash left behind, drop forgotten uploads, and finish interrupted queue
    updates.
    """
    now = timezone.now()
    dead = Q(state=Job.State.RUNNING)
    if not DBTaskResult.objects.ready().exists():
        # A worker took the task, and died before it could start the job.
        dead |= Q(state=Job.State.QUEUED)
    endings = [
        (dead & Q(updated_at__lt=now - DEAD_AFTER), Job.State.FAILED, INTERRUPTED),
        (Q(state=Job.State.REVIEW, updated_at__lt=now - REVIEW_LIFETIME), Job.State.DISCARDED, ""),
    ]
    for condition, state, error in endings:
        for job in Job.objects.filter(condition):
            if Job.objects.filter(condition, pk=job.pk).update(
                state=state, error=error, updated_at=now
            ):
                delete_uploads(job)
                for scratch in settings.TEMP_DIR.glob(f"job-{job.handle}-*"):
                    shutil.rmtree(scratch, ignore_errors=True)
    if (
        old := DBTaskResult.objects.filter(enqueued_at__lt=now - REVIEW_LIFETIME).exclude(
            status="READY"
        )
    ).exists():
        old.delete()
    for study in Study.objects.filter(pk__in=PhotoPool.objects.filter(stale=True).values("study")):
        settle(study)


def work_until(stop: threading.Event) -> None:
    next_tidying = 0.0
    while not stop.is_set():
        try:
            if time.monotonic() >= next_tidying:
                next_tidying = time.monotonic() + 5
                tidy_up()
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
    connection.close()


def start_worker(stop: threading.Event) -> threading.Thread:
    thread = threading.Thread(target=work_until, args=[stop], name="jobs", daemon=True)
    thread.start()
    return thread
