"""Mixing checks into a worker's photos, so that nothing tells them from the other tags.

Made-up tags join the photos that the queue gives. A settled tag needs its own photo, which then
takes the turn of the queue's, with as many tags as that one has.
"""

import random
from functools import lru_cache
from itertools import accumulate, chain, zip_longest

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from judging.assessing.checks import Check, read_checks
from judging.db.transactions import renew_edition
from judging.models import Adjudication, Assignment, Judgment, Member, Photo, Place, Study
from judging.models.studies import HAS_NO_IMAGE
from judging.queue import workload
from judging.queue.claims import in_topics
from judging.queue.places import photos_left
from judging.queue.workload import Workload
from scoring.core.crowd import CheckKind
from scoring.core.grades import GOOD, Grade
from scoring.core.made_up import DONORS, Donor, made_up_tags

_random = random.SystemRandom()


def most_check_photos(quota: int) -> int:
    """They count towards the quota, or the count would give them away. So they must be few."""
    return max(1, quota // 10) if quota > 1 else 0


def settled_checks(study: Study) -> QuerySet[Adjudication]:
    """The settled tags that are fair checks: no assessor who counts has graded one otherwise."""
    votes = Judgment.objects.filter(
        photo=OuterRef("photo"), tag=OuterRef("tag"), member__excluded=False
    )
    good = Q(~Exists(votes.filter(grade=Grade.NOT_GOOD)), grade__in=GOOD)
    bad = Q(~Exists(votes.filter(grade__in=GOOD)), grade=Grade.NOT_GOOD)
    return decided_tags(study).filter(good | bad)


def decided_tags(study: Study) -> QuerySet[Adjudication]:
    """Those settled as good or not good, on photos that can be shown and are not for practice."""
    settled = Adjudication.objects.filter(
        member__study=study, photo__pool__isnull=False, photo__practice=None
    )
    imageless = Photo.objects.filter(HAS_NO_IMAGE, pk=OuterRef("photo"))
    return settled.exclude(Exists(imageless)).exclude(grade=Grade.DONT_KNOW)


def can_make_up_checks(study: Study) -> bool:
    donors = _donors(study)
    return any(made_up_tags(1, donor, (), donors, _random) for donor in donors)


def mix_in_checks(
    study: Study, member: Member, place: Place, work: Workload
) -> tuple[Workload, dict[str, Check]]:
    """The photo to give when the queue suggests `work`, and its tags that give no vote."""
    given, photos_used = _given(place)
    due, turns = place.call.checks - given, photos_left(place)
    checks: dict[str, Check] = {}
    if due > 0:
        allowed = min(turns, most_check_photos(place.call.quota) - photos_used)
        unseen = settled_checks(study).exclude(photo__in=member.assignments.values("photo"))
        known = photos_holding(unseen.filter(in_topics(member.topics)), due, allowed)
        if work.photo_id in known or _random.randrange(turns) < len(known):
            size = len(work.offer(member.pk))
            if work.photo_id not in known:
                work = workload.load_one(study, next(iter(known)))
            checks = _settled(study, member, work, due, size)
        else:
            left = range(due - sum(known.values()))
            count = sum(_random.randrange(turns - len(known)) == 0 for _ in left)
            checks = _made_up(study, member, work, count) if count else {}
    if place.is_trial:
        return work, {tag: Check() for tag in work.offer(member.pk)} | checks
    _note_kinds(study, {check.kind for check in checks.values() if check.kind})
    return work, checks


def _given(place: Place) -> tuple[int, int]:
    """The checks that are answered or in hand, and the photos that brought settled ones."""
    count = photos = 0
    for state, stored in place.assignments.exclude(checks=None).values_list("state", "checks"):
        checks = read_checks(stored).values()
        kinds = [c.kind for c in checks if c.kind and (c.grade or state == Assignment.State.HELD)]
        count += len(kinds)
        photos += CheckKind.SETTLED in kinds
    return count, photos


def photos_holding(settled: QuerySet[Adjudication], due: int, most: int) -> dict[int, int]:
    """As few photos as hold the checks that are due, each with its number of them."""
    if most <= 0:
        return {}
    counts = list(settled.values_list("photo").annotate(Count("pk")))
    _random.shuffle(counts)
    best = sorted(counts, key=lambda row: -min(due, row[1]))[:most]
    before = accumulate((count for _, count in best), initial=0)
    return {pk: count for (pk, count), held in zip(best, before, strict=False) if held < due}


def _settled(study: Study, member: Member, work: Workload, due: int, size: int) -> dict[str, Check]:
    rows = settled_checks(study).filter(photo=work.photo_id).values_list("tag", "grade")
    answers = {tag: grade in GOOD for tag, grade in _random.sample(list(rows), len(rows))}
    # Good and bad in turn, so that no single key passes them all.
    sides = ([tag for tag in answers if answers[tag] == side] for side in (True, False))
    in_turn = [tag for tag in chain.from_iterable(zip_longest(*sides)) if tag is not None]
    checks = {tag: Check(CheckKind.SETTLED.value, answers[tag]) for tag in in_turn[:due]}
    shown = {*checks, *work.offer(member.pk)}
    spare = [tag for tag in work.pool if tag not in shown]
    fill = _random.sample(spare, min(len(spare), max(0, size - len(shown))))
    return checks | {tag: Check() for tag in fill}


def _made_up(study: Study, member: Member, work: Workload, count: int) -> dict[str, Check]:
    fields = ("title", "description", "tags", "shown_tags", "gold_tags")
    title, description, *tag_lists = Photo.objects.values_list(*fields).get(pk=work.photo_id)
    photo = Donor(work.topic, frozenset([*work.pool, *work.retired]))
    texts = [title, description, *chain.from_iterable(tag_lists)]
    earlier = member.assignments.exclude(checks=None).values_list("checks", flat=True)
    used = {tag for stored in earlier for tag in read_checks(stored)}
    tags = made_up_tags(count, photo, texts, _donors(study), _random, used)
    return {tag: Check(CheckKind.MADE_UP.value, good=False) for tag in tags}


def _donors(study: Study) -> list[Donor]:
    return _stored_donors(study.pk, study.change, bool(study.steps_left))


@lru_cache(maxsize=8)
def _stored_donors(study_id: int, *version: object) -> list[Donor]:
    """The first in the queue's order are a random sample."""
    pools = Study(pk=study_id).pools.order_by("position").values_list("photo__topic", "tags")
    return [Donor(topic, frozenset(tags)) for topic, tags in pools[:DONORS]]


def _note_kinds(study: Study, kinds: set[str]) -> None:
    if not kinds.issubset(study.check_kinds):
        study.check_kinds = sorted(kinds.union(study.check_kinds))
        study.save(update_fields=["check_kinds"])
        renew_edition(study)
