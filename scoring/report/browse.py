"""A study photo by photo: each system's ranked tags with their grades, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, overload

import numpy as np

from scoring.core.grades import Outcome
from scoring.core.selection import Selection
from scoring.core.taglists import Flags, Floats, Ints
from scoring.core.tags import normalizer
from scoring.core.tally import OUTCOME_NAMES
from scoring.errors import InputError, quoted, some
from scoring.report.study import human_measures

#: How far a photo is judged, for filtering.
STATES = {
    "judged": "Fully judged",
    "partly": "Partly judged",
    "unjudged": "Not judged at all",
    "disputed": "With a disputed tag",
    "empty": "With no tag proposed",
}


class RankedTag(NamedTuple):
    tag: str
    #: An outcome, `unjudged`, or `repeat` for a tag that stood higher in the same list.
    state: str
    own: bool


@dataclass(frozen=True, slots=True)
class PhotoRow:
    id: str
    topic: str
    tags: list[str]
    gold_tags: list[str]
    judged: bool
    #: Has a simulated vote that counts.
    simulated: bool
    #: By system. None while the photo is left out of the means, since unjudged is not zero.
    scores: dict[str, float | None]
    difference: float | None
    ranked: dict[str, list[RankedTag]]


@dataclass(frozen=True, eq=False)
class PhotoRows(Sequence[PhotoRow]):
    """A row is made when it is read, so a page costs only its own."""

    selection: Selection
    order: Ints
    # The rest runs over all of the study's photos.
    scored: Flags
    scores: dict[str, Floats]
    leads: "Floats | None"
    simulated: Flags

    def __len__(self) -> int:
        return len(self.order)

    @overload
    def __getitem__(self, place: int) -> PhotoRow: ...
    @overload
    def __getitem__(self, place: slice) -> list[PhotoRow]: ...
    def __getitem__(self, place: int | slice) -> PhotoRow | list[PhotoRow]:
        if isinstance(place, slice):
            return list(map(self._row, self.order[place].tolist()))
        return self._row(int(self.order[place]))

    def _row(self, photo: int) -> PhotoRow:
        photos, runs = self.selection.data.photos, self.selection.runs

        def shown(values: "Floats | None") -> float | None:
            return float(values[photo]) if values is not None and self.scored[photo] else None

        return PhotoRow(
            id=photos.ids[photo],
            topic=photos.topics.name(photo),
            tags=photos.own[photo],
            gold_tags=photos.gold[photo],
            judged=bool(self.selection.judged[photo]),
            simulated=bool(self.simulated[photo]),
            scores={system: shown(values) for system, values in self.scores.items()},
            difference=shown(self.leads),
            ranked={run.system: self._tags(run.rankings.of(photo)) for run in runs},
        )

    def _tags(self, ranking: Ints) -> list[RankedTag]:
        data, tags = self.selection.data, []
        texts = data.pairs.texts(ranking)
        for rank, (tag, pair) in enumerate(zip(texts, ranking, strict=True)):
            state = "repeat" if tag in texts[:rank] else OUTCOME_NAMES[data.tally.outcomes[pair]]
            tags.append(RankedTag(tag, state, bool(data.own[pair])))
        return tags


def browse(
    selection: Selection,
    *,
    measure: str = "MRR",
    unjudged: str = "skip",
    a: str | None = None,
    b: str | None = None,
    tag: str = "",
    photo_id: str = "",
    state: str = "",
) -> PhotoRows:
    """The photos with scores, then the unfinished, and last those for which no tag was proposed.

    Each kind comes by id or, with `a` and `b`, starts with those where a leads b by most. `tag`
    keeps the photos for which some system proposed it, and `photo_id` those that have it in their
    id, in any case.
    """
    for system in (a, b):
        if system and system not in selection.systems:
            raise InputError(
                f"{quoted(system)} is not among the systems: {some(selection.systems, 20)}."
            )
    data, [chosen] = selection.data, human_measures([measure])
    hits = selection.hits(np.ones_like(selection.photos))
    scores = {system: chosen.per_photo(found) for system, found in hits.items()}
    scored = selection.judged | selection.averaged(unjudged)
    leads = np.where(scored, scores[a] - scores[b], 0).round(12) if a and b else None
    keys = [~scored, selection.empty]
    if selection.sampled:
        keys.insert(0, ~data.pairs.on_photos(data.tally.judged))
    order = np.lexsort(keys if leads is None else [-leads, *keys])
    simulated = np.zeros_like(scored)
    simulated[data.grades.photos[data.tally.counted_votes & data.grades.simulated]] = True
    wanted = _matching(selection, tag, photo_id) & _in_state(selection, state)
    return PhotoRows(selection, order[wanted[order]], scored, scores, leads, simulated)


def _matching(selection: Selection, tag: str, photo_id: str) -> Flags:
    data, wanted = selection.data, selection.photos
    if tag:
        [code] = data.pairs.codes([normalizer(data.normalize)(tag)])
        wanted = data.pairs.on_photos(selection.proposed & (data.pairs.tags == code))
    if part := photo_id.casefold():
        wanted = wanted & np.array([part in each.casefold() for each in data.photos.ids])
    return wanted


def _in_state(selection: Selection, state: str) -> Flags:
    if not state:
        return selection.photos
    if state not in STATES:
        raise InputError(f"{quoted(state)} is not a state. Use one of {', '.join(STATES)}.")
    pairs, tally = selection.data.pairs, selection.data.tally
    begun = pairs.on_photos(selection.proposed & tally.judged)
    return {
        "judged": selection.judged & ~selection.empty,
        "partly": begun & ~selection.judged,
        "unjudged": ~begun & ~selection.judged,
        "disputed": pairs.on_photos(selection.proposed & tally.resolved_as(Outcome.DISPUTED)),
        "empty": selection.empty,
    }[state]
