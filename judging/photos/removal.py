"""Removing photos from a study."""

from django.db.models import Exists, OuterRef, QuerySet

from judging.db.changes import later, refresh_whole, revising, step, steps
from judging.db.seen import require_seen
from judging.jobs.summary import Summary
from judging.models import Assignment, GradeChange, Photo, Ranking, Study
from judging.photos.stored_images import delete_unused_images
from judging.queue import workload
from judging.queue.overlap import spread_overlap
from judging.queue.sample import advance, is_fixed, start_later
from judging.studies.deletion import delete_photos
from scoring.errors import InputError, counted


def remove_photos(*, study: Study, photos: QuerySet[Photo], seen: str | None = None) -> Summary:
    """Remove those of `photos` that nobody has graded or holds, with their rankings.

    `seen` is the study's revision, from a page that chose them by a rule and not one by one.
    """
    refresh_whole(study)
    require_seen(seen, str(study.revision), "The study")
    if is_fixed(study) and photos.filter(study=study, pool__isnull=False).exists():
        raise InputError(
            "Pooled photos cannot be removed once judging of the budget’s sample has begun, since "
            "the sample would no longer stand for the rest. Give a photo its image, or import "
            "grades for it. Until then, the intervals allow any score on it."
        )
    starts_anew = bool(study.drawing) and not is_fixed(study)
    chosen = dict(photos.filter(study=study).values_list("pk", "image"))
    with revising(study, steps(_remove_unused, chosen, workload.BATCH)) as current:
        later(current, [step(_count_rankings, run.pk) for run in current.runs.all()])
        later(current, [step(start_later if starts_anew else spread_overlap)])
    advance(study)
    doomed = chosen.keys() - set(study.photos.values_list("pk", flat=True))
    kept = len(chosen) - len(doomed)
    delete_unused_images(study, [chosen[pk] for pk in doomed if chosen[pk]])
    summary = Summary(f"{counted(len(doomed), 'photo')} removed.", data={"removed": len(doomed)})
    if kept:
        summary.warnings.append(
            f"{counted(kept, 'photo')} stayed, having grades or being judged right now."
        )
    return summary


def _remove_unused(study: Study, photo_ids: list[int]) -> None:
    graded = GradeChange.objects.filter(photo=OuterRef("pk"))
    held = Assignment.objects.filter(photo=OuterRef("pk"), state=Assignment.State.HELD)
    unused = Photo.objects.filter(~Exists(graded), ~Exists(held), pk__in=photo_ids)
    if doomed := list(unused.values_list("pk", flat=True)):
        delete_photos(study, doomed)


def _count_rankings(study: Study, run_id: int) -> None:
    study.runs.filter(pk=run_id).update(photo_count=Ranking.objects.filter(run=run_id).count())
