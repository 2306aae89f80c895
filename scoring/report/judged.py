"""Judged photos on their way into the exact-match core."""

from collections.abc import Collection, Sequence

from scoring.core.measures import Hits, Measure, find_hits
from scoring.core.selection import JudgedPhoto
from scoring.report.scores import Scores, means, per_photo


def hits_against(
    systems: Sequence[str], photos: Sequence[JudgedPhoto], gold: Sequence[Collection[str]]
) -> dict[str, Hits]:
    return {
        system: find_hits([photo.rankings[index] for photo in photos], gold)
        for index, system in enumerate(systems)
    }


def scores_against(
    systems: Sequence[str],
    photos: Sequence[JudgedPhoto],
    gold: Sequence[Collection[str]],
    measures: Sequence[Measure],
) -> Scores:
    return means(per_photo(hits_against(systems, photos, gold), measures))
