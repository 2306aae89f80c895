"""Which photos get several assessors."""

from django.db.models import F

from judging.models import Study
from judging.queue import workload

_PRIME = 1_000_003


def spread_overlap(study: Study) -> None:
    """Give the study's overlap to its share of the pooled photos, and 1 to the rest.

    Needs `writing`.
    """
    pools = study.pools.all()
    # A second random order, so that the photos judged twice are not all among the first to be
    # judged.
    drawn = pools.order_by(F("position") % _PRIME, "position").values("pk")
    chosen = drawn[: -(-pools.count() * study.overlap_share // 100)]
    groups = [(pools, study.overlap)]
    if study.overlap > 1 and study.overlap_share < 100:
        groups = [(pools.filter(pk__in=chosen), study.overlap), (pools.exclude(pk__in=chosen), 1)]
    for group, overlap in groups:
        workload.mark_stale(group.exclude(overlap=overlap), overlap=overlap)


def position_with_overlap(position: int, *, several: bool) -> int:
    """A position next to this one, at which `spread_overlap` takes the photo first, or last."""
    place, rest = divmod(position, _PRIME)
    return place * _PRIME + rest // 2 + (0 if several else _PRIME // 2)
