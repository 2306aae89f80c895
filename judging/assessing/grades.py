"""Saving assessors' grades: idempotent, ordered, and with every change kept."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from judging.assessing.assignments import CLAIM_LIFETIME, present_member, touch
from judging.assessing.checks import as_stored, has_open_checks, read_checks, voting_tags
from judging.assessing.history import Change, milliseconds, present_stamp, stamped_changes
from judging.db.bulk import as_json, as_time, execute, insert, select
from judging.db.transactions import grading
from judging.models import Assignment, GradeChange, Judgment, Place, Study
from judging.queue import places, workload
from judging.queue.workload import Workload
from scoring.core.grades import Grade

State = Assignment.State
GRADED = ("photo_id", "member_id", "tag", "grade", "imported", "simulated", "judged_at")
ONE_VOTE = ("photo_id", "member_id", "tag")
NOT_ASSIGNED = "This photo is not among yours, or is no longer in the study."
GRADED_ELSEWHERE = "You gave this tag a grade on another device or tab, and that one stands."


@dataclass(frozen=True, slots=True)
class GivenGrade:
    tag: str
    #: None withdraws the grade.
    grade: Grade | None
    #: See `GradeChange.stamp`.
    stamp: int
    milliseconds: int | None = None
    #: The stamp that the tag had when the sender last saw it. None to replace whatever is earlier.
    replaces: int | None = None


def record_judgments(*, assignment: Assignment, grades: Sequence[GivenGrade]) -> list[str | None]:
    """Store the grades, and return for each the reason why it was refused, or None."""
    with grading(assignment.study_id) as study:
        query = "SELECT state, checks FROM judging_assignment WHERE id = %s"
        if not (found := select(query, [assignment.pk])):
            return [NOT_ASSIGNED for _ in grades]
        [(assignment.state, checks)] = found
        assignment.checks = json.loads(checks) if checks else None
        if place := places.load_place(assignment.place_id):
            places.keep_place(study, place, with_grades=True)
        history, now = stamped_changes(assignment), timezone.now()
        refusals: list[str | None] = [None for _ in grades]
        fresh = []
        for index, given in sorted(enumerate(grades), key=lambda pair: pair[1].stamp):
            changes = history[given.tag]
            if given.tag not in assignment.tags:
                refusals[index] = "This tag is not among those you were asked to judge."
            elif _changes_nothing(given, changes, now):
                # No refusal: the answer to a repeat may have been lost just before judging closed.
                continue
            elif refusal := _refusal(study, place, assignment, given, changes):
                refusals[index] = refusal
            else:
                changes.append(Change(given.stamp, given.grade or "", now))
                fresh.append(given)
        if fresh:
            votes = _take_out_checks(assignment, fresh, now)
            _store(assignment, votes, _extra_tags(study, assignment), now)
            work = workload.load_one(study, assignment.photo_id)
            _update_claim(study, place, assignment, work, now)
        return refusals


def _changes_nothing(given: GivenGrade, changes: list[Change], now: datetime) -> bool:
    """Whether it is a repeat, was overtaken on its way, or agrees with a grade given elsewhere."""
    if any(change.stamp == given.stamp for change in changes):
        return True
    if given.replaces == present_stamp(changes):
        return False
    if any(change.overtakes(given.stamp, now) for change in changes):
        return True
    return _missed_a_grade(given, changes) and given.grade == changes[-1].grade


def _missed_a_grade(given: GivenGrade, changes: list[Change]) -> bool:
    """Whether the tag has a grade that the sender has not seen."""
    if given.replaces is None or not changes:
        return False
    return bool(changes[-1].grade) and given.replaces != changes[-1].stamp


def _refusal(
    study: Study,
    place: Place | None,
    assignment: Assignment,
    given: GivenGrade,
    changes: list[Change],
) -> str | None:
    if study.state == Study.State.CLOSED:
        return "Judging has been closed."
    # Work that was under way when the pause began is kept.
    if study.state == Study.State.PAUSED and assignment.state == State.DONE:
        return "Judging is paused, so finished photos cannot be changed."
    if place and places.is_beyond_quota(place, assignment):
        return "You have finished all your photos, so this one is not needed."
    if place and place.ending == Place.Ending.QUOTA and not given.grade:
        return "You have your completion code, so a grade can be changed but not taken back."
    if _missed_a_grade(given, changes):
        return GRADED_ELSEWHERE
    return None


def _extra_tags(study: Study, assignment: Assignment) -> set[str]:
    """The tags that have gone to enough other people since the claim ended."""
    if assignment.state == State.HELD:
        return set()
    work = workload.load_one(study, assignment.photo_id)
    return {tag for tag in assignment.tags if not work.has_room(tag, assignment.member_id)}


def _take_out_checks(
    assignment: Assignment, fresh: Sequence[GivenGrade], now: datetime
) -> list[GivenGrade]:
    """Store the answers to checks, and return the other grades."""
    checks = read_checks(assignment.checks)
    if answers := [given for given in fresh if given.tag in checks]:
        for given in answers:
            check = checks[given.tag]
            check.milliseconds = check.milliseconds or given.milliseconds
            check.answers.append((given.stamp, str(given.grade or ""), milliseconds(now)))
        assignment.checks = as_stored(checks)
        query = "UPDATE judging_assignment SET checks = %s WHERE id = %s"
        execute(query, [as_json(assignment.checks), assignment.pk])
    return [given for given in fresh if given.tag not in checks]


def _store(
    assignment: Assignment, fresh: Sequence[GivenGrade], late: set[str], now: datetime
) -> None:
    photo_id, member_id, moment = assignment.photo_id, assignment.member_id, as_time(now)

    def row(given: GivenGrade) -> tuple[object, ...]:
        return photo_id, member_id, given.tag, str(given.grade or ""), False, False, moment

    insert(
        GradeChange,
        [*GRADED, "adjudication", "stamp"],
        ((*row(given), False, given.stamp) for given in fresh),
    )
    latest = {given.tag: given for given in fresh}.values()
    insert(
        Judgment,
        [*GRADED, "late", "milliseconds"],
        ((*row(given), given.tag in late, given.milliseconds) for given in latest if given.grade),
        key=ONE_VOTE,
        keep=("late", "milliseconds"),
    )
    if withdrawn := [given.tag for given in latest if not given.grade]:
        Judgment.objects.filter(photo_id=photo_id, member_id=member_id, tag__in=withdrawn).delete()


def _update_claim(
    study: Study, place: Place | None, assignment: Assignment, work: Workload, now: datetime
) -> None:
    """Finish the claim. After an undo or a lapse, hold it again if nobody else has its tags."""
    member_id, before = assignment.member_id, assignment.state
    ungraded = work.ungraded(voting_tags(assignment), member_id)
    if not ungraded and not has_open_checks(assignment):
        assignment.state = State.DONE
    elif before in (State.DONE, State.LAPSED):
        # Another of their claims may have some of these tags, and must not be doubled.
        free = all(
            work.has_room(tag, member_id) and member_id not in work.takers(tag) for tag in ungraded
        )
        may_hold = present_member(study, member_id).may_hold_claims
        may_hold &= place is None or places.is_judging(place)
        assignment.state = State.HELD if free and may_hold else State.LAPSED
    touch(assignment, now)
    if assignment.state != before:
        if assignment.state == State.DONE:
            execute(
                "UPDATE judging_assignment SET expires_at = %s"
                " WHERE member_id = %s AND state = 'held' AND ahead",
                [as_time(now + CLAIM_LIFETIME), member_id],
            )
        workload.load_claims({work.photo_id: work})
    workload.store([work])
    if place and assignment.state != before:
        places.recount(study, place, assignment)
