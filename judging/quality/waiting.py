"""The photos that a study waits for, why, and who could still judge each."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from judging.db.bulk import batches
from judging.db.changes import changing, later, steps
from judging.models import Assignment, GradeChange, Member, Photo, PhotoPool, Study
from judging.people.topics import available_assessors
from judging.queue import workload
from judging.queue.claims import real_claims
from judging.queue.progress import waiting_pools
from judging.queue.sample import is_fixed

State = Assignment.State


@dataclass
class WaitingPhoto:
    photo: Photo
    grades_left: int
    has_image: bool
    passed_by: list[str]
    reported_by: list[str]
    #: The assessors who would be given it if they came.
    open_to: list[Member]
    #: It has no grades, and no budget’s sample rests on it.
    removable: bool


def waiting_in_order(study: Study) -> QuerySet[PhotoPool]:
    return waiting_pools(study).select_related("photo").order_by("pk")


def explained(study: Study, pools: Sequence[PhotoPool]) -> list[WaitingPhoto]:
    """For one page of `waiting_in_order`."""
    assessors, keeps_all = available_assessors(study), is_fixed(study)
    found = []
    for batch in batches(pools, workload.BATCH):
        ids = [pool.pk for pool in batch]
        loads = workload.load(study, ids)
        graded = set(GradeChange.objects.filter(photo__in=ids).values_list("photo", flat=True))
        declined: dict[tuple[int, str], list[str]] = {}
        claims = real_claims(study).filter(photo__in=ids).order_by("member__name")
        for photo_id, state, name in claims.values_list("photo", "state", "member__name"):
            declined.setdefault((photo_id, state), []).append(name)
        for pool in batch:
            if work := loads.get(pool.pk):
                knowing = [a for a in assessors if not a.topics or work.topic in ("", *a.topics)]
                found.append(
                    WaitingPhoto(
                        photo=pool.photo,
                        grades_left=pool.votes_missing,
                        has_image=work.has_image,
                        passed_by=declined.get((pool.pk, State.PASSED), []),
                        reported_by=declined.get((pool.pk, State.BROKEN), []),
                        open_to=[assessor for assessor in knowing if work.offer(assessor.pk)],
                        removable=pool.pk not in graded and not keeps_all,
                    )
                )
    return found


def offer_again(*, study: Study, photos: QuerySet[Photo]) -> None:
    """Put the photos back in the queue of those who passed them on or could not load them."""
    with changing(study) as current:
        declined = study.assignments.filter(
            photo__in=photos, state__in=[State.PASSED, State.BROKEN]
        )
        photo_ids = set(declined.values_list("photo", flat=True))
        declined.update(state=State.LAPSED)
        later(current, steps(workload.refresh, photo_ids, workload.photos_per_step(current)))
