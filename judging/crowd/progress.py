"""What comes next for a worker, and when they are owed the completion code."""

from enum import StrEnum

from django.db.models import QuerySet

from judging.assessing.assignments import claim_photo, present_member
from judging.assessing.desk import Status, why_nothing
from judging.crowd.joining import move_to, unfinished_place
from judging.crowd.trial import forget_trial
from judging.db.transactions import grading
from judging.models import Assignment, Member, Place, Study
from judging.queue.claims import lapse
from judging.queue.places import keep_place


class Stage(StrEnum):
    PRACTICE = "practice"
    JUDGING = "judging"
    #: The study's judging is paused. The worker may wait, or stop.
    PAUSED = "paused"
    #: The place was abandoned, and the call cannot give it back.
    LOST = "lost"
    #: They must first finish their work in another call.
    ELSEWHERE = "elsewhere"
    #: Only photos that they passed on are left, and those are more than they have judged.
    PASSED = "passed"
    #: Only now may the code and the URL be sent.
    CODE = "code"


def advance(*, place: Place, stop: bool = False) -> Stage:
    """Bring `place` up to date, and end it if nothing is left to do.

    `stop` ends it during a pause, and a trial at any time.
    """
    with grading(place.call.study_id) as study:
        place.refresh_from_db()
        member = present_member(study, place.member_id)
        if place.ending:
            return _end(study, place, place.ending)
        if place.earned or (stop and place.is_trial):
            return _end(study, place, Place.Ending.QUOTA)
        if member.place_id != place.pk and unfinished_place(member):
            return Stage.ELSEWHERE
        keep_place(study, place)
        if place.is_abandoned:
            return Stage.LOST
        if member.place_id != place.pk:
            move_to(member, place)
        if place.practice:
            return Stage.PRACTICE
        return _judge_or_end(study, member, place, stop=stop)


def _judge_or_end(study: Study, member: Member, place: Place, *, stop: bool) -> Stage:
    """The work has not run out while they could have other topics, or have mostly passed on it."""
    if claim_photo(member=member):
        return Stage.JUDGING
    status = why_nothing(member)
    if status == Status.PAUSED and not stop:
        return Stage.PAUSED
    if status not in (Status.NO_MORE, Status.PAUSED):
        return Stage.JUDGING
    place.refresh_from_db()
    ending = place.earned or _why_ended(study, member)
    if ending == Place.Ending.NO_WORK and member.topics and member.chose_topics:
        member.topics = []
        member.save(update_fields=["topics"])
        return _judge_or_end(study, member, place, stop=stop)
    if ending == Place.Ending.NO_WORK and passed_photos(place).count() > place.photos_done:
        return Stage.PASSED
    return _end(study, place, ending)


def passed_photos(place: Place) -> QuerySet[Assignment]:
    """Also those that others have judged since, or waiting would earn the code."""
    passed = place.assignments.filter(state=Assignment.State.PASSED)
    return passed.order_by("-photo__pool__wanted", "pk")


def _why_ended(study: Study, member: Member) -> str:
    if not member.may_hold_claims:
        return Place.Ending.LEFT_OUT
    return Place.Ending.NO_WORK if study.state == Study.State.OPEN else Place.Ending.CLOSED


def _end(study: Study, place: Place, ending: str) -> Stage:
    if not place.ending:
        place.ending = ending
        place.save(update_fields=["ending"])
    if place.is_trial:
        forget_trial(place)
    lapse(study, place.assignments.all())
    return Stage.CODE
