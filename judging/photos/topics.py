"""What an import of photos does to topics: one spelling for each, and assessors who follow them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from judging.db.changes import Planned, step
from judging.models import Study
from judging.queue.claims import drop_lost_claims
from scoring.core.records import PhotoRecord
from scoring.errors import quoted, some


@dataclass
class TopicChanges:
    #: With each topic in its one spelling.
    records: list[PhotoRecord]
    #: For each topic that no photo will have any more: the topics that its photos go to.
    successors: dict[str, set[str]]
    #: The spelling of each topic afterwards, by its folded case.
    spellings: dict[str, str]
    notes: list[str]


def topic_changes(
    records: Sequence[PhotoRecord], known: Mapping[str, Mapping[str, Any]]
) -> TopicChanges:
    """`known` holds the study's photos by id."""
    given = {record.id: record.topic for record in records if record.topic is not None}
    before = {key: row["topic"] for key, row in known.items()}
    staying = Counter(topic for key, topic in before.items() if key not in given)
    coming, in_use = Counter(given.values()), set(before.values())
    # A spelling that is in use goes first, so that only a change of all its photos alters it.
    preferred = [topic for topic, _ in staying.most_common() + coming.most_common()]
    spellings: dict[str, str] = {}
    for topic in sorted(preferred, key=lambda topic: topic not in in_use):
        spellings.setdefault(topic.casefold(), topic)

    after = before | {key: spellings[topic.casefold()] for key, topic in given.items()}
    remaining = set(after.values())
    successors = defaultdict(set)
    for key, topic in before.items():
        if topic and topic not in remaining and after[key]:
            successors[topic].add(after[key])

    notes = [
        f"The topic {quoted(topic)} is read as {quoted(spellings[topic.casefold()])}."
        for topic in coming
        if topic not in remaining
    ]
    notes += [
        f"The topic {quoted(old)} becomes {some(sorted(new))}, for its assessors too."
        for old, new in successors.items()
    ]
    spelled = [
        replace(record, topic=after[record.id])
        if record.topic and record.topic != after[record.id]
        else record
        for record in records
    ]
    return TopicChanges(spelled, dict(successors), spellings, notes[:20])


def follow_topics(changes: TopicChanges) -> Planned:
    """A step that gives members the new names of their topics, once the photos are stored."""
    successors = {old: sorted(new) for old, new in changes.successors.items()}
    return step(_follow_topics, changes.spellings, successors)


def _follow_topics(
    study: Study, spellings: dict[str, str], successors: dict[str, list[str]]
) -> None:
    present = set(study.photos.values_list("topic", flat=True).distinct())
    for member in study.members.exclude(topics=[]):
        topics: set[str] = set()
        for topic in member.topics:
            spelled = topic if topic in present else spellings.get(topic.casefold(), topic)
            topics.update(successors.get(topic, [spelled]))
        if sorted(topics) != member.topics:
            member.topics = sorted(topics)
            member.save(update_fields=["topics"])
            drop_lost_claims(member)
