"""The topics that assessors know."""

from collections import Counter
from collections.abc import Sequence

from judging.models import Member, Role, Study
from judging.queue.places import is_recruiting
from scoring.core.tags import clean
from scoring.errors import InputError, some


def study_topics(study: Study) -> list[str]:
    return sorted(study.photos.exclude(topic="").values_list("topic", flat=True).distinct())


def split_topics(study: Study, text: str) -> list[str]:
    """The topics in `A,B`. A comma that is part of one of the study's topics does not split."""
    known, parts, topics = set(study_topics(study)), text.split(","), []
    while parts:
        length = len(parts)
        while length > 1 and clean(",".join(parts[:length])) not in known:
            length -= 1
        topics.append(",".join(parts[:length]))
        del parts[:length]
    return topics


def known_topics(study: Study, topics: Sequence[str]) -> list[str]:
    """`topics`, checked against the photos' if there are any: a typo would leave someone idle."""
    wanted = sorted({clean(topic) for topic in topics} - {""})
    if wanted and study.photos.exists():
        known = study_topics(study)
        spellings = {topic.casefold(): topic for topic in known}
        wanted = sorted({t if t in known else spellings.get(t.casefold(), t) for t in wanted})
        if unknown := [topic for topic in wanted if topic not in known]:
            hint = f"Its topics are {some(known, 10)}." if known else "Its photos have no topics."
            raise InputError(f"The study has no topic {some(unknown)}. {hint}")
    return wanted


def may_choose_topics(member: Member) -> bool:
    return member.study.assessors_choose_topics and (member.chose_topics or not member.topics)


def must_choose_topics(member: Member) -> bool:
    """Someone who may choose does so before they get a photo."""
    undecided = may_choose_topics(member) and not member.chose_topics
    return undecided and member.study.photos.exclude(topic="").exists()


def available_assessors(study: Study) -> list[Member]:
    """The invited assessors who can sign in and be given photos."""
    assessors = study.members.filter(role=Role.ASSESSOR, place=None)
    return [member for member in assessors if member.may_hold_claims and member.has_access]


def lacks_assessors(study: Study) -> bool:
    too_few = len(available_assessors(study)) < study.overlap and not is_recruiting(study)
    return too_few or bool(topic_gaps(study))


def topic_gaps(study: Study) -> dict[str, int]:
    """The topics with work left that too few assessors know, each with the number who do."""
    if is_recruiting(study):
        return {}
    known = [member.topics for member in available_assessors(study)]
    know_all, named = known.count([]), Counter(topic for topics in known for topic in topics)
    photos = study.photos.exclude(topic="")
    if study.pools.exists():
        photos = photos.filter(pool__votes_missing__gt=0)
    topics = sorted(photos.values_list("topic", flat=True).distinct())
    knowing = {topic: know_all + named[topic] for topic in topics}
    return {topic: number for topic, number in knowing.items() if number < study.overlap}
