"""A study as arrays: all that reports and exports need, with no database behind it.

Requests share one `StudyData`, so nothing in it is ever changed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from scoring.core.pairs import Pairs, Rankings
from scoring.core.sample import Sample
from scoring.core.taglists import Flags, Floats, Ints, TagLists, positions
from scoring.core.tally import NO_GRADES, Assessor, Grades, Tally
from scoring.core.votes import HEAD


class Labels(NamedTuple):
    """One text for each photo, such as its topic. It may be empty."""

    #: Sorted.
    names: list[str]
    codes: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Labels":
        names = sorted(set(texts))
        return cls(names, positions(texts, names))

    def name(self, photo: int) -> str:
        return self.names[int(self.codes[photo])]

    def mask(self, name: str) -> Flags:
        return np.array([each == name for each in self.names], bool)[self.codes]

    def present(self, photos: Flags) -> list[str]:
        """The texts of the flagged photos, without the empty one."""
        used = np.flatnonzero(np.bincount(self.codes[photos])).tolist()
        return [self.names[code] for code in used if self.names[code]]


@dataclass(frozen=True, eq=False)
class Photos:
    """Sorted by id, so that no number depends on the order of storage.

    Tags are in the form that the study matches on, and no photo has one twice.
    """

    ids: list[str]
    own: TagLists
    gold: TagLists
    topics: Labels
    splits: Labels
    #: The votes that make one of the photo's tags complete.
    overlaps: Ints
    #: The place in the queue's random order, lowest first; -1 without a pool.
    positions: Ints

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True, eq=False)
class StudyRun:
    system: str
    #: After `pooling.cut_ranking`. Empty for a photo that the run lacks.
    rankings: Rankings
    lacks: Flags
    pooled: bool = True
    #: For a built-in recommender: `strategy`, `parameters` (a dict), `corpus` (a phrase),
    #: `once_per_owner`, and, if it was tuned, `tuned_on` (the split's name); from images,
    #: `model`, for zero-shot `prompt`, and if it used photos' tags, `learnt_from` (`train`,
    #: `all gold tags` or `all own tags`). Empty for an imported run.
    provenance: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class StudyData:
    name: str
    photos: Photos
    #: By name.
    runs: list[StudyRun]
    #: Every tag that is ranked, or is or once was pooled.
    pairs: Pairs
    #: Sets of pairs: the pool, the same with its retired tags, and the photos' own and gold tags.
    pool: Flags
    was_pooled: Flags
    own: Flags
    gold: Flags
    #: Only under economy judging: the cut rankings that the pool was made from.
    pool_rankings: Sequence[Rankings] = ()
    #: Only in a study with a budget.
    sample: Sample | None = None
    #: By model: its score for each pair, or NaN. They are never votes.
    predictions: Mapping[str, Floats] = field(default_factory=dict)
    assessors: Sequence[Assessor] = ()
    grades: Grades = NO_GRADES
    depth: int = 10
    overlap: int = 1
    #: The percentage of photos that get `overlap` assessors; the others get one.
    overlap_share: int = 100
    normalize: str = ""
    drop_own_tags: bool = False
    #: See `PhotoVotes.asked_tags`.
    economy: bool = False
    #: What assessors saw beside the photo: any of title, tags, owner, description, licence,
    #: page_url.
    shown_fields: Sequence[str] = ()
    simulated_photos: bool = False
    #: The `CheckKind`s that workers were given, and how many workers' grades were deleted.
    check_kinds: Sequence[str] = ()
    workers_deleted: int = 0

    @cached_property
    def tally(self) -> Tally:
        return Tally(self.grades, self.assessors, self.was_pooled, self.pair_overlaps())

    def pair_overlaps(self) -> Ints:
        """The votes that make each pair complete."""
        return self.photos.overlaps.repeat(np.diff(self.pairs.starts))

    def assessors_of(self, grades: Flags) -> list[Assessor]:
        """Those who gave one of the flagged grades, by name."""
        places = np.flatnonzero(np.bincount(self.grades.assessors[grades]))
        return sorted(self.assessors[place] for place in places.tolist())

    @cached_property
    def voters(self) -> list[Assessor]:
        return self.assessors_of(~self.grades.adjudication)

    @property
    def unblinded(self) -> list[str]:
        """Those whose votes count, and whose role let them see the systems."""
        return [voter.name for voter in self.voters if voter.unblinded and not voter.excluded]

    @property
    def excluded(self) -> list[str]:
        """Those who have voted, and are left out of the results."""
        return [voter.name for voter in self.voters if voter.excluded]

    def renamed(self, names: Mapping[str, str]) -> "StudyData":
        """With other names for the assessors. One who is not in `names` gets none."""
        assessors = [each._replace(name=names.get(each.name, "")) for each in self.assessors]
        return replace(self, assessors=assessors)

    def asked(self, rankings: Sequence[Rankings]) -> Flags:
        """`PhotoVotes.asked_tags` for all photos at once. A property test holds the two equal."""
        pairs = self.pairs
        if not self.economy:
            return pairs.flags(*(each.pairs for each in rankings))
        heads = [pairs.flags(each.pairs[each.ranks <= HEAD]) for each in rankings]
        asked = pairs.flags(*map(np.flatnonzero, heads))
        waiting = pairs.on_photos(asked & ~self.tally.complete)
        for each, head in zip(rankings, heads, strict=True):
            followed_up = ~waiting & ~pairs.on_photos(head & self.tally.good)
            asked[each.pairs[followed_up[each.photos]]] = True
        return asked

    def asked_of_pool(self) -> Flags:
        """What the queue hands out."""
        if self.sample:
            return self.pool & self.sample.drawn
        return self.asked(self.pool_rankings) if self.economy else self.pool
