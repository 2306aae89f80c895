"""Saving assessors' grades: idempotent, ordered, and with every change kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from judging.assessing.assignments import CLAIM_LIFETIME, present_member, touch
from judging.db.bulk import as_time, execute, insert, select
from judging.db.transactions import grading
from judging.models import Assignment, GradeChange, Judgment, Study
from judging.queue import workload
from judging.queue.workload import Workload
from scoring.core.grades import Grade

State = Assignment.State
GRADED = ("photo_id", "member_id", "tag", "grade", "imported", "simulated", "judged_at")
ONE_VOTE = ("photo_id", "member_id", "tag")
NOT_ASSIGNED = "This photo is not among yours, or is no longer in the study."


@dataclass(frozen=True, slots=True)
class GivenGrade:
    tag: str
    #: None withdraws the grade.
    grade: Grade | None
    #: See `GradeChange.stamp`.
    stamp: int
    milliseconds: int | None = None


def record_judgments(*, assignment: Assignment, grades: Sequence[GivenGrade]) -> list[str | None]:
    """Store the grades, and return for each the reason why it was refused, or None.

    A grade whose stamp is not newer than the stored one is a repeat or was overtaken. It is
    accepted and changes nothing.
    """
    with grading(assignment.study_id) as study:
        found = select("SELECT state FROM judging_assignment WHERE id = %s", [assignment.pk])
        if not found:
            return [NOT_ASSIGNED for _ in grades]
        [(assignment.state,)] = found
        stamps = latest_stamps(assignment)
        refusals = [
            _refusal(study, assignment, given, stamps.get(given.tag, 0)) for given in grades
        ]
        fresh = []
        accepted = (given for given, refusal in zip(grades, refusals, strict=True) if not refusal)
        for given in sorted(accepted, key=lambda given: given.stamp):
            if given.stamp > stamps.get(given.tag, 0):
                stamps[given.tag] = given.stamp
                fresh.append(given)
        if fresh:
            now = timezone.now()
            _store(assignment, fresh, _extra_tags(study, assignment), now)
            work = workload.load_one(study, assignment.photo_id)
            _update_claim(study, assignment, work, now)
        return refusals


def latest_stamps(assignment: Assignment) -> dict[str, int]:
    """By tag, the stamp that a new grade from this person must exceed."""
    query = (
        "SELECT tag, MAX(stamp) FROM judging_gradechange"
        " WHERE photo_id = %s AND member_id = %s GROUP BY tag"
    )
    return dict(select(query, [assignment.photo_id, assignment.member_id]))


def _refusal(
    study: Study, assignment: Assignment, given: GivenGrade, stored_stamp: int
) -> str | None:
    if given.tag not in assignment.tags:
        return "This tag is not among those you were asked to judge."
    # A repeat of a stored grade is no refusal: its first answer may have been lost just before
    # judging closed.
    if given.stamp <= stored_stamp:
        return None
    if study.state == Study.State.CLOSED:
        return "Judging has been closed."
    # Work that was under way when the pause began is kept.
    if study.state == Study.State.PAUSED and assignment.state == State.DONE:
        return "Judging is paused, so finished photos cannot be changed."
    return None


def _extra_tags(study: Study, assignment: Assignment) -> set[str]:
    """The tags that have gone to enough other people since the claim ended."""
    if assignment.state == State.HELD:
        return set()
    work = workload.load_one(study, assignment.photo_id)
    return {tag for tag in assignment.tags if not work.has_room(tag, assignment.member_id)}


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


def _update_claim(study: Study, assignment: Assignment, work: Workload, now: datetime) -> None:
    """Finish the claim. After an undo or a lapse, hold it again if nobody else has its tags."""
    member_id, before = assignment.member_id, assignment.state
    ungraded = work.ungraded(assignment.tags, member_id)
    if not ungraded:
        assignment.state = State.DONE
    elif before in (State.DONE, State.LAPSED):
        # Another of their claims may have some of these tags, and must not be doubled.
        free = all(
            work.has_room(tag, member_id) and member_id not in work.takers(tag) for tag in ungraded
        )
        may_hold = present_member(study, member_id).may_hold_claims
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
