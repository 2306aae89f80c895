"""Starting, confirming and discarding jobs."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from judging.db.transactions import writing
from judging.jobs.kinds import KINDS
from judging.jobs.running import run_job
from judging.jobs.uploads import delete_uploads, keep_uploads
from judging.models import Job, Member
from scoring.errors import InputError


def start_job(
    *,
    member: Member,
    kind: str,
    options: Mapping[str, Any] | None = None,
    files: Sequence["UploadedFile[bytes]"] = (),
    review: bool = True,
) -> Job:
    """Queue a job. With `review`, a kind that can be confirmed runs dry first."""
    dry_run = review and bool(KINDS[kind].confirm)
    job = Job(
        study=member.study, member=member, kind=kind, options=dict(options or {}), dry_run=dry_run
    )
    try:
        keep_uploads(job, files)
        with writing(member.study):
            job.save()
            run_job.enqueue(job.handle)
    except BaseException:
        delete_uploads(job)
        raise
    return job


def confirm_job(*, job: Job, confirmed: Collection[str] = ()) -> Job:
    """Run a reviewed job for real. `confirmed` must name each of its summary's confirmations."""
    with writing(job.study):
        job.refresh_from_db()
        if job.state != Job.State.REVIEW:
            raise InputError(f"This job is not waiting for review: it is {job.state}.")
        needed = job.summary.get("confirmations", {})
        if missing := [text for option, text in needed.items() if option not in confirmed]:
            raise InputError(
                f"Nothing was stored, since this was not confirmed: {'; '.join(missing)}."
            )
        job.options.update(dict.fromkeys(needed, True))
        job.state, job.dry_run, job.updated_at = Job.State.QUEUED, False, timezone.now()
        job.stage, job.done, job.total, job.summary = "", 0, None, {}
        job.save()
        run_job.enqueue(job.handle)
    return job


def discard_job(*, job: Job) -> Job:
    """Drop a job that has not begun to store anything."""
    jobs = Job.objects.filter(pk=job.pk)
    harmless = jobs.filter(state__in=[Job.State.QUEUED, Job.State.REVIEW]) | jobs.filter(
        state=Job.State.RUNNING, dry_run=True
    )
    discarded = harmless.update(state=Job.State.DISCARDED, updated_at=timezone.now())
    job.refresh_from_db()
    if not discarded:
        raise InputError(f"This job cannot be discarded any more: it is {job.state}.")
    delete_uploads(job)
    return job
