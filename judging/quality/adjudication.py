"""Settling tags on which assessors are tied. Nothing here names a system."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from django.db.models import QuerySet
from django.utils import timezone

from judging.db.seen import fingerprint, require_seen
from judging.db.transactions import grading
from judging.models import Adjudication, GradeChange, Member, Photo, Study
from judging.queue import workload
from judging.queue.votes import counted_votes
from scoring.core.grades import Grade
from scoring.core.votes import PhotoVotes, Vote
from scoring.errors import InputError, quoted


@dataclass
class Dispute:
    tag: str
    votes: list[Vote]
    #: None while the dispute is open.
    adjudication: Vote | None

    @classmethod
    def of(cls, votes: PhotoVotes, tag: str) -> Self:
        return cls(tag, votes.votes.get(tag, []), votes.adjudications.get(tag))

    @property
    def fingerprint(self) -> str:
        """The `seen` of a page that offers to settle it."""
        votes = sorted((vote.member_id, vote.grade.value) for vote in self.votes)
        return fingerprint(votes, self.adjudication and self.adjudication.grade.value)


def disputed_photos(study: Study, *, settled: bool = False) -> QuerySet[Photo]:
    """The photos with an open dispute, or with `settled` those with an adjudicated tag."""
    photos = Photo.objects.filter(pool__study=study).order_by("pool__position")
    if settled:
        return photos.filter(pk__in=Adjudication.objects.values("photo"))
    return photos.filter(pool__disputed__gt=0)


def disputes_of(photos: Sequence[Photo]) -> dict[str, list[Dispute]]:
    """By photo id: the tags that are disputed or adjudicated."""
    return {
        key: [
            Dispute.of(votes, tag) for tag in sorted([*votes.open_disputes(), *votes.adjudications])
        ]
        for key, votes in counted_votes(photos)
    }


def adjudicate(
    *, member: Member, photo: Photo, tag: str, grade: Grade | None, seen: str | None = None
) -> None:
    """Set the grade that wins over all votes on a pooled tag, or withdraw it with None."""
    with grading(member.study_id) as study:
        work = workload.load(study, [photo.pk]).get(photo.pk)
        if work is None or not work.was_pooled(tag):
            raise InputError(f"{quoted(tag)} is not in the pool of photo {quoted(photo.key)}.")
        present = Adjudication.objects.filter(photo=photo, tag=tag)
        if present.values_list("grade", flat=True).first() == grade:
            return
        require_seen(seen, Dispute.of(work, tag).fingerprint, f"The grades for {quoted(tag)}")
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
