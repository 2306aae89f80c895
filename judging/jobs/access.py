"""Which jobs a member sees."""

from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from judging.jobs.kinds import KINDS, JobKind
from judging.models import Job, Member


def jobs_for(member: Member) -> QuerySet[Job]:
    """The study's jobs of the kinds that the member may start, the newest first."""
    kinds = [name for name, kind in KINDS.items() if member.may(kind.role)]
    return member.study.jobs.filter(kind__in=kinds).select_related("member").order_by("-pk")


def job_for(member: Member, handle: str) -> Job:
    job = get_object_or_404(member.study.jobs, handle=handle)
    if not member.may(KINDS[job.kind].role):
        raise PermissionDenied("This job is for the study’s admins.")
    return job


def recent_jobs(member: Member, kinds: Collection[str] = KINDS) -> list[tuple[Job, JobKind]]:
    jobs = jobs_for(member).filter(kind__in=list(kinds)).exclude(state=Job.State.DISCARDED)
    return [(job, KINDS[job.kind]) for job in jobs[:5]]
