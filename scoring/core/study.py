"""A study as plain data: all that reports, exports and tuning need, with no database behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scoring.core.grades import Grade, Outcome, resolve


class Vote(NamedTuple):
    """One person's grade for one tag of one photo."""

    assessor: str
    grade: Grade
    imported: bool = False
    simulated: bool = False


@dataclass(slots=True)
class StudyPhoto:
    """One photo.

    Every tag here is in the form that the study matches on, normalised if the study says so.
    """

    id: str
    tags: Sequence[str] = ()
    gold_tags: Sequence[str] = ()
    topic: str = ""
    split: str = ""
    #: The votes that make one of this photo's tags complete.
    overlap: int = 1
    pool: Sequence[str] = ()
    #: By tag, for tags that are or once were pooled. The votes of assessors who are left out are
    #: not here.
    votes: dict[str, list[Vote]] = field(default_factory=dict)
    adjudications: dict[str, Vote] = field(default_factory=dict)

    def outcomes(self) -> dict[str, Outcome]:
        """The resolved grade of every judged tag."""
        found = {tag: resolve(vote.grade for vote in votes) for tag, votes in self.votes.items()}
        found.update((tag, resolve((), ruling.grade)) for tag, ruling in self.adjudications.items())
        return {tag: outcome for tag, outcome in found.items() if outcome}

    def is_complete(self, tag: str) -> bool:
        return tag in self.adjudications or len(self.votes.get(tag, ())) >= self.overlap


@dataclass(slots=True)
class StudyRun:
    """One system's rankings by photo id, after `pooling.cut_ranking`.

    A photo that the run lacks has no key.
    """

    system: str
    rankings: Mapping[str, Sequence[str]]
    pooled: bool = True
    #: For a built-in recommender: `strategy`, `parameters` (a dict), `corpus` (a phrase),
    #: `once_per_owner`, and, if it was tuned, `tuned_on` (the split's name). Empty for an imported
    #: run.
    provenance: Mapping[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class StudyData:
    name: str
    photos: list[StudyPhoto]
    runs: list[StudyRun]
    depth: int = 10
    overlap: int = 1
    #: The percentage of photos that get `overlap` assessors; the others get one.
    overlap_share: int = 100
    normalize: str = ""
    drop_own_tags: bool = False
    #: Whether assessors are asked only for `pooling.needed_tags`.
    economy: bool = False
    #: What assessors saw beside the photo: any of title, tags, owner, description, licence,
    #: page_url.
    shown_fields: Sequence[str] = ()
    simulated_photos: bool = False
    #: Assessors whose role let them see the systems, and those left out of the results.
    unblinded: Sequence[str] = ()
    excluded: Sequence[str] = ()
    #: Grades that are stored but do not count, since their tags have never been pooled.
    unpooled_votes: int = 0
