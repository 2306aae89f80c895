"""Whether the scores can be trusted: how much is judged, by whom, and how far other rules would
move them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.core.grades import Outcome
from scoring.core.measures import Measure
from scoring.core.pairs import Rankings
from scoring.core.selection import Selection, size
from scoring.core.taglists import Flags
from scoring.core.tally import GRADES, UNJUDGED
from scoring.report.scores import Ranges, Scores, means, per_photo


@dataclass(frozen=True, slots=True)
class Coverage:
    """One system's distinct tags, summed over photos."""

    tags: int
    judged_share: float | None
    grades: dict[str, int]
    #: The share that repeats the photo's own tags.
    own_share: float | None


@dataclass(frozen=True, slots=True)
class Sources:
    """Where the votes on the compared tags come from."""

    assessors: int
    imported: int
    simulated: int
    adjudicated: int
    unblinded: list[str]
    excluded: list[str]
    simulated_photos: bool


@dataclass(frozen=True, slots=True)
class Variant:
    """The scores under another rule."""

    systems: Scores
    #: Under economy judging the rule can reach tags that nobody was asked for: the scores if those
    #: are all good.
    highest: Scores | None = None


def scores_against(
    selection: Selection, photos: Flags, good: Flags, measures: Sequence[Measure]
) -> Scores:
    return means(per_photo(selection.hits(photos, good), measures))


def coverage(selection: Selection) -> dict[str, Coverage]:
    found = {}
    for run in selection.runs:
        tags = selection.tags_of(run)
        total, grades = size(tags), selection.data.tally.outcome_counts(tags)
        judged, own = total - grades[UNJUDGED], size(tags & selection.data.own)
        found[run.system] = Coverage(
            total, judged / total if total else None, grades, own / total if total else None
        )
    return found


def _votes(selection: Selection) -> Flags:
    return selection.data.tally.counted_votes & selection.data.grades.on(selection.proposed)


def vote_counts(selection: Selection) -> dict[str, int]:
    counts = np.bincount(selection.data.grades.grades[_votes(selection)], minlength=len(GRADES))
    return {grade.value: count for grade, count in zip(GRADES, counts.tolist(), strict=True)}


def sources(selection: Selection) -> Sources:
    data, votes = selection.data, _votes(selection)
    assessors = data.assessors_of(votes)
    return Sources(
        assessors=len(assessors),
        imported=size(votes & data.grades.imported),
        simulated=size(votes & data.grades.simulated),
        adjudicated=size(data.tally.counted_rulings & data.grades.on(selection.proposed)),
        unblinded=[assessor.name for assessor in assessors if assessor.unblinded],
        excluded=data.excluded,
        simulated_photos=data.simulated_photos,
    )


def bounds(selection: Selection, measures: Sequence[Measure]) -> Ranges:
    """Over all photos: every tag that votes to come can still decide is counted as not good, then
    as good.
    """
    tally, photos = selection.data.tally, selection.photos
    undecided = selection.proposed & tally.undecided
    lowest = highest = scores_against(selection, photos, tally.good & ~undecided, measures)
    if undecided.any():
        highest = scores_against(selection, photos, tally.good | undecided, measures)
    return {
        system: {name: (low or 0.0, highest[system][name] or 0.0) for name, low in row.items()}
        for system, row in lowest.items()
    }


def sensitivity(
    selection: Selection, photos: Flags, measures: Sequence[Measure]
) -> dict[str, Variant]:
    data, tally = selection.data, selection.data.tally

    def variant(good: Flags, rankings: Mapping[str, Rankings]) -> Variant:
        def scores(good: Flags) -> Scores:
            sizes = data.pairs.by_photo(good)
            hits = {system: each.hits(photos, good, sizes) for system, each in rankings.items()}
            return means(per_photo(hits, measures))

        return Variant(scores(good), scores(good | selection.skipped()) if data.economy else None)

    ranked = {run.system: run.rankings for run in selection.runs}
    unknown = tally.resolved_as(Outcome.DONT_KNOW)
    return {
        "very_good_only": variant(tally.resolved_as(Outcome.VERY_GOOD), ranked),
        "dont_know_left_out": variant(
            tally.good, {system: each.without(unknown) for system, each in ranked.items()}
        ),
        "disputed_as_good": variant(tally.good | tally.resolved_as(Outcome.DISPUTED), ranked),
    }


def reusability(selection: Selection, photos: Flags, measures: Sequence[Measure]) -> Scores:
    """Each system's scores from the tags that the other pooled systems would have had judged
    without it.
    """
    data, hits = selection.data, {}
    for run in selection.runs:
        others = [other.rankings for other in data.runs if other.pooled and other is not run]
        good = data.tally.good & data.asked(others)
        hits[run.system] = run.rankings.hits(photos, good, data.pairs.by_photo(good))
    return means(per_photo(hits, measures))
