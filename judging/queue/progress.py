"""How much of a study is judged, from the queue's counts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Sum
from django.db.models.functions import Coalesce

from judging.models import Assignment, PhotoPool, Study
from judging.models.studies import HAS_NO_IMAGE
from judging.queue.claims import real_claims


@dataclass
class StudyProgress:
    """Photos with a pool; tags that are asked for; and the grades that must still be given."""

    photos: int
    photos_complete: int
    tags: int
    judged: int
    complete: int
    disputed: int
    grades_left: int

    @property
    def share(self) -> float:
        return self.complete / self.tags if self.tags else 0.0

    def spent(self, study: Study) -> int:
        """Of its budget."""
        return max(0, study.grades_drawn - self.grades_left)


def _counts() -> dict[str, Any]:
    # An annotation may not take a field's name, so these have a prefix.
    sums = {"tags": "asked", "judged": "judged", "complete": "complete", "disputed": "disputed"}
    return {
        "n_photos": Count("pk", filter=Q(asked__gt=0)),
        "n_photos_complete": Count("pk", filter=Q(asked__gt=0, complete=F("asked"))),
        **{f"n_{name}": Coalesce(Sum(column), 0) for name, column in sums.items()},
        "n_grades_left": Coalesce(Sum("votes_missing"), 0),
    }


def _progress(row: Mapping[str, Any]) -> StudyProgress:
    return StudyProgress(
        **{name.removeprefix("n_"): value for name, value in row.items() if name.startswith("n_")}
    )


def study_progress(study: Study) -> StudyProgress:
    return _progress(study.pools.aggregate(**_counts()))


def waiting_pools(study: Study) -> QuerySet[PhotoPool]:
    """Those that lack grades and have no image, or that were passed on and taken by nobody else.

    Time alone may never finish them.
    """
    states = [Assignment.State.PASSED, Assignment.State.BROKEN]
    declined = real_claims(study).filter(state__in=states).values("photo")
    imageless = study.photos.filter(HAS_NO_IMAGE).values("pk")
    waiting = Q(pk__in=imageless) | Q(pk__in=declined, wanted=True)
    return study.pools.filter(waiting, votes_missing__gt=0)


def waiting_progress(study: Study) -> StudyProgress:
    return _progress(waiting_pools(study).aggregate(**_counts()))


def topic_progress(study: Study) -> dict[str, StudyProgress]:
    """By topic, in order. The photos without one are under ""."""
    rows = study.pools.values(topic=F("photo__topic")).annotate(**_counts())
    return {row["topic"]: _progress(row) for row in sorted(rows, key=lambda row: row["topic"])}
