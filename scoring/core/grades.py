"""The four-point scale, and how several people's grades for one tag become one."""

from collections.abc import Iterable
from enum import StrEnum


class Grade(StrEnum):
    VERY_GOOD = "very_good"
    GOOD = "good"
    NOT_GOOD = "not_good"
    DONT_KNOW = "dont_know"

    @property
    def label(self) -> str:
        return "don’t know" if self is Grade.DONT_KNOW else self.value.replace("_", " ")


class Outcome(StrEnum):
    """A tag's resolved grade. An unjudged tag has no outcome."""

    VERY_GOOD = "very_good"
    GOOD = "good"
    NOT_GOOD = "not_good"
    DONT_KNOW = "dont_know"
    DISPUTED = "disputed"


#: The grades, and the outcomes, that binarize to good.
GOOD: frozenset[str] = frozenset({Grade.VERY_GOOD, Grade.GOOD})


def resolve(votes: Iterable[str], adjudicated: str | None = None) -> Outcome | None:
    """The adjudicator's grade; else the majority of the binarized votes, don't-knows left out; None
    without either.
    """
    if adjudicated:
        return Outcome(adjudicated)
    grades = list(votes)
    if not grades:
        return None
    very_good = grades.count(Grade.VERY_GOOD)
    good, not_good = very_good + grades.count(Grade.GOOD), grades.count(Grade.NOT_GOOD)
    if good > not_good:
        return Outcome.VERY_GOOD if 2 * very_good > good else Outcome.GOOD
    if good < not_good:
        return Outcome.NOT_GOOD
    return Outcome.DISPUTED if good else Outcome.DONT_KNOW
