"""Running one job."""

import logging
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from django_tasks import task

from judging.db.outages import outage
from judging.jobs.kinds import KINDS, JobInput
from judging.jobs.summary import Summary
from judging.jobs.uploads import delete_uploads, lay_out_uploads
from judging.models import Job
from scoring.errors import InputError
from scoring.support.progress import Progress

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 3


class Abandoned(Exception):
    """The job was discarded, or given up for dead, while it ran."""


@task()
def run_job(handle: str) -> None:
    jobs = Job.objects.filter(handle=handle)
    if not jobs.filter(state=Job.State.QUEUED).update(
        state=Job.State.RUNNING, updated_at=timezone.now()
    ):
        return
    job, running = (
        jobs.select_related("study", "member").get(),
        jobs.filter(state=Job.State.RUNNING),
    )
    try:
        with _heartbeat(running):
            summary = _work(job, _reporter(running))
    except Abandoned:
        return
    except Exception as error:
        running.update(
            state=Job.State.FAILED, error=_explained(job, error), updated_at=timezone.now()
        )
    else:
        # Also if it was given up for dead at the last moment: its work is stored, and the page
        # should say so.
        jobs.exclude(state=Job.State.DISCARDED).update(
            state=Job.State.REVIEW if job.dry_run else Job.State.DONE,
            summary=asdict(summary),
            error="",
            updated_at=timezone.now(),
        )
        if job.dry_run:
            return
    delete_uploads(job)


def _work(job: Job, progress: Progress) -> Summary:
    with tempfile.TemporaryDirectory(dir=settings.TEMP_DIR, prefix=f"job-{job.handle}-") as scratch:
        folder = Path(scratch)
        given = JobInput(
            job.study,
            job.member,
            job.options,
            job.dry_run,
            progress,
            folder,
            lay_out_uploads(job, folder),
        )
        try:
            summary: Summary = import_string(KINDS[job.kind].work)(given)
        except InputError as error:
            raise InputError(
                str(error).replace(scratch + os.sep, "").replace(scratch, "the upload")
            ) from None
        return summary


def _explained(job: Job, error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    logger.error("Job %s (%s) failed", job.handle, job.kind, exc_info=error)
    if found := outage(error):
        return f"{found.cause}. Try again later."
    if isinstance(error, OSError | DatabaseError):
        return (
            "The server could not store the result: its disk may be full, or its database down. "
            "Try again later."
        )
    return f"Tagpool met a fault of its own. The server’s log has the details, under {job.handle}."


def _reporter(running: QuerySet[Job]) -> Progress:
    last_stage, next_time = "", 0.0

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal last_stage, next_time
        if (
            stage != last_stage or time.monotonic() >= next_time
        ) and not connection.in_atomic_block:
            if not running.update(
                stage=stage[:100], done=done, total=total, updated_at=timezone.now()
            ):
                raise Abandoned
            last_stage, next_time = stage, time.monotonic() + 0.5

    return report


@contextmanager
def _heartbeat(running: QuerySet[Job]) -> Iterator[None]:
    """Show life during steps that report no progress, so that no other server takes the job for
    dead.
    """
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            with suppress(DatabaseError):
                running.update(updated_at=timezone.now())
            connection.close()

    thread = threading.Thread(target=beat, name="job-heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
