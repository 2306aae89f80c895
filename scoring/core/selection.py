"""Which systems and photos a report averages over.

Exports use the same choice, so their numbers agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring.core.grades import GOOD, Grade, Outcome
from scoring.core.study import StudyData, StudyPhoto, StudyRun
from scoring.errors import InputError, counted, quoted, some

UNJUDGED = ("skip", "not-good")


@dataclass(slots=True)
class JudgedPhoto:
    """A photo with the chosen systems' rankings, in their order, and its resolved grades."""

    photo: StudyPhoto
    rankings: list[Sequence[str]]
    outcomes: dict[str, Outcome]
    good: set[str]
    #: Whether every tag that the study asks for has one vote, and whether it has all its votes.
    judged: bool
    complete: bool

    @property
    def tags(self) -> set[str]:
        return set[str]().union(*self.rankings)

    def resolved_as(self, outcome: Outcome) -> set[str]:
        return {tag for tag, found in self.outcomes.items() if found is outcome}

    def open_tags(self) -> set[str]:
        """The ranked tags that votes still to come could make good or not good."""
        return {
            tag
            for tag in self.tags
            if not self.photo.is_complete(tag) and not self._is_decided(tag)
        }

    def _is_decided(self, tag: str) -> bool:
        grades = [vote.grade for vote in self.photo.votes.get(tag, ())]
        lead = sum(grade in GOOD for grade in grades) - grades.count(Grade.NOT_GOOD)
        return abs(lead) > self.photo.votes_missing(tag)


@dataclass(slots=True)
class Selection:
    data: StudyData
    split: str | None
    runs: list[StudyRun]
    #: Sorted by id, so that no number depends on the order of storage.
    photos: list[JudgedPhoto]

    @property
    def systems(self) -> list[str]:
        return [run.system for run in self.runs]

    def averaged(self, unjudged: str) -> list[JudgedPhoto]:
        """The photos behind the means: all for `not-good`, the judged ones for `skip`."""
        if unjudged not in UNJUDGED:
            raise InputError(
                f"{quoted(unjudged)} is not a way to treat unjudged tags. Use skip or not-good."
            )
        judged = [photo for photo in self.photos if photo.judged]
        if unjudged == "not-good" or len(judged) == len(self.photos):
            return self.photos
        # A photo without tags is done from the start. Such photos alone would give every system a
        # score of 0.
        return judged if any(any(photo.rankings) for photo in judged) else []

    def warnings(self) -> list[str]:
        """What both reports and exports must say about this choice."""
        found = []
        if unpooled := [run.system for run in self.runs if not run.pooled]:
            found.append(
                f"Not pooled yet: {some(unpooled, 10)}. "
                "Tags that no pooled system shares stay unjudged."
            )
        if waiting := [
            run.system
            for run in self.data.runs
            if not run.pooled and run.system not in self.systems
        ]:
            found.append(
                f"Left out, since not pooled yet: {some(waiting, 10)}. "
                "Update the pool, or use --system."
            )
        if disputed := self.disputed():
            found.append(
                f"Assessors are tied on {counted(disputed, 'tag')}. A disputed tag counts as not "
                "good until it is adjudicated, which lowers the scores of photos with several "
                "assessors."
            )
        return found

    def disputed(self) -> int:
        return sum(
            len(tied & photo.tags)
            for photo in self.photos
            if (tied := photo.resolved_as(Outcome.DISPUTED))
        )


def splits(data: StudyData) -> list[str]:
    return sorted({photo.split for photo in data.photos} - {""})


def choose_photos(data: StudyData, split: str | None) -> list[StudyPhoto]:
    if not data.photos:
        raise InputError(f"The study {quoted(data.name)} has no photos yet. Import some first.")
    if split and split not in (known := splits(data)):
        remedy = (
            f"Its splits are {some(known, 10)}."
            if known
            else "Its photos have no splits: leave the split out."
        )
        raise InputError(f"The study has no split {quoted(split)}. {remedy}")
    return sorted(
        (photo for photo in data.photos if not split or photo.split == split),
        key=lambda photo: photo.id,
    )


def choose_runs(data: StudyData, systems: Sequence[str]) -> list[StudyRun]:
    """The named systems; else the pooled ones; else, before the first pooling, all."""
    if not data.runs:
        raise InputError(f"The study {quoted(data.name)} has no runs yet. Import some first.")
    runs = {run.system: run for run in sorted(data.runs, key=lambda run: run.system)}
    for name in systems:
        if name not in runs:
            raise InputError(
                f"The study has no system {quoted(name)}. Its systems are {some(runs, 20)}."
            )
    named = [runs[name] for name in dict.fromkeys(systems)]
    return named or [run for run in runs.values() if run.pooled] or list(runs.values())


def select(
    data: StudyData,
    *,
    split: str | None = None,
    systems: Sequence[str] = (),
    need_runs: bool = True,
) -> Selection:
    photos = choose_photos(data, split)
    runs = choose_runs(data, systems) if need_runs or systems or data.runs else []
    return Selection(
        data, split or None, runs, [_judge(photo, runs, data.economy) for photo in photos]
    )


def _judge(photo: StudyPhoto, runs: Sequence[StudyRun], economy: bool) -> JudgedPhoto:
    rankings = [run.rankings.get(photo.id, ()) for run in runs]
    outcomes = photo.outcomes()
    good = {tag for tag, outcome in outcomes.items() if outcome in GOOD}
    asked = photo.asked_tags(rankings, economy=economy)
    judged, complete = asked <= outcomes.keys(), all(map(photo.is_complete, asked))
    return JudgedPhoto(photo, rankings, outcomes, good, judged, complete)
