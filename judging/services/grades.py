"""Saving assessors' grades: idempotent, ordered, and with every change kept."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils import timezone

from judging.db.bulk import as_time, insert, select
from judging.db.transactions import writing
from judging.models import Assignment, GradeChange, Judgment, Study
from judging.services import workload
from judging.services.assignments import CLAIM_LIFETIME
from scoring.grades import Grade

State = Assignment.State
GRADED = ("photo_id", "member_id", "tag", "grade", "imported", "simulated", "judged_at")
ONE_VOTE = ("photo_id", "member_id", "tag")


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

    A grade whose stamp is not newer than the stored one is a repeat or was overtaken. It is accepted and changes
    nothing.
    """
    with writing(assignment.study_id) as study:
        assignment = study.assignments.get(pk=assignment.pk)
        photo_id, member_id, now = assignment.photo_id, assignment.member_id, timezone.now()
        mine = "WHERE photo_id = %s AND member_id = %s"
        stamps = dict(
            select(f"SELECT tag, MAX(stamp) FROM judging_gradechange {mine} GROUP BY tag", [photo_id, member_id])
        )
        refusals = [_refusal(study, assignment, given, stamps.get(given.tag, -1)) for given in grades]
        fresh = []
        for given in sorted((g for g, refusal in zip(grades, refusals, strict=True) if not refusal), key=_stamp):
            if given.stamp > stamps.get(given.tag, -1):
                stamps[given.tag] = given.stamp
                fresh.append(given)
        if not fresh:
            return refusals

        work = workload.load(study, [photo_id])[photo_id]
        open_tags = {tag for tag in assignment.tags if member_id not in work.votes[tag]}
        late = assignment.state == State.LAPSED and not open_tags <= set(work.offer(member_id))
        moment = as_time(now)
        insert(
            GradeChange,
            [*GRADED, "adjudication", "stamp"],
            ((photo_id, member_id, g.tag, str(g.grade or ""), False, False, moment, False, g.stamp) for g in fresh),
        )
        latest = {given.tag: given for given in fresh}.values()
        insert(
            Judgment,
            [*GRADED, "late", "milliseconds"],
            (
                (photo_id, member_id, g.tag, str(g.grade), False, False, moment, late, g.milliseconds)
                for g in latest
                if g.grade
            ),
            key=ONE_VOTE,
        )
        votes = Judgment.objects.filter(photo_id=photo_id, member_id=member_id)
        if withdrawn := [given.tag for given in latest if not given.grade]:
            votes.filter(tag__in=withdrawn).delete()

        if set(assignment.tags) <= set(votes.values_list("tag", flat=True)):
            assignment.state = State.DONE
        elif assignment.state in (State.DONE, State.LAPSED) and not late:
            assignment.state = State.HELD
        assignment.ahead, assignment.expires_at = False, now + CLAIM_LIFETIME
        assignment.save(update_fields=["state", "ahead", "expires_at"])
        workload.refresh(study, [photo_id])
        return refusals


def _stamp(given: GivenGrade) -> int:
    return given.stamp


def _refusal(study: Study, assignment: Assignment, given: GivenGrade, stored_stamp: int) -> str | None:
    if given.tag not in assignment.tags:
        return "This tag is not among those you were asked to judge."
    # A repeat of a stored grade is no refusal: its first answer may have been lost just before judging closed.
    if study.state == Study.State.CLOSED and given.stamp > stored_stamp:
        return "Judging has been closed."
    return None
