"""What exact match misses: HARRISON's measures beside the human scores."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring.core.grades import Outcome
from scoring.core.measures import HARRISON, Measure, parse_measure
from scoring.core.selection import JudgedPhoto, Selection
from scoring.report.judged import scores_against
from scoring.report.scores import Scores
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
    selection: Selection, averaged: Sequence[JudgedPhoto], measures: Sequence[Measure]
) -> ExactMatch | None:
    """None where no photo has tags to match."""
    has_gold = any(photo.gold_tags for photo in selection.data.photos)
    gold = {
        photo.photo.id: set(tags)
        for photo in selection.photos
        if (tags := photo.photo.gold_tags if has_gold else photo.photo.tags)
    }
    if not gold:
        return None
    systems, harrison = selection.systems, [parse_measure(name) for name in HARRISON]
    photos = [photo for photo in selection.photos if photo.photo.id in gold]
    judged = [photo for photo in averaged if photo.photo.id in gold]

    def matched(subset: Sequence[JudgedPhoto]) -> Scores:
        return scores_against(systems, subset, [gold[photo.photo.id] for photo in subset], harrison)

    def missed(index: int | None) -> Missed:
        good = wrong = 0
        for photo in photos:
            tags = photo.good.intersection(photo.tags if index is None else photo.rankings[index])
            good += len(tags)
            wrong += len(tags - gold[photo.photo.id])
        return Missed(good, wrong, wrong / good if good else None)

    def never_matches(index: int) -> bool:
        return all(gold[photo.photo.id].isdisjoint(photo.rankings[index]) for photo in photos)

    def taus(name: str) -> dict[str, float | None]:
        return {m.name: kendall_tau(_column(exact, name), _column(human, m.name)) for m in measures}

    overall = matched(photos)
    exact = overall if len(judged) == len(photos) else matched(judged)
    human = scores_against(systems, judged, [photo.good for photo in judged], measures)
    return ExactMatch(
        against="gold_tags" if has_gold else "tags",
        photos=len(photos),
        systems=overall,
        judged_photos=len(judged),
        judged_systems={system: human[system] | exact[system] for system in systems},
        missed=missed(None),
        missed_by_system={system: missed(index) for index, system in enumerate(systems)},
        examples=_examples(photos, gold),
        kendall_tau={name: taus(name) for name in HARRISON},
        zero_by_design=[
            system for index, system in enumerate(systems) if not has_gold and never_matches(index)
        ],
    )


def _column(scores: Scores, measure: str) -> list[float]:
    return [row[measure] or 0.0 for row in scores.values()]


def _examples(photos: Sequence[JudgedPhoto], gold: dict[str, set[str]]) -> list[Example]:
    """Very good before good, high ranks before low, and no photo or tag twice."""
    candidates = []
    for photo in photos:
        tags = gold[photo.photo.id]
        candidates += [
            (photo.outcomes[tag] is not Outcome.VERY_GOOD, rank, photo.photo.id, tag)
            for ranking in photo.rankings
            for rank, tag in enumerate(ranking)
            if tag in photo.good and tag not in tags
        ]
    examples: list[Example] = []
    for only_good, _, photo_id, tag in sorted(candidates):
        if not any(photo_id == example.photo_id or tag == example.tag for example in examples):
            grade = Outcome.GOOD if only_good else Outcome.VERY_GOOD
            examples.append(Example(photo_id, tag, grade, sorted(gold[photo_id])))
            if len(examples) == EXAMPLES:
                break
    return examples
