"""The rules about one photo's votes.

The queue, disputes, tuning, reports and exports all ask here.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from scoring.core.grades import GOOD, Grade, Outcome, resolve

#: The deepest rank that S@1, S@5 and P@5 look at.
HEAD = 5


class Vote(NamedTuple):
    """One person's grade for one tag of one photo."""

    assessor: str
    grade: Grade
    imported: bool = False
    simulated: bool = False
    #: The assessor is left out of the results.
    excluded: bool = False
    #: The assessor's number, in a study that is stored.
    member_id: int = 0


def counts(was_pooled: bool, excluded: bool, adjudication: bool) -> bool:
    """Which votes count: those on tags that are or once were pooled, by people not left out.

    An adjudication is the study's decision, so it counts whoever made it.
    """
    return was_pooled and (adjudication or not excluded)


@dataclass(slots=True, kw_only=True)
class PhotoVotes:
    """A photo's pool, and the votes and adjudications that count."""

    pool: Sequence[str] = ()
    #: Pooled once, but proposed by no present run. Nobody is asked for them, but their votes count.
    retired: Sequence[str] = ()
    #: Only under economy judging: the cut rankings that the pool was made from.
    pool_rankings: Sequence[Sequence[str]] | None = None
    #: Only in a study with a budget: the tags that were drawn.
    drawn: Collection[str] | None = None
    #: The votes that make a tag complete.
    overlap: int = 1
    votes: dict[str, list[Vote]] = field(default_factory=dict)
    adjudications: dict[str, Vote] = field(default_factory=dict)
    #: The tag and vote of all that is stored, but does not count.
    uncounted: list[tuple[str, Vote]] = field(default_factory=list)

    def was_pooled(self, tag: str) -> bool:
        return tag in self.pool or tag in self.retired

    def count(self, tag: str, vote: Vote, *, adjudication: bool = False) -> None:
        if not counts(self.was_pooled(tag), vote.excluded, adjudication):
            self.uncounted.append((tag, vote))
        elif adjudication:
            self.adjudications[tag] = vote
        else:
            self.votes.setdefault(tag, []).append(vote)

    def outcome(self, tag: str) -> Outcome | None:
        ruling = self.adjudications.get(tag)
        grades = [vote.grade for vote in self.votes.get(tag, ())]
        return resolve(grades, ruling.grade if ruling else None)

    def outcomes(self) -> dict[str, Outcome]:
        """The resolved grade of every judged tag."""
        tags = self.votes | self.adjudications
        return {tag: outcome for tag in tags if (outcome := self.outcome(tag))}

    def is_judged(self, tag: str) -> bool:
        return bool(self.votes.get(tag)) or tag in self.adjudications

    def votes_missing(self, tag: str) -> int:
        if tag in self.adjudications:
            return 0
        return max(0, self.overlap - len(self.votes.get(tag, ())))

    def is_complete(self, tag: str) -> bool:
        return not self.votes_missing(tag)

    def is_undecided(self, tag: str) -> bool:
        """Whether the votes still to come could make the tag good or not good."""
        grades = [vote.grade for vote in self.votes.get(tag, ())]
        lead = sum(grade in GOOD for grade in grades) - grades.count(Grade.NOT_GOOD)
        return not self.is_complete(tag) and abs(lead) <= self.votes_missing(tag)

    def has_simulated_votes(self) -> bool:
        return any(vote.simulated for votes in self.votes.values() for vote in votes)

    def open_disputes(self) -> list[str]:
        """The tags on which the votes are tied, and which nobody has adjudicated."""
        several = [tag for tag, votes in self.votes.items() if len(votes) > 1]
        return sorted(tag for tag in several if self.outcome(tag) is Outcome.DISPUTED)

    def asked_tags(self, rankings: Collection[Sequence[str]], *, economy: bool) -> set[str]:
        """Which tags are asked: those of the cut `rankings` that the study wants judged by now.

        That is all of them, except under economy judging. There it is first every top 5. Once
        those have all their votes, it is also the rest of each list whose top 5 has no good tag,
        since only there can a lower rank change MRR. The follow-up is one round: it does not
        shrink as its own grades come in.
        """
        if not economy:
            return set[str]().union(*rankings)
        asked = {tag for ranking in rankings for tag in ranking[:HEAD]}
        if all(map(self.is_complete, asked)):
            good = {tag for tag in asked if self.outcome(tag) in GOOD}
            for ranking in rankings:
                if good.isdisjoint(ranking[:HEAD]):
                    asked.update(ranking[HEAD:])
        return asked

    def asked_of_pool(self) -> set[str]:
        """`asked_tags` for all pooled systems: what the queue hands out.

        A study with a budget asks only for the tags that it has drawn.
        """
        if self.drawn is not None:
            return set(self.pool).intersection(self.drawn)
        if self.pool_rankings is None:
            return set(self.pool)
        return self.asked_tags(self.pool_rankings, economy=True)
