"""All that an assessor is told.

Blindness rests on this module: it names every value that leaves for their browser.
"""

import json
from enum import StrEnum
from typing import Any
from urllib.parse import urlsplit

from django.core.cache import cache
from django.db.models import Exists, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from judging.assessing.assignments import held_handles
from judging.assessing.checks import check_grades
from judging.assessing.history import milliseconds, present_stamp, stamped_changes
from judging.db.bulk import select
from judging.models import Assignment, Judgment, Member, Photo, Place, Study
from judging.models.studies import HAS_NO_IMAGE
from judging.people.topics import must_choose_topics
from judging.queue.claims import in_topics, real_claims
from judging.queue.places import is_judging, load_place, photos_left
from judging.web.descriptions import safe_description

State = Assignment.State
ENDED = (State.DONE, State.PASSED, State.BROKEN)
#: In a study of more photos than this, one photo hardly moves the percentage, and it is counted
#: only now and then.
COUNTED_EVERY_TIME = 500
COUNT_LIFETIME_SECONDS = 10


class Status(StrEnum):
    """Whether there is a photo to judge, or else why not."""

    JUDGING = "judging"
    NOT_READY = "not_ready"
    PREPARING = "preparing"
    PAUSED = "paused"
    CLOSED = "closed"
    HELD_BY_OTHERS = "held_by_others"
    LEFT_FOR_OTHERS = "left_for_others"
    DONE = "done"
    CHOOSE_TOPICS = "choose_topics"
    #: For a worker from a call, whose own page says what comes next.
    NO_MORE = "no_more"


def offer(member: Member, assignment: Assignment | None) -> dict[str, Any]:
    """The answer to a claim."""
    status = Status.JUDGING if assignment else why_nothing(member)
    if status == Status.DONE:
        cache.delete(_percent_key(member.study))
    return {
        "status": status,
        "assignment": shown(member.study, assignment) if assignment else None,
        **standing(member),
    }


def standing(member: Member) -> dict[str, Any]:
    """What every answer carries, so that the page keeps up without asking."""
    if place := load_place(member.place_id):
        # A worker is not told the study's progress, which a check would not move.
        finished, percent = place.photos_done, 100 * place.photos_done // place.call.quota
    else:
        [(finished,)] = select(
            "SELECT COUNT(DISTINCT photo_id) FROM judging_assignment"
            " WHERE member_id = %s AND state = 'done'",
            [member.pk],
        )
        percent = _percent_judged(member.study)
    return {
        "judging": member.study.state,
        "held": held_handles(member),
        "finished": finished,
        "study_percent": percent,
        "now": milliseconds(timezone.now()),
    }


def shown(study: Study, assignment: Assignment) -> dict[str, Any]:
    """An assignment with its photo, and with the assessor's own grades."""
    history = stamped_changes(assignment)
    query = "SELECT tag, grade FROM judging_judgment WHERE photo_id = %s AND member_id = %s"
    grades = dict(select(query, [assignment.photo_id, assignment.member_id]))
    grades |= check_grades(assignment)
    return {
        "id": assignment.handle,
        "state": assignment.state,
        "photo": shown_photo(study, assignment.photo_id),
        "seen_before": bool(grades) and grades.keys().isdisjoint(assignment.tags),
        "tags": [
            {"tag": tag, "grade": grades.get(tag), "stamp": present_stamp(history[tag])}
            for tag in assignment.tags
        ],
    }


def past_assignments(member: Member) -> QuerySet[Assignment]:
    """What the member has finished, passed on, or left half done, newest first."""
    graded = Exists(Judgment.objects.filter(photo=OuterRef("photo"), member=member))
    half_done = Q(graded, state=State.LAPSED, ahead=False)
    return member.assignments.filter(Q(state__in=ENDED) | half_done).order_by("-pk")


def past_photos(member: Member) -> QuerySet[Assignment]:
    """The first of `past_assignments` for each photo. Tags added later make further ones."""
    past = past_assignments(member)
    return past.filter(pk__in=past.order_by().values("photo").annotate(Min("pk")).values("pk__min"))


def shown_photo(study: Study, photo_id: int) -> dict[str, Any]:
    [row] = select(
        "SELECT handle, image, image_url, title, owner, licence, description, page_url,"
        " tags, shown_tags FROM judging_photo WHERE id = %s",
        [photo_id],
    )
    handle, image, image_url, title, owner, licence, description, page_url, tags, shown_tags = row
    context = {
        "title": title,
        "tags": json.loads(shown_tags) or json.loads(tags),
        "owner": owner,
        "description": safe_description(description.strip()),
        "licence": licence,
        "page_url": _web_address(page_url),
    }
    return {
        "image": Photo(handle=handle, image=image, image_url=_web_address(image_url)).image_src,
        "simulated": study.simulated,
        **{name: value for name, value in context.items() if name in study.shown_fields},
    }


def _web_address(url: str) -> str:
    try:
        return url if urlsplit(url).scheme in ("http", "https") else ""
    except ValueError:
        return ""


def _percent_key(study: Study) -> str:
    return f"judged-{study.pk}-{study.change}-{study.steps_left > 0}"


def _percent_judged(study: Study) -> int:
    """The share of the grades needed that have been given, rounded down."""
    key = _percent_key(study)
    percent: int | None = cache.get(key)
    if percent is None:
        [(photos, needed, missing)] = select(
            "SELECT COUNT(*), SUM(asked * overlap), SUM(votes_missing)"
            " FROM judging_photopool WHERE study_id = %s",
            [study.pk],
        )
        given = (needed or 0) - (missing or 0)
        percent = max(0, 100 * given // (needed + study.grades_undrawn)) if needed else 0
        if photos > COUNTED_EVERY_TIME:
            cache.set(key, percent, COUNT_LIFETIME_SECONDS)
    return percent


def why_nothing(member: Member) -> Status:
    study = Study.objects.get(pk=member.study_id)
    place = load_place(member.place_id)
    return _why_for_worker(study, member, place) if place else _why_for_assessor(study, member)


def _why_for_worker(study: Study, member: Member, place: Place) -> Status:
    """Someone who is paid waits for a pause or a change to end, but not for other assessors."""
    if not is_judging(place) or not member.may_hold_claims or place.earned:
        return Status.NO_MORE
    if study.state == Study.State.OPEN and photos_left(place) <= 0:
        return Status.NO_MORE
    status = _why_for_assessor(study, member)
    if status == Status.NOT_READY and study.steps_left:
        return Status.PREPARING
    waits = status in (Status.PAUSED, Status.PREPARING, Status.CHOOSE_TOPICS)
    return status if waits else Status.NO_MORE


def _why_for_assessor(study: Study, member: Member) -> Status:
    if study.state != Study.State.OPEN:
        return Status(study.state)
    if must_choose_topics(member):
        return Status.CHOOSE_TOPICS
    if study.will_draw_more and member.may_hold_claims:
        return Status.PREPARING
    if study.steps_left or study.pools.filter(stale=True).exists():
        return Status.PREPARING if study.grades_drawn else Status.NOT_READY
    others = real_claims(study).filter(state=State.HELD).exclude(member=member)
    seen = member.assignments.filter(photo=OuterRef("photo"), state__in=ENDED)
    if member.may_hold_claims and others.filter(~Exists(seen), in_topics(member.topics)).exists():
        return Status.HELD_BY_OTHERS
    if others.exists() or study.pools.filter(wanted=True).exists():
        return Status.LEFT_FOR_OTHERS
    offered = study.photos.exclude(HAS_NO_IMAGE).filter(pool__asked__gt=0)
    return Status.DONE if offered.exists() else Status.NOT_READY
