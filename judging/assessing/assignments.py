"""Handing photos to assessors, so that exactly `overlap` people get each.

An assignment is a claim while it is held. A claim that is loaded ahead is a weak one: it goes to
anyone who would otherwise have nothing to do. What runs for every photo is plain SQL, for speed.
"""

import json
import random
from collections.abc import Collection
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from judging.db.bulk import as_json, as_time, execute, insert, marks, select
from judging.db.rows import find
from judging.db.transactions import writing
from judging.models import Assignment, Member, Study
from judging.models.handles import new_handle
from judging.queue import workload
from judging.queue.claims import in_topics, lapse
from judging.queue.workload import Workload

CLAIM_LIFETIME = timedelta(minutes=30)
#: Someone who has just finished a photo is about to look at the next, so for this long it is not
#: taken from them.
TURNING_THE_PAGE = timedelta(seconds=15)
State = Assignment.State
COLUMNS = (
    "study_id",
    "member_id",
    "photo_id",
    "handle",
    "tags",
    "state",
    "ahead",
    "created_at",
    "expires_at",
)


def claim_photo(
    *, member: Member, skip: Collection[str] = (), ahead: bool = False, showing: str | None = None
) -> Assignment | None:
    """The member's unfinished assignment, apart from the handles in `skip`; else a new one; None if
    there is none.

    With `ahead` it is wanted for later. `showing` names the assignment that the member is now
    looking at.
    """
    with writing(member.study_id) as study:
        [(topics, barred)] = select(
            "SELECT topics, excluded OR removed OR role = 'researcher' FROM "
            "judging_member WHERE id = %s",
            [member.pk],
        )
        if study.state != Study.State.OPEN or barred:
            return None
        now = timezone.now()
        if showing and (shown := find_assignment(member, showing)):
            _resume(study, shown, now, ahead=False)
        for handle in held_handles(member):
            held = None if handle in skip or handle == showing else find_assignment(member, handle)
            if held and _resume(study, held, now, ahead=ahead and held.ahead):
                return held
        overdue = (
            "SELECT 1 FROM judging_assignment WHERE study_id = %s AND state = 'held' AND "
            "expires_at <= %s LIMIT 1"
        )
        if select(overdue, [study.pk, as_time(now)]):
            lapse(study, study.assignments.filter(expires_at__lte=now))
        work = _next_in_queue(study, member.pk, json.loads(topics))
        if work is None and not ahead:
            work = _take_over(study, member.pk, json.loads(topics), now)
        return _assign(study, member, work, now, ahead=ahead) if work else None


def release_photo(*, assignment: Assignment, broken: bool = False) -> None:
    """Pass the ungraded tags on to someone else, with `broken` because the image does not load.

    Grades stay.
    """
    with writing(assignment.study_id) as study:
        unfinished = study.assignments.filter(pk=assignment.pk).exclude(state=State.DONE)
        unfinished.update(state=State.BROKEN if broken else State.PASSED, ahead=False)
        workload.refresh(study, [assignment.photo_id])


def find_assignment(member: Member, handle: str) -> Assignment | None:
    return find(Assignment, "handle = %s AND member_id = %s", [handle, member.pk])


def held_handles(member: Member) -> list[str]:
    """The member's claims, in the order in which to judge them."""
    query = (
        "SELECT handle FROM judging_assignment WHERE member_id = %s AND state = "
        "'held' ORDER BY ahead, id"
    )
    return [handle for (handle,) in select(query, [member.pk])]


def touch(assignment: Assignment, now: datetime, *, ahead: bool = False) -> None:
    """Store the assignment's state, and start its half hour again."""
    assignment.ahead, assignment.expires_at = ahead, now + CLAIM_LIFETIME
    execute(
        "UPDATE judging_assignment SET state = %s, ahead = %s, expires_at = %s WHERE id = %s",
        [str(assignment.state), ahead, as_time(assignment.expires_at), assignment.pk],
    )


def _resume(study: Study, assignment: Assignment, now: datetime, *, ahead: bool) -> bool:
    """Renew a claim, or take a lapsed one back if its tags are still wanted.

    Returns whether it is now held.
    """
    if assignment.state not in (State.HELD, State.LAPSED):
        return False
    work, before = (
        workload.load_one(study, assignment.photo_id),
        assignment.state,
    )
    ungraded = work.ungraded(assignment.tags, assignment.member_id)
    if not ungraded:
        # The grades came by another way: an import, or an earlier assignment of the same photo.
        assignment.state = State.DONE
    elif before == State.HELD or set(ungraded) <= set(work.offer(assignment.member_id)):
        assignment.state = State.HELD
    else:
        return False
    touch(assignment, now, ahead=ahead and bool(ungraded))
    if assignment.state != before:
        workload.refresh(study, [assignment.photo_id])
    return bool(ungraded)


def _next_in_queue(study: Study, member_id: int, topics: list[str]) -> Workload | None:
    """First photos that the member has judged before, last those that another earlier assessor
    could take.
    """
    me = f"%{workload.member_list([member_id])}%"
    query = (
        "SELECT photo_id, stale FROM judging_photopool WHERE study_id = %s AND wanted "
        "AND spent NOT LIKE %s"
    )
    values: list[object] = [study.pk, me]
    if topics:
        query += f" AND topic_code IN {marks(['', *topics])}"
        values += map(workload.topic_code, ["", *topics])
    query += " AND reserved = %s AND earlier LIKE %s ORDER BY position LIMIT 1"
    turns = [(True, me), (False, "%"), (True, "%")]
    while found := next(filter(None, (select(query, [*values, *turn]) for turn in turns)), None):
        [(photo_id, stale)] = found
        if stale:
            workload.refresh_stale(study)
            continue
        work = workload.load_one(study, photo_id)
        if work.offer(member_id) and (not topics or work.topic in ("", *topics)):
            return work
        workload.store([work])
    return None


def _take_over(study: Study, member_id: int, topics: list[str], now: datetime) -> Workload | None:
    """End a claim that someone else has only loaded ahead, the one they would reach last, if this
    member can use it.
    """
    others = study.assignments.filter(state=State.HELD).exclude(member=member_id)
    busy = Q(member__in=others.filter(ahead=False).values("member"))
    away = Q(expires_at__lte=now + CLAIM_LIFETIME - TURNING_THE_PAGE)
    for claim in others.filter(busy | away, in_topics(topics), ahead=True).order_by("-pk"):
        work = workload.load_one(study, claim.photo_id)
        work.held[claim.member_id].difference_update(claim.tags)
        if work.offer(member_id):
            lapse(study, others.filter(pk=claim.pk))
            return workload.load_one(study, claim.photo_id)
    return None


def _assign(
    study: Study, member: Member, work: Workload, now: datetime, *, ahead: bool
) -> Assignment | None:
    tags = work.offer(member.pk)
    # Someone who comes back to a photo finds it as they left it.
    lapsed = (
        "SELECT handle, member_id, "
        "state FROM judging_assignment WHERE photo_id = %s ORDER BY id DESC"
    )
    for handle, member_id, state in select(lapsed, [work.photo_id]):
        earlier = (
            find_assignment(member, handle)
            if (member_id, state) == (member.pk, State.LAPSED)
            else None
        )
        if earlier and set(work.ungraded(earlier.tags, member.pk)) == set(tags):
            _resume(study, earlier, now, ahead=ahead and len(tags) == len(earlier.tags))
            return earlier
    random.SystemRandom().shuffle(tags)
    work.held[member.pk].update(tags)
    workload.store([work])
    handle, times = new_handle(), [as_time(now), as_time(now + CLAIM_LIFETIME)]
    row = [
        study.pk,
        member.pk,
        work.photo_id,
        handle,
        as_json(tags),
        State.HELD.value,
        ahead,
        *times,
    ]
    insert(Assignment, COLUMNS, [row])
    return find_assignment(member, handle)
