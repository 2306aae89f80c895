"""A study photo by photo: each system's ranked tags with their grades, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scoring.core.selection import JudgedPhoto, Selection
from scoring.errors import InputError, quoted, some
from scoring.report.judged import hits_against
from scoring.report.study import human_measures


class RankedTag(NamedTuple):
    tag: str
    #: An outcome, `unjudged`, or `repeat` for a tag that stood higher in the same list.
    state: str
    own: bool


@dataclass(frozen=True, slots=True)
class PhotoRow:
    judged: JudgedPhoto
    #: By system. None until the photo is judged, since unjudged is not zero.
    scores: dict[str, float | None]
    difference: float | None

    def ranked(self) -> dict[str, list[RankedTag]]:
        return dict(zip(self.scores, map(self._tags, self.judged.rankings), strict=True))

    def _tags(self, ranking: Sequence[str]) -> list[RankedTag]:
        tags = []
        for rank, tag in enumerate(ranking):
            state = "repeat" if tag in ranking[:rank] else self.judged.outcomes.get(tag, "unjudged")
            tags.append(RankedTag(tag, state, tag in self.judged.photo.tags))
        return tags


def browse(
    selection: Selection, *, measure: str = "MRR", a: str | None = None, b: str | None = None
) -> list[PhotoRow]:
    """The judged photos, then the others: by id, or with `a` and `b`, those where a leads b by most
    first.
    """
    for system in (a, b):
        if system and system not in selection.systems:
            raise InputError(
                f"{quoted(system)} is not among the systems: {some(selection.systems, 20)}."
            )
    [chosen] = human_measures([measure])
    photos = selection.photos
    hits = hits_against(selection.systems, photos, [photo.good for photo in photos])
    columns = {system: chosen.per_photo(found).tolist() for system, found in hits.items()}
    rows = []
    for index, photo in enumerate(photos):
        scores = {system: each[index] if photo.judged else None for system, each in columns.items()}
        lead = columns[a][index] - columns[b][index] if a and b and photo.judged else None
        rows.append(PhotoRow(photo, scores, lead and round(lead, 12)))
    return sorted(rows, key=lambda row: (not row.judged.judged, -(row.difference or 0)))
