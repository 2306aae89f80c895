"""The topics that assessors know."""

from collections import Counter
from collections.abc import Sequence

from judging.models import Member, Role, Study
from scoring.core.tags import clean
from scoring.errors import InputError, some


def study_topics(study: Study) -> list[str]:
    return sorted(study.photos.exclude(topic="").values_list("topic", flat=True).distinct())


def split_topics(study: Study, text: str) -> list[str]:
    """The topics in `A,B`. A comma that is part of one of the study's topics does not split."""
    known, parts, topics = set(study_topics(study)), text.split(","), []
    while parts:
        length = next(
            (n for n in range(len(parts), 1, -1) if clean(",".join(parts[:n])) in known), 1
        )
        topics.append(",".join(parts[:length]))
        del parts[:length]
    return topics


def known_topics(study: Study, topics: Sequence[str]) -> list[str]:
    """`topics`, checked against the photos' if there are photos yet: a typo would leave someone
    without work.
    """
    wanted = sorted({clean(topic) for topic in topics} - {""})
    if wanted and study.photos.exists():
        known = study_topics(study)
        if unknown := [topic for topic in wanted if topic not in known]:
            hint = f"Its topics are {some(known, 10)}." if known else "Its photos have no topics."
            raise InputError(f"The study has no topic {some(unknown)}. {hint}")
    return wanted


def may_choose_topics(member: Member) -> bool:
    return member.study.assessors_choose_topics and (member.chose_topics or not member.topics)


def topic_gaps(study: Study) -> dict[str, int]:
    """The topics with work left that fewer assessors know than each photo needs, with the number
    who do.
    """
    assessors = study.members.filter(role=Role.ASSESSOR, excluded=False, removed=False)
    known = [member.topics for member in assessors if member.has_access]
    everything, named = known.count([]), Counter(topic for topics in known for topic in topics)
    photos = study.photos.exclude(topic="")
    if study.pools.exists():
        photos = photos.filter(pool__votes_missing__gt=0)
    topics = sorted(photos.values_list("topic", flat=True).distinct())
    return {
        topic: everything + named[topic]
        for topic in topics
        if everything + named[topic] < study.overlap
    }
