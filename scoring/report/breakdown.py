"""Where and why systems differ: scores by tag class, topic, tag and photo."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from scoring.core.grades import Outcome
from scoring.core.selection import Selection
from scoring.core.study import Labels, Photos
from scoring.core.taglists import Flags, Ints
from scoring.core.tags import tag_class
from scoring.report.scores import PerPhoto, Scores, summarize
from scoring.stats.statistics import mean

WRONG_TAGS = 10


@dataclass(frozen=True, slots=True)
class Group:
    #: Empty for the photos that have no class, or no topic.
    name: str
    #: The photos behind the means, and all of the group's.
    photos: int
    total_photos: int
    systems: Scores


@dataclass(frozen=True, slots=True)
class WrongTag:
    tag: str
    #: On how many photos the system's tag was judged not good, and on how many it was judged at
    #: all.
    wrong: int
    judged: int


@dataclass(frozen=True, slots=True)
class TagScore:
    """On how many photos a system proposed a tag, and on how many it is judged and good."""

    proposed: int
    judged: int
    good: int
    #: `good` over `proposed`, and over all the photos on which the tag is good.
    precision: float | None
    recall: float | None


@dataclass(frozen=True, slots=True)
class TagRow:
    tag: str
    #: The photos on which it is judged good, whoever proposed it.
    good: int
    systems: dict[str, TagScore]


class PhotoValues(NamedTuple):
    photo_id: str
    topic: str
    split: str
    systems: dict[str, dict[str, float]]


def tag_classes(photos: Photos) -> Labels:
    """A photo with only gold tags takes its class from them."""
    counts = np.where(photos.own.lengths > 0, photos.own.lengths, photos.gold.lengths)
    by_count = Labels.of([tag_class(count) or "" for count in range(counts.max() + 1)])
    return Labels(by_count.names, by_count.codes[counts])


def groups(selection: Selection, averaged: Flags, values: PerPhoto, labels: Labels) -> list[Group]:
    """The means for each label; nothing where no photo has one."""
    totals = np.bincount(labels.codes[selection.photos], minlength=len(labels.names)).tolist()
    codes = labels.codes[averaged]
    ends = np.bincount(codes, minlength=len(labels.names)).cumsum()
    rows = np.split(codes.argsort(kind="stable"), ends[:-1])

    def group(name: str, members: Ints, total: int) -> Group:
        return Group(name, len(members), total, summarize(values, lambda each: mean(each[members])))

    return in_order(map(group, labels.names, rows, totals))


def in_order(groups: Iterable[Group]) -> list[Group]:
    """Those that have photos, with the one without a name last; nothing if that is the only one."""
    found = [each for each in groups if each.total_photos]
    return sorted(found, key=lambda each: not each.name) if any(g.name for g in found) else []


def wrong_tags(selection: Selection) -> dict[str, list[WrongTag]]:
    pairs, tally, found = selection.data.pairs, selection.data.tally, {}
    for run in selection.runs:
        tags = selection.tags_of(run)
        judged = pairs.by_tag(tags & tally.judged)
        wrong = pairs.by_tag(tags & tally.resolved_as(Outcome.NOT_GOOD))
        found[run.system] = [
            WrongTag(pairs.vocabulary[code], int(wrong[code]), int(judged[code]))
            for code in np.lexsort([judged, -wrong])[:WRONG_TAGS].tolist()
            if wrong[code]
        ]
    return found


def by_tag(selection: Selection, averaged: Flags) -> list[TagRow]:
    """Every tag that is proposed or good on the averaged photos, the most often proposed first."""
    pairs, tally = selection.data.pairs, selection.data.tally
    within = pairs.within(averaged)
    good = pairs.by_tag(within & tally.good)
    counts = {}
    for run in selection.runs:
        tags = selection.tags_of(run) & within
        kinds = (tags, tags & tally.judged, tags & tally.good)
        counts[run.system] = np.column_stack([pairs.by_tag(kind) for kind in kinds])
    proposed = np.sum([table[:, 0] for table in counts.values()], axis=0)

    def row(code: int) -> TagRow:
        total = int(good[code])
        scores = {name: _tag_score(total, *table[code].tolist()) for name, table in counts.items()}
        return TagRow(pairs.vocabulary[code], total, scores)

    order = np.argsort(-proposed, kind="stable")
    return list(map(row, order[(proposed + good)[order] > 0].tolist()))


def _tag_score(all_good: int, proposed: int, judged: int, good: int) -> TagScore:
    precision = good / proposed if proposed else None
    return TagScore(proposed, judged, good, precision, good / all_good if all_good else None)


def photo_values(photos: Photos, averaged: Flags, values: PerPhoto) -> Iterator[PhotoValues]:
    for row, photo in enumerate(np.flatnonzero(averaged).tolist()):
        scores = summarize(values, methodcaller("item", row))
        topic, split = photos.topics.name(photo), photos.splits.name(photo)
        yield PhotoValues(photos.ids[photo], topic, split, scores)
