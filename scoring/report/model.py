"""The one report object behind every output format."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from scoring.core.measures import parse_measure
from scoring.errors import Alert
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
    #: Whether the two systems' bounds overlap, so that unjudged tags may reverse their order.
    order_open: bool = False

    @property
    def significant(self) -> bool:
        return self.p_adjusted < ALPHA and not self.order_open


@dataclass(slots=True, kw_only=True)
class Results:
    """Scores with their intervals and tests."""

    #: The number of photos that they rest on.
    photos: int
    systems: Scores
    intervals: Ranges
    comparisons: list[Comparison]
    #: The scores over all photos if the grades still to come are the worst, and the best. Empty
    #: where no tag can be unjudged.
    bounds: Ranges = field(default_factory=dict)

    def highest(self, measure: str) -> list[str]:
        """The systems with the highest score; nobody where one is alone, or one has no score."""
        means = {system: row[measure] for system, row in self.systems.items()}
        known = {system: mean for system, mean in means.items() if mean is not None}
        if len(known) < max(2, len(means)) or not parse_measure(measure).rates_systems:
            return []
        top = max(known.values())
        return [system for system, mean in known.items() if top - mean <= TOLERANCE]

    def order_open(self, a: str, b: str, measure: str) -> bool:
        """Whether the bounds allow a system to end above one that it does not lead now."""

        def may_pass(behind: str, ahead: str) -> bool:
            lead = (self.systems[ahead][measure] or 0) - (self.systems[behind][measure] or 0)
            chaser, leader = self.bounds[behind][measure], self.bounds[ahead][measure]
            if lead < -TOLERANCE or chaser is None or leader is None:
                return False
            return chaser[1] - leader[0] > TOLERANCE

        if not self.bounds or not parse_measure(measure).rates_systems:
            return False
        return may_pass(a, b) or may_pass(b, a)

    def widest_bounds(self) -> float:
        ranges = [bound for row in self.bounds.values() for bound in row.values() if bound]
        return max((high - low for low, high in ranges), default=0.0)

    def set_bounds(self, bounds: Ranges) -> None:
        self.bounds = bounds
        self.comparisons = [
            replace(pair, order_open=self.order_open(pair.a, pair.b, pair.measure))
            for pair in self.comparisons
        ]

    def contenders(self, measure: str) -> list[str]:
        """The highest systems, and those that unjudged tags may lift above one of them."""
        top = self.highest(measure)
        rest = [system for system in self.systems if system not in top]
        return top + [s for s in rest if any(self.order_open(s, one, measure) for one in top)]

    def best(self, measure: str) -> list[str]:
        """The highest systems; nobody where unjudged tags may change who that is."""
        top = self.highest(measure)
        pairs = [(one, other) for one in top for other in self.systems if other != one]
        return [] if any(self.order_open(*pair, measure) for pair in pairs) else top

    def beaten_by(self, system: str, measure: str) -> list[str]:
        """The systems that `system` is significantly better than."""
        wins = {
            (pair.a, pair.b) if pair.difference > 0 else (pair.b, pair.a)
            for pair in self.comparisons
            if pair.measure == measure and pair.significant
        }
        return [name for name in self.systems if (system, name) in wins]


class SampledTopic(NamedTuple):
    """A topic's photos that have a tag to judge. The name is empty for photos without a topic."""

    name: str
    total_photos: int
    #: Those of them that the estimates rest on.
    photos: int
    #: Only where that is none: the lowest and highest possible scores within the topic.
    bounds: Ranges


class Design(NamedTuple):
    """How a study has spent its budget."""

    budget: int
    seed: int
    #: The grades that the whole study has asked for.
    asked: int
    #: Of the compared tags: those that were drawn, those that had grades before, and those that
    #: were pooled late on photos of the sample, and have not had their turn.
    drawn_tags: int
    known_tags: int
    overdue_tags: int


@dataclass(slots=True, kw_only=True)
class Estimates(Results):
    """Of the scores that the fully judged study would give. With no `photos`, all are None.

    `bounds` are the estimates if the grades that the sample lacks are the worst, and the best.
    """

    grades: int
    #: The photos for which no system proposed a tag. They score 0, and need no sample.
    empty_photos: int
    topics: list[SampledTopic]
    #: The photos that the sample has reached and that still lack grades.
    unfinished_photos: int
    #: Whether photos with imported grades were taken for a random sample.
    assumes_random_imports: bool
    #: Too few photos have all their votes, so each tag was taken as its votes stand.
    first_votes_only: bool = False
    #: Only where a budget leaves tags unjudged.
    design: Design | None = None

    @property
    def unsampled(self) -> list[SampledTopic]:
        return [topic for topic in self.topics if not topic.photos]


@dataclass(slots=True, kw_only=True)
class Report(Results):
    measures: list[str]
    options: ComparisonOptions
    warnings: list[str]
    #: precision@k, for each P@k that differs from it.
    precision: Scores = field(default_factory=dict)
    curves: Curves = field(default_factory=dict)
    #: None where rankings are not cut.
    depth: int | None = None
    provisional: bool = False
    #: Only while a study is unfinished.
    estimates: Estimates | None = None
    #: Only for files whose gold has labels for bad tags: by system and measure, the share of the
    #: tags that the measure looks at that has a label.
    judged: Scores = field(default_factory=dict)
    #: For files: the gold's split that was scored.
    split: str | None = None
    methods: str = ""
    study: "StudyDetails | None" = None

    @property
    def lead(self) -> Results:
        """What every format shows first: the estimates, where there are any."""
        is_needed = self.provisional or self.design
        return self.estimates if self.estimates and self.estimates.photos and is_needed else self

    @property
    def design(self) -> Design | None:
        """Only where a budget leaves tags unjudged. The plain means are then no fair sample."""
        return self.estimates.design if self.estimates else None

    @property
    def has_scores(self) -> bool:
        """Without an estimate, means in which the photos without tags weigh too much are none."""
        return self.estimated or bool(self.photos and not (self.overweighted_photos or self.design))

    @property
    def overweighted_photos(self) -> int:
        """The photos without tags, while the plain means hold them all and only some others."""
        if self.estimates and self.study and self.photos < self.study.total_photos:
            return 0 if self.design else self.estimates.empty_photos
        return 0

    @property
    def estimated(self) -> bool:
        return self.lead is not self

    @property
    def alerts(self) -> list[str]:
        """The warnings that change the answer."""
        return [warning for warning in self.warnings if isinstance(warning, Alert)]

    @property
    def remarks(self) -> list[str]:
        """The other warnings."""
        return [warning for warning in self.warnings if not isinstance(warning, Alert)]

    @property
    def shows_bounds(self) -> bool:
        if self.design and self.estimated:
            return any(None in row.values() for row in self.lead.systems.values())
        return self.provisional or self.widest_bounds() > TOLERANCE

    @property
    def highest_curves(self) -> Curves:
        """The most that the curves could be, which differs only under economy judging."""
        return (self.study and self.study.curves_highest) or self.curves
