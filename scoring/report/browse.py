"""A study photo by photo: each system's ranked tags with their grades, side by side."""

from dataclasses import dataclass
from typing import NamedTuple

from scoring.core.selection import JudgedPhoto, Selection
from scoring.errors import InputError, quoted, some
from scoring.report.judged import hits_against
from scoring.report.scores import per_photo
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
        photo = self.judged
        return {
            system: [
                RankedTag(
                    tag,
                    "repeat" if tag in ranking[:rank] else photo.outcomes.get(tag, "unjudged"),
                    tag in photo.photo.tags,
                )
                for rank, tag in enumerate(ranking)
            ]
            for system, ranking in zip(self.scores, photo.rankings, strict=True)
        }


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
    values = per_photo(
        hits_against(selection.systems, photos, [photo.good for photo in photos]), [chosen]
    )
    columns = {system: row[chosen.name].tolist() for system, row in values.items()}
    rows = [
        PhotoRow(
            photo,
            {system: column[index] if photo.judged else None for system, column in columns.items()},
            round(columns[a][index] - columns[b][index], 12) if a and b and photo.judged else None,
        )
        for index, photo in enumerate(photos)
    ]
    return sorted(rows, key=lambda row: (not row.judged.judged, -(row.difference or 0)))
