"""A worker's place in a call: who may have one, and how many photos it may take.

Functions that write need the study's `grading` transaction.
"""

from collections import Counter
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from judging.db.bulk import as_time, execute, select
from judging.db.rows import find
from judging.models import Assignment, Call, Place, Study
from judging.models.crowd import abandoned, after_idling
from judging.queue.claims import lapse, real_claims

State = Assignment.State


class NoEntry(StrEnum):
    """Why a call takes nobody."""

    CLOSED = "closed"
    FULL = "full"
    NO_WORK = "no_work"
    PAUSED = "paused"


class PlaceCounts(NamedTuple):
    finished: int
    working: int
    abandoned: int

    @property
    def taken(self) -> int:
        return self.finished + self.working


def load_place(place_id: int | None) -> Place | None:
    """With its call. Most members have none, and cost no query."""
    place = find(Place, "id = %s", [place_id]) if place_id else None
    if place and (call := find(Call, "id = %s", [place.call_id])):
        place.call = call
    return place


def taken_places(call: Call) -> QuerySet[Place]:
    return call.given_places.filter(tried_by=None).exclude(abandoned())


def place_counts(call: Call) -> PlaceCounts:
    states = Counter(place.state for place in call.given_places.all() if not place.is_trial)
    working, left = states.pop("working", 0), states.pop("abandoned", 0)
    return PlaceCounts(states.total(), working, left)


def no_entry(study: Study, call: Call) -> NoEntry | None:
    states = (study.state, call.state)
    if Study.State.CLOSED in states:
        return NoEntry.CLOSED
    if taken_places(call).count() >= call.places:
        return NoEntry.FULL
    if not _has_work(study):
        return NoEntry.NO_WORK
    return NoEntry.PAUSED if Study.State.PAUSED in states else None


def is_recruiting(study: Study) -> bool:
    """Whether workers are at work, or may still come."""
    calls = study.calls.filter(state=Study.State.OPEN)
    return any(place_counts(call).finished < call.places for call in calls)


def _has_work(study: Study) -> bool:
    weak = Q(ahead=True) | Q(expires_at__lte=timezone.now())
    return (
        study.will_draw_more
        or study.pools.filter(wanted=True).exists()
        or real_claims(study).filter(weak, state=State.HELD).exists()
    )


def keep_place(study: Study, place: Place, *, with_grades: bool = False) -> None:
    """Note that its worker is here."""
    if place.earned and not (with_grades and place.earned == Place.Ending.CLOSED):
        return
    if place.is_abandoned and not _may_come_back(study, place):
        return
    place.active_at, place.kept_until = timezone.now(), _kept_until(study)
    query = "UPDATE judging_place SET active_at = %s, kept_until = %s WHERE id = %s"
    until = as_time(place.kept_until) if place.kept_until else None
    execute(query, [as_time(place.active_at), until, place.pk])


def _may_come_back(study: Study, place: Place) -> bool:
    """To an abandoned place: only to work in it, and only if the call has room."""
    can_work = study.state == Study.State.OPEN and place.member.may_hold_claims
    return can_work and no_entry(study, place.call) in (None, NoEntry.PAUSED)


def _kept_until(study: Study) -> datetime | None:
    return None if study.state == Study.State.PAUSED else after_idling()


def _at_work(places: QuerySet[Place]) -> QuerySet[Place]:
    return places.filter(ending="", tried_by=None).exclude(abandoned())


def follow_state(study: Study) -> None:
    """After judging was paused, closed or opened."""
    places = Place.objects.filter(call__study=study)
    if study.state == Study.State.CLOSED:
        end_places(study, places, Place.Ending.CLOSED)
    else:
        _at_work(places).update(kept_until=_kept_until(study))


def end_places(study: Study, places: QuerySet[Place], ending: str) -> None:
    """Those who are at work have earned the code, and get no further photo."""
    lapse(study, study.assignments.filter(place__in=_at_work(places), ahead=True))
    _at_work(places).update(ending=ending)


def is_judging(place: Place) -> bool:
    return not (place.ending or place.practice or place.is_abandoned)


def photos_left(place: Place) -> int:
    """Of the quota, after the photos that are done or held. Passed photos do not count."""
    query = "SELECT COUNT(*) FROM judging_assignment WHERE place_id = %s AND state = 'held'"
    [(held,)] = select(query, [place.pk])
    return place.call.quota - place.photos_done - int(held)


def is_beyond_quota(place: Place, assignment: Assignment) -> bool:
    """Whether finishing this assignment would be one photo too many."""
    return assignment.state != State.DONE and place.photos_done >= place.call.quota


def may_take_up(place: Place, assignment: Assignment) -> bool:
    """Whether a claim that has ended may be held again."""
    return is_judging(place) and not is_beyond_quota(place, assignment)


def recount(study: Study, place: Place, changed: Assignment) -> None:
    """After one of the place's assignments has changed its state.

    One that was taken up again may be one more than the quota. Then the newest claim gives way.
    """
    query = "SELECT COUNT(*) FROM judging_assignment WHERE place_id = %s AND state = 'done'"
    [(place.photos_done,)] = select(query, [place.pk])
    query = "UPDATE judging_place SET photos_done = %s WHERE id = %s"
    execute(query, [place.photos_done, place.pk])
    if (surplus := -photos_left(place)) > 0:
        held = place.assignments.filter(state=State.HELD).exclude(pk=changed.pk)
        newest = list(held.order_by("-ahead", "-pk").values_list("pk", flat=True)[:surplus])
        lapse(study, held.filter(pk__in=newest))
