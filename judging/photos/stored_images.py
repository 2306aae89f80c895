"""Display copies in storage, and what a new image means for the queue."""

from collections.abc import Sequence

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from judging.db.bulk import batches
from judging.db.changes import changing, later, steps
from judging.models import Assignment, Photo, Study
from judging.queue import workload
from scoring.read.images import DisplayImage


def images_changed(study: Study, photo_ids: Sequence[int]) -> None:
    """Offer a few photos again to those who could not load them. Needs `writing`."""
    for batch in batches(photo_ids, 900):
        Assignment.objects.filter(photo__in=batch, state=Assignment.State.BROKEN).update(
            state=Assignment.State.LAPSED
        )
    workload.refresh(study, photo_ids)


def dismiss_broken_reports(*, study: Study, photos: QuerySet[Photo]) -> None:
    with changing(study) as current:
        photo_ids = photos.filter(study=study).values_list("pk", flat=True)
        later(current, steps(images_changed, photo_ids, workload.photos_per_step(current)))


def store_image(study: Study, digest: str, copy: DisplayImage) -> str:
    """Put a display copy in storage, and return its name.

    The name tells nothing of the original's.
    """
    name = f"images/{study.pk}/{digest[:32]}.{copy.extension.lstrip('.')}"
    return default_storage.save(name, ContentFile(copy.data))


def delete_unused_images(study: Study, names: Sequence[str]) -> None:
    # Steps that are still to come may name them.
    if names and not Study.objects.filter(pk=study.pk, steps_left__gt=0).exists():
        for name in set(names) - set(study.photos.values_list("image", flat=True)):
            default_storage.delete(name)
