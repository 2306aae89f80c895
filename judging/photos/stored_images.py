"""Display copies in storage, and what a new image means for the queue."""

from collections.abc import Sequence

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from judging.db.bulk import batches
from judging.db.transactions import writing
from judging.models import Assignment, Photo, Study
from judging.photos.images import DisplayImage
from judging.queue import workload


def images_changed(photo_ids: Sequence[int]) -> None:
    """Offer the photos again to those who could not load them.

    Needs `writing`, and `settle` afterwards.
    """
    for batch in batches(photo_ids, 900):
        Assignment.objects.filter(photo__in=batch, state=Assignment.State.BROKEN).update(
            state=Assignment.State.LAPSED
        )
    workload.mark_photos_stale(photo_ids)


def dismiss_broken_reports(*, study: Study, photos: QuerySet[Photo]) -> None:
    with writing(study):
        images_changed(list(photos.filter(study=study).values_list("pk", flat=True)))
    workload.settle(study)


def store_image(study: Study, digest: str, copy: DisplayImage) -> str:
    """Put a display copy in storage, and return its name.

    The name tells nothing of the original's.
    """
    name = f"images/{study.pk}/{digest[:32]}.{copy.extension.lstrip('.')}"
    return default_storage.save(name, ContentFile(copy.data))


def delete_unused_images(study: Study, names: Sequence[str]) -> None:
    if names:
        for name in set(names) - set(study.photos.values_list("image", flat=True)):
            default_storage.delete(name)
