"""Which jobs a member sees."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from judging.jobs.operations import Operation, operations
from judging.models import Job, Member

RECENT = 5


def jobs_for(member: Member) -> QuerySet[Job]:
    """The study's jobs of the kinds that the member may start, the newest first."""
    kinds = [name for name, operation in operations().items() if member.may(operation.role)]
    return member.study.jobs.filter(kind__in=kinds).select_related("member").order_by("-pk")


def job_for(member: Member, handle: str) -> Job:
    job = get_object_or_404(member.study.jobs, handle=handle)
    if not member.may(operations()[job.kind].role):
        raise PermissionDenied("This job is for the study’s admins.")
    return job


def may_decide(member: Member, job: Job) -> bool:
    """A job acts with the rights of whoever started it, so no other researcher may steer it."""
    return member.is_admin or job.member_id == member.pk


def own_job_for(member: Member, handle: str) -> Job:
    """`job_for`, in order to confirm, change or discard it."""
    job = job_for(member, handle)
    if not may_decide(member, job):
        raise PermissionDenied("Only whoever started this job, or an admin, can decide on it.")
    return job


def recent_jobs(member: Member, *pages: str) -> list[tuple[Job, Operation[Any]]]:
    """The latest that were not discarded: of all kinds, or of those that start on these pages."""
    kinds = [name for name, each in operations().items() if not pages or each.page in pages]
    jobs = jobs_for(member).filter(kind__in=kinds, discarded=False)
    return [(job, operations()[job.kind]) for job in jobs[:RECENT]]
