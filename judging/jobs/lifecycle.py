"""Starting, confirming, discarding and giving up on jobs."""

import shutil
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Q
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from judging.db.transactions import writing
from judging.jobs.operations import Declared, Operation, operations
from judging.jobs.running import HEARTBEAT_SECONDS, run_job
from judging.jobs.uploads import HintFiles, delete_uploads, keep_uploads
from judging.models import Job, Member
from judging.models.jobs import IN_REVIEW, MISREAD, UNFINISHED, JobState
from scoring.errors import InputError

DEAD_AFTER = timedelta(seconds=10 * HEARTBEAT_SECONDS)
REVIEW_LIFETIME = timedelta(days=7)
INTERRUPTED = (
    "The server stopped while this was running. "
    "A job’s result is stored whole or not at all, so it is safe to start again."
)


def start_job(
    *,
    member: Member,
    operation: Operation[Declared],
    options: Declared,
    files: Sequence["UploadedFile[bytes]"] = (),
    hint_files: HintFiles | None = None,
    review: bool = True,
) -> Job:
    """Queue a job. With `review` it runs dry, and waits to be confirmed."""
    if operation.admit:
        operation.admit(member, options)
    job = Job(study=member.study, member=member, kind=operation.name, dry_run=review)
    job.options = asdict(options)
    try:
        keep_uploads(job, files, hint_files or {})
        with writing(member.study):
            _enqueue(job)
    except BaseException:
        delete_uploads(job)
        raise
    return job


def read_again(*, job: Job, changes: Mapping[str, Any], hint_files: HintFiles) -> Job:
    """Repeat a dry run on the same uploads, with other options or more hint files."""
    with writing(job.study):
        job.refresh_from_db()
        if not job.can_read_again:
            raise InputError(f"This job cannot read its files again: it is {job.state}.")
        job.options.update(changes)
        operations()[job.kind].options.of(job.options)
        keep_uploads(job, (), hint_files)
        _enqueue(job)
    return job


def confirm_job(*, job: Job, confirmed: Collection[str] = (), seen: str | None = None) -> Job:
    """Run a reviewed job for real. `confirmed` must name each of its summary's confirmations.

    `seen` is the task whose summary the person was shown. If the study has changed since that
    ran, the job could overwrite newer work, and runs dry once more instead.
    """
    with writing(job.study) as study:
        job.refresh_from_db()
        if job.state != JobState.REVIEW:
            raise InputError(f"This job is not waiting for review: it is {job.state}.")
        if seen and seen != str(job.task_id):
            raise InputError("The files have been read in another way since. Check them again.")
        if seen and job.revision not in (None, study.revision):
            _enqueue(job)
            return job
        needed = job.summary.get("confirmations", {})
        if missing := [text for option, text in needed.items() if option not in confirmed]:
            raise InputError(
                f"Nothing was stored, since this was not confirmed: {'; '.join(missing)}."
            )
        job.options.update(dict.fromkeys(needed, True))
        job.dry_run = False
        _enqueue(job)
    return job


def discard_job(*, job: Job) -> Job:
    """Drop a job that has not begun to store anything."""
    with writing(job.study):
        job.refresh_from_db()
        # Holding the task keeps a worker from taking it between the look and the change.
        job.tasks().select_for_update().first()
        state = job.state
        is_dry = job.dry_run and state in (JobState.RUNNING, JobState.REVIEW)
        if not (state == JobState.QUEUED or is_dry or job.can_read_again):
            raise InputError(f"This job cannot be discarded any more: it is {state}.")
        job.discarded = True
        job.save(update_fields=["discarded"])
    delete_uploads(job)
    return job


def end_abandoned_jobs() -> None:
    """Fail the jobs that a crash left behind, and discard those that nobody has reviewed."""
    now = timezone.now()
    tasks = DBTaskResult.objects
    alive = tasks.ready() | tasks.filter(started_at__gte=now - DEAD_AFTER)
    dead = UNFINISHED & Q(updated_at__lt=now - DEAD_AFTER) & ~Q(task_id__in=alive.values("pk"))
    _end(dead, finished=True, error=INTERRUPTED)
    forgotten = Q(updated_at__lt=now - REVIEW_LIFETIME)
    _end(IN_REVIEW & forgotten, discarded=True)
    _end(MISREAD & forgotten, summary={})
    # Deleting nothing would still wait for SQLite's lock.
    if (old := tasks.filter(started_at__lt=now - REVIEW_LIFETIME)).exists():
        old.delete()


def discard_open_jobs() -> None:
    """After a restore: their uploads and their tasks are not in a backup."""
    Job.objects.filter(UNFINISHED | IN_REVIEW).update(discarded=True)
    Job.objects.filter(MISREAD).update(summary={})


def _enqueue(job: Job) -> None:
    job.finished, job.summary, job.error = False, {}, ""
    job.stage, job.done, job.total = "", 0, None
    task = run_job.using(queue_name=operations()[job.kind].queue).enqueue(job.handle)
    job.task_id, job.updated_at = task.id, timezone.now()
    job.save()


def _end(condition: Q, **changes: object) -> None:
    for job in Job.objects.filter(condition):
        # It may have moved on since it was found.
        if Job.objects.filter(condition, pk=job.pk).update(**changes):
            delete_uploads(job)
            for scratch in settings.TEMP_DIR.glob(f"job-{job.handle}-*"):
                shutil.rmtree(scratch, ignore_errors=True)
