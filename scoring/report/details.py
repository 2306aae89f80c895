"""What a report holds only when it comes from a study."""

from dataclasses import dataclass

from scoring.report import trust
from scoring.report.breakdown import Group, WrongTag
from scoring.report.exact_match import ExactMatch
from scoring.report.scores import Curves, Scores
from scoring.stats.agreement import Agreement


@dataclass(frozen=True, slots=True)
class StudyDetails:
    """Counts cover the compared systems' tags on the split's photos."""

    study: str
    split: str | None
    unjudged: str
    economy: bool
    total_photos: int
    judged_photos: int
    #: Distinct tags by resolved grade, and single votes by grade.
    grades: dict[str, int]
    votes: dict[str, int]
    coverage: dict[str, trust.Coverage]
    sources: trust.Sources
    agreement: Agreement
    by_class: list[Group]
    by_topic: list[Group]
    #: Under economy judging: the curves if every tag that nobody was asked for is good.
    curves_highest: Curves
    wrong_tags: dict[str, list[WrongTag]]
    exact_match: ExactMatch | None
    sensitivity: dict[str, trust.Variant]
    reusability: Scores
