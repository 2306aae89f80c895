"""What an admin should know before paying for a call: its length, its reach, and what is amiss."""

import math
from typing import NamedTuple

from django.conf import settings
from django.db.models import Count, F, Sum
from django.http import HttpRequest

from judging.assessing.mixing import (
    can_make_up_checks,
    decided_tags,
    most_check_photos,
    photos_holding,
    settled_checks,
)
from judging.crowd.practice import practice_photos
from judging.models import Adjudication, Study
from judging.models.studies import HAS_NO_IMAGE
from judging.web.links import absolute_url, is_local
from scoring.budget.forecast import SECONDS_A_GRADE
from scoring.errors import counted

SECONDS_A_PHOTO, SECONDS_OF_READING = 8, 90
#: In practice, each tag's answer is read too.
SECONDS_A_PRACTICE_TAG = 6


class Estimate(NamedTuple):
    #: Both are None while the study asks for nothing.
    minutes: int | None
    places_needed: int | None


def estimate(study: Study, quota: int, checks: int) -> Estimate:
    """The minutes for each worker, and the workers who would finish the study."""
    tags = F("asked") - F("complete")
    shown = study.photos.exclude(HAS_NO_IMAGE).values("pk")
    needs = study.pools.filter(votes_missing__gt=0, pk__in=shown).annotate(
        visits=(F("votes_missing") + tags - 1) / tags
    )
    rows = list(needs.values_list("visits").annotate(Count("pk"), Sum("votes_missing")))
    if not rows:
        return Estimate(None, None)
    visits = sum(each * photos for each, photos, _ in rows)
    tags_a_photo = sum(grades for *_, grades in rows) / visits
    visits += math.ceil(study.grades_undrawn / tags_a_photo)
    useful = quota - len(_check_photos(study, quota, checks))
    places = max(math.ceil(visits / useful), *(each for each, *_ in rows))
    practice = Adjudication.objects.filter(photo__in=practice_photos(study)).count()
    seconds = (
        SECONDS_OF_READING
        + practice * SECONDS_A_PRACTICE_TAG
        + min(quota, visits) * (SECONDS_A_PHOTO + tags_a_photo * SECONDS_A_GRADE)
        + checks * SECONDS_A_GRADE
    )
    return Estimate(math.ceil(seconds / 60), places)


def _check_photos(study: Study, quota: int, checks: int) -> dict[int, int]:
    return photos_holding(settled_checks(study), checks, most_check_photos(quota))


def about_checks(study: Study, quota: int, checks: int) -> list[str]:
    """Which kind of checks a worker would get now."""
    if not checks:
        return ["This call has no checks."]
    photos = _check_photos(study, quota, checks)
    settled, said = min(checks, sum(photos.values())), []
    if settled:
        said.append(
            f"Each worker gets {counted(settled, 'check')} from the tags that you have settled. "
            f"Those take {len(photos):,} of their {counted(quota, 'photo')}, where other tags give "
            "a vote only if they still need one."
        )
    if settled < checks and (can_make_up_checks(study) or not study.pools.exists()):
        said.append(
            f"Each worker gets {counted(checks - settled, 'made-up check')}: tags from unrelated "
            "photos, taken to be not good. A made-up check can be wrong, so look at the ones "
            "that a worker missed before you act on them."
        )
    elif settled < checks:
        said.append(
            "No check can be made up, since the photos’ pools are too alike. Settle some tags."
        )
    if unfair := decided_tags(study).count() - settled_checks(study).count():
        said.append(
            f"Not used, since an assessor graded them the other way and they would be unfair: "
            f"{counted(unfair, 'settled tag')}."
        )
    return said


def call_warnings(study: Study, request: HttpRequest | None = None) -> list[str]:
    """What would keep workers from working."""
    warnings = []
    if not settings.PUBLIC_URL:
        reach = "on this machine" if is_local(absolute_url("/", request)) else "in this network"
        warnings.append(
            f"The server has no public address, so the link opens only {reach}. For workers "
            "elsewhere, put it on the web and set TAGPOOL_PUBLIC_URL."
        )
    if not study.pools.exists():
        warnings.append("Nothing is pooled yet, so nobody can join. Pool the runs.")
    elif not (study.will_draw_more or study.pools.filter(votes_missing__gt=0).exists()):
        warnings.append("Nothing is left to judge, so nobody can join.")
    if study.state != Study.State.OPEN:
        warnings.append(f"The study’s judging is {study.state}, so nobody can join.")
    return warnings
