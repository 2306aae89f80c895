"""Settling tags on which assessors are tied. Nothing here names a system."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils import timezone

from judging.db.transactions import writing
from judging.models import Adjudication, GradeChange, Judgment, Member, Photo, Study
from judging.queue import workload
from scoring.core.grades import Grade, Outcome, resolve
from scoring.errors import InputError, quoted


@dataclass
class Dispute:
    photo: Photo
    tag: str
    #: Each assessor's name and grade.
    votes: list[tuple[str, Grade]]
    adjudication: Adjudication | None


def disputed_photos(study: Study) -> QuerySet[Photo]:
    return (
        Photo.objects.filter(pool__study=study, pool__disputed__gt=0)
        .select_related("pool")
        .order_by("pool__position")
    )


def adjudicated_photos(study: Study) -> QuerySet[Photo]:
    settled = study.photos.filter(pool__isnull=False, pk__in=Adjudication.objects.values("photo"))
    return settled.select_related("pool").order_by("pool__position")


def disputes_of(photos: Sequence[Photo]) -> list[Dispute]:
    """The pooled tags of these photos that are disputed or adjudicated."""
    votes: defaultdict[tuple[int, str], list[tuple[str, Grade]]] = defaultdict(list)
    counted = Judgment.objects.filter(photo__in=photos, member__excluded=False).order_by("member")
    for pk, tag, name, grade in counted.values_list("photo", "tag", "member__name", "grade"):
        votes[pk, tag].append((name, Grade(grade)))
    rulings = {
        (a.photo_id, a.tag): a
        for a in Adjudication.objects.filter(photo__in=photos).select_related("member")
    }
    return [
        Dispute(photo, tag, votes[photo.pk, tag], rulings.get((photo.pk, tag)))
        for photo in photos
        for tag in [*photo.pool.tags, *photo.pool.retired]
        if (photo.pk, tag) in rulings
        or resolve(grade for _, grade in votes[photo.pk, tag]) is Outcome.DISPUTED
    ]


def adjudicate(*, member: Member, photo: Photo, tag: str, grade: Grade | None) -> None:
    """Set the grade that wins over all votes on a pooled tag, or withdraw it with None."""
    with writing(member.study_id) as study:
        pool = study.pools.filter(photo=photo).first()
        if pool is None or tag not in (*pool.tags, *pool.retired):
            raise InputError(f"{quoted(tag)} is not in the pool of photo {quoted(photo.key)}.")
        present = Adjudication.objects.filter(photo=photo, tag=tag)
        if present.values_list("grade", flat=True).first() == grade:
            return
        present.delete()
        given = {
            "photo": photo,
            "tag": tag,
            "member": member,
            "grade": str(grade or ""),
            "judged_at": timezone.now(),
        }
        if grade:
            Adjudication.objects.create(**given)
        GradeChange.objects.create(**given, adjudication=True)
        workload.refresh(study, [photo.pk])


def grade_history(study: Study) -> QuerySet[GradeChange]:
    """Every grade given, changed or withdrawn, the newest first."""
    return (
        GradeChange.objects.filter(member__study=study)
        .select_related("member", "photo")
        .order_by("-pk")
    )
