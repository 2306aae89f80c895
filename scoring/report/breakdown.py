"""Where and why systems differ: scores by tag class and topic, and the tags most often wrong."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scoring.core.grades import Outcome
from scoring.core.selection import JudgedPhoto, Selection
from scoring.core.study import StudyPhoto
from scoring.core.tags import tag_class
from scoring.report.scores import PerPhoto, Scores, summarize
from scoring.stats.statistics import mean

WRONG_TAGS = 10


@dataclass(frozen=True, slots=True)
class Group:
    #: Empty for the photos that have no class, or no topic.
    name: str
    #: The photos behind the means, and all of the group's.
    photos: int
    total_photos: int
    systems: Scores


@dataclass(frozen=True, slots=True)
class WrongTag:
    tag: str
    #: On how many photos the system's tag was judged not good, and on how many it was judged at
    #: all.
    wrong: int
    judged: int


def class_of(photo: StudyPhoto) -> str:
    return tag_class(len(set(photo.tags or photo.gold_tags))) or ""


def groups(
    selection: Selection,
    averaged: Sequence[JudgedPhoto],
    values: PerPhoto,
    key: Callable[[StudyPhoto], str],
) -> list[Group]:
    """The means within each value of `key`; nothing where no photo has one."""
    totals = Counter(key(photo.photo) for photo in selection.photos)
    rows = defaultdict(list)
    for row, photo in enumerate(averaged):
        rows[key(photo.photo)].append(row)

    def within(name: str) -> Scores:
        return summarize(values, lambda scores: mean(scores[rows[name]]))

    names = sorted(totals, key=lambda name: (not name, name)) if any(totals) else []
    return [Group(name, len(rows[name]), totals[name], within(name)) for name in names]


def wrong_tags(selection: Selection) -> dict[str, list[WrongTag]]:
    found, not_good = {}, Outcome.NOT_GOOD
    for index, system in enumerate(selection.systems):
        judged = Counter(
            tag
            for photo in selection.photos
            for tag in photo.outcomes.keys() & photo.rankings[index]
        )
        wrong = Counter(
            tag
            for photo in selection.photos
            for tag in set(photo.rankings[index])
            if photo.outcomes.get(tag) is not_good
        )
        worst = sorted((-times, judged[tag], tag) for tag, times in wrong.items())[:WRONG_TAGS]
        found[system] = [WrongTag(tag, wrong[tag], judged[tag]) for _, _, tag in worst]
    return found
