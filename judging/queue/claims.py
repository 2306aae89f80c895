"""Assessors' claims on photos, as other subjects need them."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from judging.models import Assignment, Member, Study
from judging.queue import workload


def lapse(study: Study, assignments: QuerySet[Assignment]) -> None:
    """End those of the claims that are held, and put their photos back in the queue.

    Needs `writing`.
    """
    held = assignments.filter(state=Assignment.State.HELD)
    if photo_ids := set(held.values_list("photo_id", flat=True)):
        held.update(state=Assignment.State.LAPSED)
        workload.refresh(study, photo_ids)


def real_claims(study: Study) -> QuerySet[Assignment]:
    """Its assignments, without those of an admin who is trying out a call."""
    return study.assignments.filter(place__tried_by=None)


def drop_lost_claims(member: Member) -> None:
    """After a change to a member, end the claims that they may no longer hold. Needs `writing`."""
    if not member.may_hold_claims:
        lapse(member.study, member.assignments.all())
    elif member.topics:
        lapse(member.study, member.assignments.exclude(in_topics(member.topics)))


def in_topics(topics: Collection[str]) -> Q:
    """For rows with a photo: those that someone with these topics may be given."""
    return Q(photo__topic__in=["", *topics]) if topics else Q()


def broken_reports(study: Study) -> QuerySet[Assignment]:
    """Assessors' reports of an image that did not load, the newest first."""
    reports = study.assignments.filter(state=Assignment.State.BROKEN)
    return reports.select_related("member", "photo").order_by("-pk")
