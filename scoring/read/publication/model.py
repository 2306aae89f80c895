"""A published study as plain data: what a publication holds so that the study can be made again."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from scoring.core.pooling import cut_ranking, pool_tags
from scoring.core.records import JudgmentRecord, PhotoRecord
from scoring.core.sample import Draw
from scoring.core.tags import normalizer

#: The first release wrote no number, and its zips count as format 1. Raise the number whenever an
#: earlier reader would take a new zip for another study.
VERSION = 2
VERSION_KEY = "tagpool_publication"

STUDY_FILE = "study.json"
PHOTOS_FILE = "photos.jsonl"
RANKINGS_FILE = "rankings.jsonl"
POOLS_FILE = "pools.jsonl"
PREDICTIONS_FILE = "predictions.jsonl"

#: The fields of a `PhotoRecord` that are published under their own names.
TEXTS = ("title", "description", "owner", "page_url", "licence", "topic", "split")
TAG_LISTS = ("tags", "shown_tags", "gold_tags")
#: The columns of credits.csv, after the photo's id.
CREDITS = ("title", "owner", "licence", "page_url", "topic", "split")


@dataclass(slots=True)
class Pool:
    """One photo's."""

    #: The cut rankings that it was made from, without system names.
    rankings: list[list[str]]
    #: Pooled once, but in none of `rankings`. Their grades count.
    retired: list[str]
    overlap: int
    #: Photos are offered to assessors from the lowest up. None where it is not known.
    position: int | None
    #: Only in a study with a budget, once the photo has had its turn.
    draw: Draw | None = None

    @property
    def tags(self) -> list[str]:
        return pool_tags(self.rankings)

    def remake(self, rankings: Iterable[list[str]]) -> None:
        """Make it the pool of these rankings alone, and retire its other tags."""
        before = {*self.tags, *self.retired}
        self.rankings = sorted(ranking for ranking in rankings if ranking)
        self.retired = sorted(before.difference(self.tags))


@dataclass(slots=True)
class PublishedPhoto:
    record: PhotoRecord
    #: By system, as submitted. A system that lacks the photo has no key.
    rankings: dict[str, list[str]] = field(default_factory=dict)
    #: None for a photo that came after the last pooling.
    pool: Pool | None = None
    grades: list[JudgmentRecord] = field(default_factory=list)
    #: By model and tag.
    predictions: dict[str, dict[str, float]] = field(default_factory=dict)


@dataclass(slots=True)
class System:
    name: str
    pooled: bool
    #: See `scoring.core.study.StudyRun.provenance`.
    provenance: dict[str, Any]


@dataclass
class PublishedStudy:
    name: str
    #: By the names of the study's options.
    settings: dict[str, Any]
    systems: list[System]
    simulated_photos: bool
    pool_outdated: bool
    #: The choice with which the zip's report and qrels were made: `split`, `topic`, `systems` and
    #: `unjudged`.
    selection: dict[str, Any] = field(default_factory=dict)
    provisional: bool = False
    #: A budget leaves tags unjudged.
    sampled: bool = False
    #: The budget has no more tags to draw.
    sample_closed: bool = False
    #: The assessors from a crowd, each with the `Doubt`s that they were left out with. The next two
    #: are as in `StudyData`.
    workers: dict[str, list[str]] = field(default_factory=dict)
    check_kinds: list[str] = field(default_factory=list)
    workers_deleted: int = 0
    version: int = VERSION
    #: By id, in the order of their import.
    photos: dict[str, PublishedPhoto] = field(default_factory=dict)
    #: What reading or writing it has to say.
    warnings: list[str] = field(default_factory=list)

    def grades(self) -> Iterator[JudgmentRecord]:
        return (grade for photo in self.photos.values() for grade in photo.grades)

    def grades_drawn(self) -> int:
        pools = (photo.pool for photo in self.photos.values() if photo.pool)
        return sum(pool.draw.cost(pool.overlap) for pool in pools if pool.draw)

    def simulated_grades(self) -> int:
        return sum(grade.simulated for grade in self.grades())

    @cached_property
    def _normalize(self) -> Callable[[str], str]:
        return cache(normalizer(self.settings["normalize"]))

    def cut(self, photo: PublishedPhoto, system: System) -> list[str]:
        """The ranking that the study pools and scores."""
        own = (photo.record.tags or ()) if self.settings["own_tags"] == "drop" else ()
        return cut_ranking(
            photo.rankings.get(system.name, ()),
            self.settings["depth"],
            normalize=self._normalize,
            drop=set(map(self._normalize, own)),
        )

    def pool_again(self) -> None:
        """Make every pool that of the pooled systems that are here."""
        pooled = [system for system in self.systems if system.pooled]
        for photo in self.photos.values():
            if photo.pool:
                photo.pool.remake(self.cut(photo, system) for system in pooled)
        self.pool_outdated = len(pooled) < len(self.systems)
