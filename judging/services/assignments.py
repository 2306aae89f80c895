"""Handing photos to assessors, so that exactly `overlap` people get each."""

import random
from collections.abc import Collection
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from judging.db.transactions import writing
from judging.models import Assignment, Member, PhotoPool, Study
from judging.services import workload

CLAIM_LIFETIME = timedelta(minutes=30)
State = Assignment.State


def claim_photo(*, member: Member, skip: Collection[str] = ()) -> Assignment | None:
    """The member's unfinished assignment, apart from the handles in `skip`; else a new one; None if there is none."""
    with writing(member.study_id) as study:
        member = Member.objects.get(pk=member.pk)
        if study.state != Study.State.OPEN or member.excluded or member.removed:
            return None
        lapse(study, study.assignments.filter(expires_at__lte=timezone.now()))
        if held := member.assignments.filter(state=State.HELD).exclude(handle__in=skip).order_by("pk").first():
            return held
        while pool := _next_in_queue(study, member):
            if pool.stale:
                workload.refresh_stale(study)
                continue
            work = workload.load(study, [pool.pk])[pool.pk]
            tags = work.offer(member.pk)
            random.SystemRandom().shuffle(tags)
            if tags:
                work.held[member.pk].update(tags)
            workload.store([work])
            if tags:
                return study.assignments.create(
                    member=member, photo_id=pool.pk, tags=tags, expires_at=timezone.now() + CLAIM_LIFETIME
                )
        return None


def _next_in_queue(study: Study, member: Member) -> PhotoPool | None:
    """First photos that the member has judged before, last those that another earlier assessor could take."""
    me = workload.member_list([member.pk])
    queue = study.pools.filter(wanted=True).exclude(spent__contains=me).only("stale", "study").order_by("position")
    if member.topics:
        queue = queue.filter(photo__topic__in=["", *member.topics])
    for turn in (Q(reserved=True, earlier__contains=me), Q(reserved=False), Q(reserved=True)):
        if pool := queue.filter(turn).first():
            return pool
    return None


def lapse(study: Study, assignments: QuerySet[Assignment]) -> None:
    """End those of the claims that are held, and put their photos back in the queue. Needs `writing`."""
    held = assignments.filter(state=State.HELD)
    if photo_ids := set(held.values_list("photo_id", flat=True)):
        held.update(state=State.LAPSED)
        workload.refresh(study, photo_ids)
