"""How far judging has come, how fast it goes, and how each assessor is doing."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum

from django.db.models import Aggregate, Count, Max, Min, Q, QuerySet
from django.utils import timezone

from judging.models import Assignment, Judgment, Member, Role, Study
from judging.people.topics import lacks_assessors
from judging.queue.claims import real_claims
from judging.queue.progress import StudyProgress, waiting_progress
from judging.queue.reuse import reused
from scoring.core.grades import Grade
from scoring.stats.agreement import Agreement, study_agreement

#: The pace is taken over the first of these periods that holds enough grades.
PACE_PERIODS = {"hour": timedelta(hours=1), "week": timedelta(days=7)}
PACE_GRADES = 10


@dataclass
class Pace:
    period: str
    grades_per_hour: float
    time_left: timedelta


class Obstacle(StrEnum):
    """What keeps a study from finishing, however long one waits."""

    OPENING = "opening"
    PHOTOS = "photos"
    ASSESSORS = "assessors"


@dataclass
class Outlook:
    waiting_photos: int
    #: Its time leaves out the waiting photos, and does not hold while there is an obstacle.
    pace: Pace | None
    obstacle: Obstacle | None


@dataclass
class AssessorWork:
    member: Member
    grades: Counter[str] = field(default_factory=Counter)
    photos: int = 0
    median_seconds: float | None = None
    last_judged_at: datetime | None = None

    @property
    def total(self) -> int:
        return self.grades.total()

    @property
    def mix(self) -> list[float | None]:
        """Each grade's share, in the order of the scale."""
        return [self.grades[grade] / self.total if self.total else None for grade in Grade]


def outlook(study: Study, progress: StudyProgress) -> Outlook:
    waiting = waiting_progress(study)
    flowing = progress.grades_left - waiting.grades_left
    obstacle = _obstacle(study, flowing) if progress.grades_left else None
    return Outlook(waiting.photos, current_pace(study, flowing + study.grades_undrawn), obstacle)


def _obstacle(study: Study, flowing_grades: int) -> Obstacle | None:
    if study.state != Study.State.OPEN:
        return Obstacle.OPENING
    if not flowing_grades:
        return Obstacle.PHOTOS
    in_hand = real_claims(study).filter(state=Assignment.State.HELD, expires_at__gt=timezone.now())
    if not in_hand.exists() and lacks_assessors(study):
        return Obstacle.ASSESSORS
    return None


def current_pace(study: Study, grades_left: int) -> Pace | None:
    """All assessors' grades per hour, from the period's first grade until now.

    None if too few were given.
    """
    now = timezone.now()
    given = Judgment.objects.filter(member__study=study, imported=False)
    # Grades that came with a publication have no time of their own, and carry the study's.
    given = given.exclude(judged_at=study.created_at)
    figures: dict[str, Aggregate] = {}
    for name, span in PACE_PERIODS.items():
        figures[f"{name}_count"] = Count("pk", filter=Q(judged_at__gte=now - span))
        figures[f"{name}_first"] = Min("judged_at", filter=Q(judged_at__gte=now - span))
    found = given.aggregate(**figures)
    for name in PACE_PERIODS:
        if (count := found[f"{name}_count"]) >= PACE_GRADES:
            elapsed = max(now - found[f"{name}_first"], timedelta(minutes=1))
            return Pace(name, count / (elapsed / timedelta(hours=1)), elapsed / count * grades_left)
    return None


def judging_members(study: Study) -> QuerySet[Member]:
    """Invited assessors, and whoever else has given a grade."""
    voted = Judgment.objects.filter(member__study=study).values("member")
    invited = Q(role=Role.ASSESSOR, removed=False, place=None)
    return study.members.filter(invited | Q(pk__in=voted)).order_by("name")


def assessor_work(members: Sequence[Member]) -> list[AssessorWork]:
    work = {member.pk: AssessorWork(member) for member in members}
    judgments = Judgment.objects.filter(member__in=members)
    for pk, grade, count in judgments.values_list("member", "grade").annotate(Count("pk")):
        work[pk].grades[grade] = count
    for pk, photos, last in judgments.values_list("member").annotate(
        Count("photo", distinct=True), Max("judged_at")
    ):
        work[pk].photos, work[pk].last_judged_at = photos, last
    times: defaultdict[int, list[int]] = defaultdict(list)
    for pk, milliseconds in judgments.filter(milliseconds__isnull=False).values_list(
        "member", "milliseconds"
    ):
        times[pk].append(milliseconds or 0)
    for pk, taken in times.items():
        work[pk].median_seconds = statistics.median(taken) / 1000
    return list(work.values())


def agreement(study: Study) -> Agreement:
    """Among the assessors who count."""
    return reused(study, Agreement, study_agreement)
