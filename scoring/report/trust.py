"""Whether the scores can be trusted: how much is judged, by whom, and how far other rules would
move them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.core.grades import Outcome
from scoring.core.hits import Hits
from scoring.core.measures import Measure
from scoring.core.pairs import Rankings
from scoring.core.selection import Selection, size
from scoring.core.taglists import Flags, Ints
from scoring.core.tally import GRADES, UNJUDGED
from scoring.report.labels import NO_LABEL, VERY_GOOD, label_hits, present_labels, relabelled
from scoring.report.scores import Scores, means, per_photo, photo_bounds
from scoring.stats.statistics import mean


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
    #: Under economy judging the rule can reach tags that nobody was asked for: the most that
    #: those could make of the scores.
    highest: Scores | None = None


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


def sensitivity(
    selection: Selection, photos: Flags, measures: Sequence[Measure]
) -> dict[str, Variant]:
    tally, labels = selection.data.tally, present_labels(selection)

    def variant(labels: Ints, rankings: Mapping[str, Rankings] | None = None) -> Variant:
        hits = label_hits(selection, photos, labels, measures, rankings)
        scores = means(per_photo(hits, measures))
        if not selection.data.economy:
            return Variant(scores)
        generous = relabelled(labels, selection.skipped(), VERY_GOOD)
        best = label_hits(selection, photos, generous, measures, rankings)
        highest = {
            system: {name: mean(high) for name, (_, high) in row.items()}
            for system, row in photo_bounds(hits, best, measures).items()
        }
        return Variant(scores, highest)

    unknown = tally.resolved_as(Outcome.DONT_KNOW)
    return {
        "very_good_only": variant(relabelled(labels, tally.resolved_as(Outcome.GOOD), 0)),
        "dont_know_left_out": variant(
            relabelled(labels, unknown, NO_LABEL),
            {run.system: run.rankings.without(unknown) for run in selection.runs},
        ),
        "disputed_as_good": variant(relabelled(labels, tally.resolved_as(Outcome.DISPUTED), 1)),
    }


def reusability(selection: Selection, photos: Flags, measures: Sequence[Measure]) -> Scores:
    """Each system's scores from the tags that the other pooled systems would have had judged
    without it.
    """
    data, labels = selection.data, present_labels(selection)
    hits: dict[str, Hits] = {}
    for run in selection.runs:
        others = [other.rankings for other in data.runs if other.pooled and other is not run]
        without = relabelled(labels, ~data.asked(others), NO_LABEL)
        hits |= label_hits(selection, photos, without, measures, {run.system: run.rankings})
    return means(per_photo(hits, measures))
