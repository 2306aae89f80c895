"""Topics have one spelling, and their assessors follow a new name."""

import pytest

from judging.people.topics import study_topics, topic_gaps
from scoring.core.records import PhotoRecord
from tests.cast import add_photos, join, judge_all, signed_in

pytestmark = pytest.mark.django_db


def set_topics(study, **topics):
    return add_photos(study, *(PhotoRecord(key, topic=topic) for key, topic in topics.items()))


@pytest.mark.parametrize(
    ("topics", "known", "photos"),
    [
        ({"p1": "seaside", "p3": "seaside"}, ["seaside"], ["p1", "p3"]),
        ({"p1": "Coast", "p3": "Coast"}, ["Coast"], ["p1", "p3"]),
        ({"p1": "cliff", "p3": "dune"}, ["cliff", "dune"], ["p1", "p3"]),
        ({"p1": "cliff"}, ["coast"], ["p3"]),
    ],
)
def test_assessors_follow_their_topic(study, topics, known, photos):
    coastal, urban = join(study, "a", topics=["coast"]), join(study, "b", topics=["city"])
    set_topics(study, **topics)
    assert dict(study.members.values_list("pk", "topics")) == {
        coastal.pk: known,
        urban.pk: ["city"],
    }
    assert sorted(each.photo.key for each in judge_all(coastal)) == photos


def test_topics_that_differ_in_case_are_one(study):
    summary = set_topics(study, p1="COAST", p7="Cars", p8="cars", p9="cars")
    assert study_topics(study) == ["cars", "city", "coast"]
    assert 'The topic "COAST" is read as "coast".' in summary.notes
    set_topics(study, p7="Cars", p8="Cars", p9="cars")
    assert study_topics(study) == ["cars", "city", "coast"]
    assert join(study, "a", topics=["CARS"]).topics == ["cars"]


def test_topics_that_were_typed_before_the_photos_came(make_study):
    study = make_study(photos=0)
    admin = join(study, "admin-1", "admin")
    join(study, "a", topics=["Cars"])
    set_topics(study, p1="cars")
    assert not topic_gaps(study)
    assert "No such photos" not in signed_in(admin).get("/studies/shore/people/").text
    set_topics(study, p1="", p2="boats")
    assert "No such photos" in signed_in(admin).get("/studies/shore/people/").text
