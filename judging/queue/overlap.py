"""Which photos get several assessors."""

from judging.db.bulk import select
from judging.db.changes import later, steps
from judging.models import PhotoPool, Study
from judging.queue import workload

_PRIME = 1_000_003


def spread_overlap(study: Study) -> None:
    """Give the study's overlap to its share of the pooled photos, and 1 to the rest.

    Needs `changing`.
    """
    query = "SELECT position, photo_id, overlap, draw IS NULL FROM judging_photopool"
    pools = sorted(select(f"{query} WHERE study_id = %s", [study.pk]))
    # A second random order, so that the photos judged twice are not all among the first to be
    # judged.
    drawn = sorted(pools, key=lambda pool: pool[0] % _PRIME)
    chosen = {pk for _, pk, *_ in drawn[: -(-len(pools) * study.overlap_share // 100)]}
    changes = [
        (pk, wanted)
        for _, pk, overlap, is_undrawn in pools
        # A budget has paid for a drawn photo's votes.
        if is_undrawn or not study.budget
        if (wanted := study.overlap if pk in chosen else 1) != overlap
    ]
    later(study, steps(_set_overlaps, changes, workload.photos_per_step(study)))


def _set_overlaps(study: Study, changes: list[tuple[int, int]]) -> None:
    for overlap in {overlap for _, overlap in changes}:
        photo_ids = [pk for pk, wanted in changes if wanted == overlap]
        PhotoPool.objects.filter(pk__in=photo_ids).update(overlap=overlap)
    workload.refresh(study, [pk for pk, _ in changes])


def position_with_overlap(position: int, *, several: bool) -> int:
    """A position next to this one, at which `spread_overlap` takes the photo first, or last."""
    place, rest = divmod(position, _PRIME)
    return place * _PRIME + rest // 2 + (0 if several else _PRIME // 2)
