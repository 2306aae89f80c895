"""The one report object behind every output format."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from scoring.report.options import ComparisonOptions
from scoring.report.scores import Curves, Ranges, Scores
from scoring.stats.statistics import ALPHA, TOLERANCE, Interval

if TYPE_CHECKING:
    # Not needed to score files, where start-up is a good part of the time.
    from scoring.report.details import StudyDetails


@dataclass(frozen=True, slots=True)
class Comparison:
    """System `a` against `b` on one measure. Differences are a minus b, and wins are a's."""

    a: str
    b: str
    measure: str
    difference: float
    p: float
    p_adjusted: float
    interval: Interval | None
    wins: int
    ties: int
    losses: int
    photos_needed: int | None

    @property
    def significant(self) -> bool:
        return self.p_adjusted < ALPHA


@dataclass(slots=True)
class Report:
    #: The number of photos that the means are taken over.
    photos: int
    measures: list[str]
    systems: Scores
    intervals: Ranges
    comparisons: list[Comparison]
    options: ComparisonOptions
    warnings: list[str]
    #: precision@k, for each P@k that differs from it.
    precision: Scores = field(default_factory=dict)
    curves: Curves = field(default_factory=dict)
    #: None where rankings are not cut.
    depth: int | None = None
    provisional: bool = False
    #: The lowest and highest possible scores over all photos; empty without a study.
    bounds: Ranges = field(default_factory=dict)
    methods: str = ""
    study: "StudyDetails | None" = None

    @property
    def shows_bounds(self) -> bool:
        ranges = [bound for row in self.bounds.values() for bound in row.values() if bound]
        return self.provisional or any(high - low > TOLERANCE for low, high in ranges)

    @property
    def highest_curves(self) -> Curves:
        """The most that the curves could be, which differs only under economy judging."""
        return (self.study and self.study.curves_highest) or self.curves

    def best(self, measure: str) -> list[str]:
        """The systems with the highest mean; nobody where there is no other system to beat."""
        means = {system: row[measure] for system, row in self.systems.items()}
        known = {system: mean for system, mean in means.items() if mean is not None}
        if len(known) < 2:
            return []
        top = max(known.values())
        return [system for system, mean in known.items() if top - mean <= TOLERANCE]

    def beaten_by(self, system: str, measure: str) -> list[str]:
        """The systems that `system` is significantly better than."""
        wins = {
            (pair.a, pair.b) if pair.difference > 0 else (pair.b, pair.a)
            for pair in self.comparisons
            if pair.measure == measure and pair.significant
        }
        return [name for name in self.systems if (system, name) in wins]
