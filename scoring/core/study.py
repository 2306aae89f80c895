"""A study as plain data: all that reports, exports and tuning need, with no database behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scoring.core.votes import PhotoVotes


@dataclass(slots=True)
class StudyPhoto(PhotoVotes):
    """One photo.

    Every tag here is in the form that the study matches on, normalised if the study says so.
    """

    id: str
    tags: Sequence[str] = ()
    gold_tags: Sequence[str] = ()
    topic: str = ""
    split: str = ""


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
    #: See `PhotoVotes.asked_tags`.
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
