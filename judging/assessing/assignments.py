"""Handing photos to assessors, so that exactly `overlap` people get each.

An assignment is a claim while it is held. A claim that is loaded ahead is a weak one: it goes to
anyone who would otherwise have nothing to do. What runs for every photo is plain SQL, for speed.
"""

import random
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from judging.assessing.checks import Check, as_stored, has_open_checks, voting_tags
from judging.assessing.mixing import mix_in_checks
from judging.db.bulk import as_json, as_time, execute, insert, select
from judging.db.rows import find
from judging.db.transactions import grading
from judging.models import Assignment, Member, Place, Study
from judging.models.crowd import IDLE
from judging.models.handles import new_handle
from judging.people.topics import must_choose_topics
from judging.queue import places, workload
from judging.queue.claims import in_topics, lapse
from judging.queue.order import first_in_queue
from judging.queue.sample import ask_for_more
from judging.queue.workload import Workload

CLAIM_LIFETIME = IDLE
#: Someone who has just finished a photo is about to look at the next, so for this long it is not
#: taken from them.
TURNING_THE_PAGE = timedelta(seconds=15)
#: During a large change the queue's columns may be wrong for thousands of photos. A claim gives up
#: after so many, since it holds the lock, and the page asks again.
MAX_CORRECTIONS = 50
State = Assignment.State


def claim_photo(
    *, member: Member, skip: Collection[str] = (), ahead: bool = False, showing: str | None = None
) -> Assignment | None:
    """The member's unfinished assignment that is not in `skip`, or else a new one, or None.

    With `ahead` it is wanted for later. `showing` names the assignment that the member is now
    looking at.
    """
    with grading(member.study_id) as study:
        member = present_member(study, member.pk)
        if place := places.load_place(member.place_id):
            places.keep_place(study, place)
        if study.state != Study.State.OPEN or not member.may_hold_claims:
            return None
        if place and not places.is_judging(place):
            return None
        now = timezone.now()
        if showing and (shown := find_assignment(member, showing)):
            _resume(study, shown, now, ahead=False)
        for handle in held_handles(member):
            held = None if handle in skip or handle == showing else find_assignment(member, handle)
            if held and _resume(study, held, now, ahead=ahead and held.ahead):
                return held
        if must_choose_topics(member) or (place and places.photos_left(place) <= 0):
            return None
        _lapse_overdue(study, now)
        work = _next_in_queue(study, member)
        if work is None and not (place and place.is_trial):
            ask_for_more(study)
            work = None if ahead else _take_over(study, member, now)
        return _assign(study, member, place, work, now, ahead=ahead) if work else None


def present_member(study: Study, member_id: int) -> Member:
    """The member as they are now that `study` is locked. No member is deleted without the study."""
    member = find(Member, "id = %s", [member_id])
    assert member is not None
    member.study = study
    return member


def release_photo(*, assignment: Assignment, broken: bool = False) -> None:
    """Pass the ungraded tags on to someone else, with `broken` because the image does not load.

    Grades stay.
    """
    with grading(assignment.study_id) as study:
        unfinished = study.assignments.filter(pk=assignment.pk).exclude(state=State.DONE)
        unfinished.update(state=State.BROKEN if broken else State.PASSED, ahead=False)
        workload.refresh(study, [assignment.photo_id])


def take_back_photo(*, member: Member, assignment: Assignment) -> None:
    """Undo `release_photo`. The claim is held again, unless its tags have gone to others."""
    with grading(assignment.study_id) as study:
        released = study.assignments.filter(state__in=(State.PASSED, State.BROKEN))
        if released.filter(pk=assignment.pk).update(state=State.LAPSED):
            assignment.state = State.LAPSED
            workload.refresh(study, [assignment.photo_id])
            if present_member(study, member.pk).may_hold_claims:
                _resume(study, assignment, timezone.now(), ahead=False)


def find_assignment(member: Member, handle: str) -> Assignment | None:
    return find(Assignment, "handle = %s AND member_id = %s", [handle, member.pk])


def held_handles(member: Member) -> list[str]:
    """The member's claims, in the order in which to judge them."""
    query = (
        "SELECT handle FROM judging_assignment"
        " WHERE member_id = %s AND state = 'held' ORDER BY ahead, id"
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
    work, before = workload.load_one(study, assignment.photo_id), assignment.state
    ungraded = work.ungraded(voting_tags(assignment), assignment.member_id)
    unfinished = bool(ungraded) or has_open_checks(assignment)
    place = places.load_place(assignment.place_id)
    if place and before == State.LAPSED and not places.may_take_up(place, assignment):
        return False
    if not unfinished:
        # The grades came by another way: an import, or an earlier assignment of the same photo.
        assignment.state = State.DONE
    elif before == State.HELD or set(ungraded) <= set(work.offer(assignment.member_id)):
        assignment.state = State.HELD
    else:
        return False
    touch(assignment, now, ahead=ahead and unfinished)
    if assignment.state != before:
        workload.refresh(study, [assignment.photo_id])
        if place:
            places.recount(study, place, assignment)
    return unfinished


def _lapse_overdue(study: Study, now: datetime) -> None:
    query = (
        "SELECT 1 FROM judging_assignment"
        " WHERE study_id = %s AND state = 'held' AND expires_at <= %s LIMIT 1"
    )
    if select(query, [study.pk, as_time(now)]):
        lapse(study, study.assignments.filter(expires_at__lte=now))


def _next_in_queue(study: Study, member: Member) -> Workload | None:
    """The queue's columns only suggest a photo. Its workload decides, and corrects them."""
    if _is_losing_its_pool(study):
        return None
    for _ in range(MAX_CORRECTIONS):
        photo_id = first_in_queue(member)
        if photo_id is None:
            break
        work = workload.load_one(study, photo_id)
        knows_topic = not member.topics or work.topic in ("", *member.topics)
        if knows_topic and work.offer(member.pk):
            return work
        workload.store([work])
    return None


def _is_losing_its_pool(study: Study) -> bool:
    """Whether new rules have voided the pool, and the steps that delete it are under way."""
    return bool(study.steps_left) and not study.runs.filter(pooled=True).exists()


def _take_over(study: Study, member: Member, now: datetime) -> Workload | None:
    """End a claim that someone else has only loaded ahead, if this member can use it.

    Of several, it is the one that its holder would reach last.
    """
    others = study.assignments.filter(state=State.HELD).exclude(member=member)
    busy = Q(member__in=others.filter(ahead=False).values("member"))
    away = Q(expires_at__lte=now + CLAIM_LIFETIME - TURNING_THE_PAGE)
    for claim in others.filter(busy | away, in_topics(member.topics), ahead=True).order_by("-pk"):
        work = workload.load_one(study, claim.photo_id)
        work.held[claim.member_id].difference_update(claim.tags)
        if work.offer(member.pk):
            lapse(study, others.filter(pk=claim.pk))
            return workload.load_one(study, claim.photo_id)
    return None


def _assign(
    study: Study, member: Member, place: Place | None, work: Workload, now: datetime, *, ahead: bool
) -> Assignment | None:
    tags = work.offer(member.pk)
    # Someone who comes back to a photo finds it as they left it.
    for earlier in _lapsed_claims(member, work.photo_id):
        voting = voting_tags(earlier)
        if earlier.place_id == member.place_id and set(work.ungraded(voting, member.pk)) == {*tags}:
            _resume(study, earlier, now, ahead=ahead and len(tags) == len(voting))
            return earlier
    checks: dict[str, Check] = {}
    if place:
        work, checks = mix_in_checks(study, member, place, work)
        tags = [tag for tag in work.offer(member.pk) if tag not in checks]
    work.held[member.pk].update(tags)
    workload.store([work])
    tags += checks
    random.SystemRandom().shuffle(tags)
    handle = new_handle()
    row = {
        "study_id": study.pk,
        "member_id": member.pk,
        "photo_id": work.photo_id,
        "handle": handle,
        "tags": as_json(tags),
        "state": State.HELD.value,
        "ahead": ahead,
        "created_at": as_time(now),
        "expires_at": as_time(now + CLAIM_LIFETIME),
        "place_id": member.place_id,
        "checks": as_json(as_stored(checks)) if checks else None,
    }
    insert(Assignment, list(row), [list(row.values())])
    return find_assignment(member, handle)


def _lapsed_claims(member: Member, photo_id: int) -> Iterator[Assignment]:
    """The newest first."""
    # By photo alone, so that the database does not go through all of the member's claims.
    query = (
        "SELECT handle, member_id, state FROM judging_assignment"
        " WHERE photo_id = %s ORDER BY id DESC"
    )
    for handle, member_id, state in select(query, [photo_id]):
        is_theirs = member_id == member.pk and state == State.LAPSED
        if is_theirs and (claim := find_assignment(member, handle)):
            yield claim
