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
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone
from django_tasks import task

from judging.db.outages import outage
from judging.jobs.operations import Work, operations
from judging.jobs.summary import Summary
from judging.jobs.uploads import delete_uploads, lay_out_uploads
from judging.models import Job
from judging.models.jobs import UNFINISHED
from judging.people.access import NotAllowed
from scoring.errors import InputError, counted, printable
from scoring.read.given.hints import Understood
from scoring.support.progress import Progress

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 3
PACE_SECONDS = 5
SHOWN_READINGS, SHOWN_COLUMNS = 10, 100


class Abandoned(Exception):
    """The job was discarded, or given up for dead, while it ran."""


# Stored tasks name this function by its path.
@task()
def run_job(handle: str) -> None:
    wanted = Job.objects.filter(handle=handle, discarded=False)
    running = wanted.filter(UNFINISHED)
    if not (job := running.select_related("study").first()):
        return
    running.update(revision=job.study.revision)
    readings: list[Understood] = []
    try:
        with _heartbeat(running):
            summary = asdict(_work(job, _reporter(running), readings))
    except Abandoned:
        return
    except Exception as error:
        may_be_misread = isinstance(error, InputError) and not isinstance(error, NotAllowed)
        kept = _kept(job, readings) if may_be_misread else {}
        outcome = {"error": _explained(job, error), "summary": kept}
        stored = running.update(finished=True, updated_at=timezone.now(), **outcome)
        if stored and kept:
            return
    else:
        summary |= _kept(job, readings)
        # Also if it was given up for dead at the last moment, since its work is stored.
        wanted.update(finished=True, summary=summary, error="", updated_at=timezone.now())
        if job.dry_run:
            return
    delete_uploads(job)


def _work(job: Job, progress: Progress, readings: list[Understood]) -> Summary:
    """How each file was understood is added to `readings`, also if the work fails."""
    operation = operations()[job.kind]
    options = operation.options.of(job.options)
    with tempfile.TemporaryDirectory(dir=settings.TEMP_DIR, prefix=f"job-{job.handle}-") as scratch:
        folder = Path(scratch, "upload")
        files, hint_files = lay_out_uploads(job, folder, Path(scratch, "hints"))
        work = Work(
            job.study, options, files, folder, job.dry_run, progress, hint_files, job.member
        )
        try:
            return operation.run(work)
        except NotAllowed:
            raise
        except InputError as error:
            message = str(error).replace(f"{folder}{os.sep}", "")
            raise InputError(message.replace(str(folder), "the upload")) from None
        finally:
            readings += work.hints.files


def _kept(job: Job, readings: list[Understood]) -> dict[str, Any]:
    """What the job's page needs to offer another way of reading. A file that failed is the last."""
    if not job.dry_run or not readings:
        return {}
    return {"readings": [_as_stored(each) for each in readings[-SHOWN_READINGS:]]}


def _as_stored(reading: Understood) -> dict[str, Any]:
    # As pairs, since PostgreSQL does not keep the order of keys. A matrix has thousands of columns.
    columns = [(printable(name), role) for name, role in reading.columns.items()]
    return asdict(reading) | {"file": printable(reading.file), "columns": columns[:SHOWN_COLUMNS]}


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


def time_left(done: int, total: int | None, seconds: float) -> str:
    """What is added to the name of a stage that has lasted so long, once its pace can be told."""
    if seconds < PACE_SECONDS or not done or not total:
        return ""
    minutes = seconds * (total - done) / done / 60
    if minutes < 1:
        return ", less than a minute left"
    if minutes < 120:
        return f", about {counted(round(minutes), 'minute')} left"
    return f", about {round(minutes / 60)} hours left"


def _reporter(running: QuerySet[Job]) -> Progress:
    last_stage, next_time, began = "", 0.0, 0.0

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal last_stage, next_time, began
        is_due = stage != last_stage or time.monotonic() >= next_time
        if not is_due or connection.in_atomic_block:
            return
        if stage != last_stage:
            began = time.monotonic()
        left = time_left(done, total, time.monotonic() - began)
        shown = stage[: 100 - len(left)] + left
        if not running.update(stage=shown, done=done, total=total, updated_at=timezone.now()):
            raise Abandoned
        last_stage, next_time = stage, time.monotonic() + 0.5

    return report


@contextmanager
def _heartbeat(running: QuerySet[Job]) -> Iterator[None]:
    """Show life even without progress, so that no other server takes the job for dead."""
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
