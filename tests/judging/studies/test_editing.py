"""Creating a study and changing its settings."""

import pytest
from django.db import IntegrityError, transaction

from judging.assessing.assignments import claim_photo
from judging.models import Judgment, Study
from judging.queue.progress import study_progress
from judging.runs.pool import build_pool
from judging.studies.editing import create_study, update_study
from scoring.errors import InputError
from tests.cast import grade, join, judge_all

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"slug": "shore"}, "already a study"),
        ({"slug": "a/b"}, "cannot be a study’s name"),
        ({"slug": "x", "depth": 0}, "depth"),
        ({"slug": "x", "overlap": 21}, "overlap"),
        ({"slug": "x", "normalize": "stem"}, "normalize"),
        ({"slug": "x", "shown_fields": ["gold_tags"]}, 'cannot be "gold_tags"'),
    ],
)
def test_a_bad_study_is_refused(study, arguments, message):
    with pytest.raises(InputError, match=message):
        create_study(**arguments)
    assert Study.objects.count() == 1


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"normalize": "flickr"}, "spelt"),
        ({"depth": 2}, "cannot go below 10"),
        ({"own_tags": "drop"}, "own tags"),
        ({"shown_fields": ["title"]}, "present context"),
    ],
)
def test_a_change_that_would_invalidate_grades_is_refused(study, assessor, change, reason):
    grade(claim_photo(member=assessor), "good")
    with pytest.raises(InputError, match=reason):
        update_study(study=study, state="paused", **change)
    assert Study.objects.get(pk=study.pk).state == "open"


def test_before_any_grade_new_rules_take_back_the_pool(study, assessor):
    claim_photo(member=assessor)
    update_study(study=study, depth=1)
    assert claim_photo(member=assessor) is None
    build_pool(study=study)
    assert sorted(claim_photo(member=assessor).tags) == ["sea", "sun"]


def test_a_deeper_pool_and_more_overlap_ask_for_just_what_is_missing(make_study):
    study = make_study(depth=1)
    first = join(study, "first")
    judge_all(first)
    update_study(study=study, depth=2, overlap=2)
    build_pool(study=study)
    assert [a.tags for a in judge_all(first)] == [["new york"]] * 3
    assert study_progress(study).grades_left == 9


@pytest.mark.parametrize(("share", "doubled"), [(1, 1), (25, 5), (26, 6), (100, 20)])
def test_overlap_goes_to_the_given_share_of_photos(make_study, share, doubled):
    study = make_study(photos=20, overlap=2, overlap_share=share)
    assert [len(judge_all(join(study, name))) for name in "abc"] == [20, doubled, 0]


def test_the_database_itself_refuses_a_second_vote_and_an_unknown_grade(study, assessor):
    vote = {"photo": study.photos.first(), "member": assessor}
    Judgment.objects.create(**vote, tag="sea", grade="good")
    for tag, value in (("sea", "not_good"), ("sun", "")):
        with pytest.raises(IntegrityError), transaction.atomic():
            Judgment.objects.create(**vote, tag=tag, grade=value)
