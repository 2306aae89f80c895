"""What exact match misses: HARRISON's measures beside the human scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.core.grades import Outcome
from scoring.core.measures import HARRISON, Measure, parse_measure
from scoring.core.selection import Selection, size
from scoring.core.taglists import Flags, TagLists
from scoring.report.labels import label_hits, present_labels
from scoring.report.scores import Scores, means, per_photo
from scoring.stats.statistics import kendall_tau

EXAMPLES = 10


@dataclass(frozen=True, slots=True)
class Missed:
    """Of the tags judged good, those that exact match calls wrong."""

    good: int
    missed: int
    share: float | None


@dataclass(frozen=True, slots=True)
class Example:
    photo_id: str
    tag: str
    grade: Outcome
    gold: list[str]


@dataclass(frozen=True, slots=True)
class ExactMatch:
    #: `gold_tags`, or `tags` where no photo of the study has gold tags.
    against: str
    #: All photos that have such tags, judged or not.
    photos: int
    systems: Scores
    #: Those of them that the human scores average over, with both kinds of measure.
    judged_photos: int
    judged_systems: Scores
    missed: Missed
    missed_by_system: dict[str, Missed]
    examples: list[Example]
    #: By exact-match measure, then by human measure.
    kendall_tau: dict[str, dict[str, float | None]]
    #: The systems that are scored against a photo's own tags and never repeat one.
    zero_by_design: list[str]


def exact_match(
    selection: Selection, averaged: Flags, measures: Sequence[Measure]
) -> ExactMatch | None:
    """None where no photo has tags to match."""
    data = selection.data
    has_gold = bool(data.photos.gold.lengths.any())
    lists, gold = (data.photos.gold, data.gold) if has_gold else (data.photos.own, data.own)
    photos = selection.photos & (lists.lengths > 0)
    if not photos.any():
        return None
    judged, harrison = photos & averaged, [parse_measure(name) for name in HARRISON]
    good = selection.proposed & data.tally.good & data.pairs.within(photos)
    tags = {run.system: selection.tags_of(run) for run in selection.runs}

    def matched(subset: Flags) -> Scores:
        hits = {
            run.system: run.rankings.hits(subset, gold, lists.lengths) for run in selection.runs
        }
        return means(per_photo(hits, harrison))

    def missed(among: Flags) -> Missed:
        total, wrong = size(among), size(among & ~gold)
        return Missed(total, wrong, wrong / total if total else None)

    def taus(name: str) -> dict[str, float | None]:
        return {m.name: kendall_tau(_column(exact, name), _column(human, m.name)) for m in measures}

    overall = matched(photos)
    exact = overall if size(judged) == size(photos) else matched(judged)
    graded = label_hits(selection, judged, present_labels(selection), measures)
    human = means(per_photo(graded, measures))
    return ExactMatch(
        against="gold_tags" if has_gold else "tags",
        photos=size(photos),
        systems=overall,
        judged_photos=size(judged),
        judged_systems={system: human[system] | exact[system] for system in tags},
        missed=missed(good),
        missed_by_system={system: missed(good & each) for system, each in tags.items()},
        examples=_examples(selection, good & ~gold, lists),
        kendall_tau={name: taus(name) for name in HARRISON},
        zero_by_design=[
            system for system, each in tags.items() if not has_gold and not (each & gold).any()
        ],
    )


def _column(scores: Scores, measure: str) -> list[float]:
    return [row[measure] or 0.0 for row in scores.values()]


def _examples(selection: Selection, missed: Flags, gold: TagLists) -> list[Example]:
    """Very good before good, high ranks before low, and no photo or tag twice."""
    data, pairs = selection.data, selection.data.pairs
    very_good = data.tally.resolved_as(Outcome.VERY_GOOD)
    rankings = [(run.rankings, missed[run.rankings.pairs]) for run in selection.runs]
    found = np.concatenate([each.pairs[entries] for each, entries in rankings])
    ranks = np.concatenate([each.ranks[entries] for each, entries in rankings])
    candidates = found[np.lexsort([found, ranks, ~very_good[found]])]
    examples: list[Example] = []
    while len(candidates) and len(examples) < EXAMPLES:
        photos, tags = pairs.photos(candidates), pairs.tags[candidates]
        photo, tag = int(photos[0]), int(tags[0])
        grade = Outcome.VERY_GOOD if very_good[candidates[0]] else Outcome.GOOD
        photo_id = data.photos.ids[photo]
        examples.append(Example(photo_id, pairs.vocabulary[tag], grade, sorted(gold[photo])))
        candidates = candidates[(photos != photo) & (tags != tag)]
    return examples
