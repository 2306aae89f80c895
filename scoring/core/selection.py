"""Which systems and photos a report averages over.

Exports use the same choice, so their numbers agree.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from scoring.core.grades import Outcome
from scoring.core.hits import Hits
from scoring.core.study import Labels, StudyData, StudyRun
from scoring.core.taglists import Flags
from scoring.errors import Alert, InputError, counted, quoted, some

UNJUDGED = ("skip", "not-good")


def size(flags: Flags) -> int:
    """The number of photos, pairs or grades in a set of them."""
    return int(np.count_nonzero(flags))


class Selection:
    """Its sets run over all of the study's photos or pairs, and hold none that was not chosen."""

    def __init__(
        self, data: StudyData, split: str | None, topic: str | None, runs: list[StudyRun]
    ) -> None:
        self.data, self.split, self.topic, self.runs = data, split, topic, runs
        self.systems = [run.system for run in runs]
        self.photos = _choose_photos(data, split, topic)
        self.size = size(self.photos)
        pairs, tally, rankings = data.pairs, data.tally, [run.rankings for run in runs]

        def photos_without(flagged: Flags) -> Flags:
            return self.photos & ~pairs.on_photos(flagged)

        #: The chosen systems' tags, and those of them that the study wants judged by now.
        self.proposed = pairs.flags(*(each.pairs for each in rankings)) & pairs.within(self.photos)
        self.asked = data.asked(rankings) & self.proposed
        #: The photos on which every asked tag has one vote, and those on which it has all.
        self.judged = photos_without(self.asked & ~tally.judged)
        self.complete = photos_without(self.asked & ~tally.complete)
        #: No chosen system has a tag, so the photo is complete from the start.
        self.empty = photos_without(self.proposed)
        #: Some asked tag has an imported grade.
        self.imported = pairs.on_photos(self.asked & tally.imported)

    @property
    def provisional(self) -> bool:
        return size(self.complete) < self.size

    @cached_property
    def sampled(self) -> bool:
        """Whether a budget leaves some of the systems' tags without grades."""
        sample = self.data.sample
        return bool(sample and (self.proposed & ~sample.drawn & ~self.data.tally.complete).any())

    def ids(self, photos: Flags) -> Iterator[str]:
        return compress(self.data.photos.ids, photos.tolist())

    def tags_of(self, run: StudyRun) -> Flags:
        """The pairs that one system proposed."""
        return self.data.pairs.flags(run.rankings.pairs) & self.proposed

    def skipped(self) -> Flags:
        """The pairs that economy judging has passed over, on the photos that it has finished."""
        return self.proposed & ~self.data.tally.judged & self.data.pairs.within(self.judged)

    def hits(self, photos: Flags, good: "Flags | None" = None) -> dict[str, Hits]:
        """By system, on the flagged photos: against `good`, or else the tags judged good."""
        good = self.data.tally.good if good is None else good
        sizes = self.data.pairs.by_photo(good)
        return {run.system: run.rankings.hits(photos, good, sizes) for run in self.runs}

    def averaged(self, unjudged: str) -> Flags:
        """The photos behind the means: all for `not-good`, the judged ones for `skip`."""
        if unjudged not in UNJUDGED:
            raise InputError(
                f"{quoted(unjudged)} is not a way to treat unjudged tags. Use skip or not-good."
            )
        if unjudged == "not-good" or size(self.judged) == self.size:
            return self.photos
        # A photo without tags is done from the start. Such photos alone would give every system a
        # score of 0.
        return self.judged if (self.judged & ~self.empty).any() else np.zeros_like(self.photos)

    def warnings(self) -> list[str]:
        """What both reports and exports must say about this choice."""
        found: list[str] = []
        if unpooled := [run.system for run in self.runs if not run.pooled]:
            names = some(unpooled, 10)
            found.append(
                Alert(f"Not pooled yet: {names}. Tags that no pooled system shares stay unjudged.")
            )
        if waiting := [
            run.system
            for run in self.data.runs
            if not run.pooled and run.system not in self.systems
        ]:
            found.append(
                f"Left out, since not pooled yet: {some(waiting, 10)}. "
                "Update the pool, or choose the systems by name."
            )
        if disputed := size(self.proposed & self.data.tally.resolved_as(Outcome.DISPUTED)):
            found.append(
                f"Assessors are tied on {counted(disputed, 'tag')}. A disputed tag counts as not "
                "good until it is adjudicated, which lowers the scores of photos with several "
                "assessors."
            )
        return found


def _choose_photos(data: StudyData, split: str | None, topic: str | None) -> Flags:
    chosen = _labelled(data.photos.splits, "split", split)
    chosen &= _labelled(data.photos.topics, "topic", topic)
    if split and topic and not chosen.any():
        raise InputError(
            f"The split {quoted(split)} has no photo of the topic {quoted(topic)}. "
            "Choose another topic, or leave the split out."
        )
    return chosen


def _labelled(labels: Labels, kind: str, name: str | None) -> Flags:
    """The photos of one split or topic; all without a `name`."""
    if not name:
        return np.ones(len(labels.codes), bool)
    if name not in (known := list(filter(None, labels.names))):
        remedy = (
            f"Its {kind}s are {some(known, 10)}."
            if known
            else f"Its photos have no {kind}s: leave the {kind} out."
        )
        raise InputError(f"The study has no {kind} {quoted(name)}. {remedy}")
    return labels.mask(name)


def choose_runs(data: StudyData, systems: Sequence[str]) -> list[StudyRun]:
    """The named systems; else the pooled ones; else, before the first pooling, all."""
    if not data.runs:
        raise InputError(f"The study {quoted(data.name)} has no runs yet. Import some first.")
    runs = {run.system: run for run in data.runs}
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
    topic: str | None = None,
    systems: Sequence[str] = (),
    need_runs: bool = True,
) -> Selection:
    if not len(data.photos):
        raise InputError(f"The study {quoted(data.name)} has no photos yet. Import some first.")
    runs = choose_runs(data, systems) if need_runs or systems or data.runs else []
    return Selection(data, split or None, topic or None, runs)
