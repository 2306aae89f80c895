"""Known answers: the tags that an admin settles, for practice or as checks."""

from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import QuerySet

from judging.db.seen import fingerprint, require_seen
from judging.db.transactions import grading
from judging.models import Adjudication, Member, Photo, Place, Practice, Study
from judging.models.studies import HAS_NO_IMAGE
from judging.quality.adjudication import adjudicate
from judging.queue.places import keep_place
from scoring.core.grades import Grade
from scoring.errors import InputError

MOST_PRACTICE_PHOTOS = 10
LONGEST_REASON = 500


class Known(NamedTuple):
    grade: Grade
    reason: str = ""


def practice_photos(study: Study) -> QuerySet[Photo]:
    """In the order shown. They need an image, and a tag that is still settled."""
    photos = study.photos.filter(practice__isnull=False).exclude(HAS_NO_IMAGE)
    return photos.filter(pk__in=Adjudication.objects.values("photo")).order_by("pool__position")


def is_for_practice(photo: Photo) -> bool:
    return Practice.objects.filter(photo=photo).exists()


def known_answers(photo: Photo) -> dict[str, Known]:
    """By tag, in the order of their text."""
    reasons = Practice.objects.filter(photo=photo).values_list("reasons", flat=True).first() or {}
    settled = sorted(Adjudication.objects.filter(photo=photo).values_list("tag", "grade"))
    return {tag: Known(Grade(grade), reasons.get(tag, "")) for tag, grade in settled}


def tags_to_settle(photo: Photo) -> list[str]:
    return sorted({*photo.pool.tags, *known_answers(photo)})


def answers_fingerprint(photo: Photo) -> str:
    """The `seen` of a page that offers to change them."""
    return fingerprint(tags_to_settle(photo), known_answers(photo), is_for_practice(photo))


def set_known_answers(
    *,
    admin: Member,
    photo: Photo,
    answers: Mapping[str, Known],
    for_practice: bool,
    seen: str | None = None,
) -> None:
    """Settle just these of the photo's tags. Without `for_practice`, they serve as checks."""
    with grading(admin.study_id) as study:
        photo = study.photos.get(pk=photo.pk)
        require_seen(seen, answers_fingerprint(photo), "This photo’s pool, or an answer,")
        others = practice_photos(study).exclude(pk=photo.pk)
        if for_practice and answers and others.count() >= MOST_PRACTICE_PHOTOS:
            raise InputError(
                f"The study has {MOST_PRACTICE_PHOTOS} practice photos, which is the most. "
                "Use this one, or another, for checks."
            )
        for tag in {*answers, *known_answers(photo)}:
            grade = answers[tag].grade if tag in answers else None
            adjudicate(member=admin, photo=photo, tag=tag, grade=grade)
        Practice.objects.filter(photo=photo).delete()
        if for_practice and answers:
            reasons = {tag: known.reason for tag, known in answers.items() if known.reason}
            Practice.objects.create(photo=photo, reasons=reasons)


def next_practice(place: Place) -> Photo | None:
    """None also if the admin has withdrawn the photos that were still to come."""
    return practice_photos(place.call.study).filter(pk__in=place.practice).first()


def end_practice(*, place: Place, photo: Photo | None) -> None:
    """On one photo, or with None on all. Nothing that the worker answered is stored."""
    with grading(place.call.study_id) as study:
        place.refresh_from_db()
        keep_place(study, place)
        place.practice = [pk for pk in place.practice if photo and pk != photo.pk]
        place.save(update_fields=["practice"])
