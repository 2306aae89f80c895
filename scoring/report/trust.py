"""Whether the scores can be trusted: how much is judged, by whom, and how far other rules would
move them.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from scoring.core.grades import Grade, Outcome
from scoring.core.measures import Measure, find_hits
from scoring.core.selection import JudgedPhoto, Selection
from scoring.report.judged import scores_against
from scoring.report.scores import Ranges, Scores, means, per_photo

UNJUDGED = "unjudged"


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


def _grade_counts(outcomes: Iterable[Outcome | None]) -> dict[str, int]:
    counts = Counter(outcomes)
    return {outcome.value: counts[outcome] for outcome in Outcome} | {UNJUDGED: counts[None]}


def pool_grades(selection: Selection) -> dict[str, int]:
    return _grade_counts(
        photo.outcomes.get(tag) for photo in selection.photos for tag in photo.tags
    )


def coverage(selection: Selection) -> dict[str, Coverage]:
    found = {}
    for index, system in enumerate(selection.systems):
        outcomes: list[Outcome | None] = []
        own = 0
        for photo in selection.photos:
            tags = set(photo.rankings[index])
            outcomes += map(photo.outcomes.get, tags)
            own += len(tags.intersection(photo.photo.tags))
        total, grades = len(outcomes), _grade_counts(outcomes)
        judged = total - grades[UNJUDGED]
        found[system] = Coverage(
            total, judged / total if total else None, grades, own / total if total else None
        )
    return found


def votes_and_sources(selection: Selection) -> tuple[dict[str, int], Sources]:
    votes, rulings = [], []
    for photo in selection.photos:
        tags = photo.tags
        votes += [vote for tag in tags for vote in photo.photo.votes.get(tag, ())]
        rulings += [ruling for tag, ruling in photo.photo.adjudications.items() if tag in tags]
    counts, assessors = Counter(vote.grade for vote in votes), {vote.assessor for vote in votes}
    return {grade.value: counts[grade] for grade in Grade}, Sources(
        assessors=len(assessors),
        imported=sum(vote.imported for vote in votes),
        simulated=sum(vote.simulated for vote in votes),
        adjudicated=len(rulings),
        unblinded=sorted(assessors.intersection(selection.data.unblinded)),
        excluded=sorted(selection.data.excluded),
        simulated_photos=selection.data.simulated_photos,
    )


def bounds(selection: Selection, measures: Sequence[Measure]) -> Ranges:
    """Over all photos: every tag that votes to come can still decide is counted as not good, then
    as good.
    """
    systems, photos = selection.systems, selection.photos
    undecided = [(photo.good, photo.open_tags()) for photo in photos]
    lowest = scores_against(
        systems, photos, [good - tags if tags else good for good, tags in undecided], measures
    )
    highest = lowest
    if any(tags for _, tags in undecided):
        highest = scores_against(
            systems, photos, [good | tags for good, tags in undecided], measures
        )
    return {
        system: {name: (low or 0.0, highest[system][name] or 0.0) for name, low in row.items()}
        for system, row in lowest.items()
    }


def unasked_tags(photo: JudgedPhoto) -> set[str]:
    """The tags that economy judging has skipped on a photo that it has finished."""
    return photo.tags - photo.outcomes.keys() if photo.judged else set()


def sensitivity(
    selection: Selection, photos: Sequence[JudgedPhoto], measures: Sequence[Measure]
) -> dict[str, Variant]:
    def variant(
        good: Callable[[JudgedPhoto], set[str]], subset: Sequence[JudgedPhoto] = photos
    ) -> Variant:
        scores = scores_against(
            selection.systems, subset, [good(photo) for photo in subset], measures
        )
        if not selection.data.economy:
            return Variant(scores)
        generous = [good(photo) | unasked_tags(photo) for photo in subset]
        return Variant(scores, scores_against(selection.systems, subset, generous, measures))

    return {
        "very_good_only": variant(lambda photo: photo.resolved_as(Outcome.VERY_GOOD)),
        "dont_know_left_out": variant(
            lambda photo: photo.good, [_without_dont_knows(photo) for photo in photos]
        ),
        "disputed_as_good": variant(lambda photo: photo.good | photo.resolved_as(Outcome.DISPUTED)),
    }


def _without_dont_knows(photo: JudgedPhoto) -> JudgedPhoto:
    """Lower tags move up into the places of those that nobody could grade."""
    if not (unknown := photo.resolved_as(Outcome.DONT_KNOW)):
        return photo
    rankings: list[Sequence[str]] = [
        [tag for tag in ranking if tag not in unknown] for ranking in photo.rankings
    ]
    return JudgedPhoto(
        photo.photo, rankings, photo.outcomes, photo.good, photo.judged, photo.complete
    )


def reusability(
    selection: Selection, photos: Sequence[JudgedPhoto], measures: Sequence[Measure]
) -> Scores:
    """Each system's scores from the tags that the other pooled systems would have had judged
    without it.
    """
    hits = {}
    for index, system in enumerate(selection.systems):
        others = [
            run.rankings for run in selection.data.runs if run.pooled and run.system != system
        ]
        gold = []
        for photo in photos:
            rankings = [run.get(photo.photo.id, ()) for run in others]
            asked = photo.photo.asked_tags(rankings, economy=selection.data.economy)
            gold.append(photo.good & asked)
        hits[system] = find_hits([photo.rankings[index] for photo in photos], gold)
    return means(per_photo(hits, measures))
