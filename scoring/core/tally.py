"""All of a study's votes as arrays, and what they come to for each tag.

No rule is stated here. `scoring.core.votes` is asked, once for each distinct case.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scoring.core.grades import GOOD, Grade, Outcome
from scoring.core.patterns import narrowed, patterns, where
from scoring.core.taglists import Flags, Ints
from scoring.core.votes import PhotoVotes, Vote, counts

#: Arrays hold a grade or an outcome as its place here.
GRADES = tuple(Grade)
OUTCOMES = (*Outcome, None)
UNJUDGED = "unjudged"
OUTCOME_NAMES = tuple(outcome.value if outcome else UNJUDGED for outcome in OUTCOMES)


class Assessor(NamedTuple):
    name: str
    #: Left out of the results.
    excluded: bool = False
    #: Their role let them see the systems.
    unblinded: bool = False
    #: From a crowd, and the `Doubt`s about them when they were left out.
    is_worker: bool = False
    left_out_for: tuple[str, ...] = ()


class Grades(NamedTuple):
    """Stored votes and adjudications, counted or not, in no particular order."""

    photos: Ints
    #: -1 for a tag that was never ranked or pooled.
    pairs: Ints
    #: Places among the study's assessors, and in `GRADES`.
    assessors: Ints
    grades: Ints
    adjudication: Flags
    imported: Flags
    simulated: Flags

    def only(self, wanted: Flags) -> "Grades":
        return Grades._make(column[wanted] for column in self)

    def on(self, flagged: Flags) -> Flags:
        """Those that are on one of the `flagged` pairs."""
        return np.append(flagged, False)[self.pairs]


NO_GRADES = Grades(
    *(np.empty(0, kind) for kind in (np.int32, np.int32, np.uint8, np.int8, bool, bool, bool))
)


def joined(parts: Sequence[Grades]) -> Grades:
    return Grades._make(map(np.concatenate, zip(NO_GRADES, *parts, strict=True)))


class Tally:
    """`overlaps` gives the votes that make each pair complete."""

    def __init__(
        self, stored: Grades, assessors: Sequence[Assessor], was_pooled: Flags, overlaps: Ints
    ) -> None:
        excluded = np.array([each.excluded for each in assessors], bool)[stored.assessors]
        counted = where(counts, stored.on(was_pooled), excluded, stored.adjudication)
        #: Over the stored grades: the votes and the adjudications that count.
        self.counted_votes: Flags = counted & ~stored.adjudication
        self.counted_rulings: Flags = counted & stored.adjudication
        #: How many do not count for the one reason that their tag was never pooled.
        self.unpooled = int(np.count_nonzero(~counted & ~excluded))

        def votes_for(grade: int) -> Ints:
            voted = stored.pairs[self.counted_votes & (stored.grades == grade)]
            return narrowed(np.bincount(voted, minlength=len(overlaps)))

        rulings = np.full(len(overlaps), len(GRADES), np.int8)
        rulings[stored.pairs[self.counted_rulings]] = stored.grades[self.counted_rulings]
        cases, places = patterns(overlaps, rulings, *map(votes_for, range(len(GRADES))))
        photos = [_one_tag(*case) for case in cases]

        def by_pair(answers: Sequence[object], kind: type) -> np.ndarray:
            return np.array(answers, kind)[places]

        # The rest runs over the pairs.
        self.outcomes: Ints = by_pair([OUTCOMES.index(p.outcome("")) for p in photos], np.int8)
        self.good: Flags = by_pair([p.outcome("") in GOOD for p in photos], bool)
        self.judged: Flags = by_pair([p.is_judged("") for p in photos], bool)
        self.complete: Flags = by_pair([p.is_complete("") for p in photos], bool)
        self.undecided: Flags = by_pair([p.is_undecided("") for p in photos], bool)
        self.votes: Ints = narrowed(np.array([len(p.votes[""]) for p in photos], int))[places]
        #: Has an imported grade that counts.
        self.imported: Flags = np.zeros(len(overlaps), bool)
        self.imported[stored.pairs[counted & stored.imported]] = True

    def resolved_as(self, outcome: Outcome) -> Flags:
        flags: Flags = self.outcomes == OUTCOMES.index(outcome)
        return flags

    def outcome_counts(self, flagged: Flags) -> dict[str, int]:
        """The `flagged` pairs by their outcome."""
        found = np.bincount(self.outcomes[flagged], minlength=len(OUTCOMES))
        return dict(zip(OUTCOME_NAMES, found.tolist(), strict=True))


def _one_tag(overlap: int, ruling: int, *votes: int) -> PhotoVotes:
    """A photo whose one tag, the empty text, has so many votes for each grade."""
    given = [Vote("", grade) for grade, n in zip(GRADES, votes, strict=True) for _ in range(n)]
    rulings = {"": Vote("", GRADES[ruling])} if ruling < len(GRADES) else {}
    return PhotoVotes(overlap=overlap, votes={"": given}, adjudications=rulings)
