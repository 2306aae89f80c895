"""Removing photos from a study."""

from django.db.models import Q, QuerySet

from judging.db.bulk import batches
from judging.db.seen import require_seen
from judging.db.transactions import writing
from judging.jobs.summary import Summary
from judging.models import Assignment, GradeChange, Photo, Study
from judging.photos.stored_images import delete_unused_images
from judging.queue import workload
from judging.queue.overlap import spread_overlap
from scoring.errors import counted


def remove_photos(*, study: Study, photos: QuerySet[Photo], seen: str | None = None) -> Summary:
    """Remove those of `photos` that nobody has graded or holds, with their rankings.

    `seen` is the study's revision, from a page that chose them by a rule and not one by one.
    """
    with writing(study) as current:
        require_seen(seen, str(current.revision), "The study")
        photos = photos.filter(study=study)
        held = current.assignments.filter(state=Assignment.State.HELD).values("photo")
        in_use = Q(pk__in=GradeChange.objects.values("photo")) | Q(pk__in=held)
        kept = photos.filter(in_use).count()
        doomed = dict(photos.exclude(in_use).values_list("pk", "image"))
        for batch in batches(doomed, 900):
            Photo.objects.filter(pk__in=batch).only("pk").delete()
        for run in current.runs.all():
            current.runs.filter(pk=run.pk).update(photo_count=run.rankings.count())
        spread_overlap(current)
        current.revision += 1
        current.save()
    delete_unused_images(study, [name for name in doomed.values() if name])
    workload.settle(study)
    summary = Summary(f"{counted(len(doomed), 'photo')} removed.", data={"removed": len(doomed)})
    if kept:
        summary.warnings.append(
            f"{counted(kept, 'photo')} stayed, having grades or being judged right now."
        )
    return summary
