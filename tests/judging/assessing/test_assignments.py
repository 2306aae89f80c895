"""Who is given which photo."""

from datetime import timedelta

import pytest
from django.db.models import F

from judging.assessing import desk
from judging.assessing.assignments import claim_photo, release_photo
from judging.models import Assignment, Judgment
from judging.people.members import choose_topics, update_member
from judging.people.options import MemberChange
from judging.photos.importing import import_photos
from judging.quality.importing import import_judgments
from judging.runs.pool import build_pool
from judging.studies.editing import update_study
from scoring.core.grades import Grade
from scoring.core.records import JudgmentRecord, PhotoRecord, Reading
from tests.cast import add_runs, grade, join, judge_all


def wait(**time):
    Assignment.objects.update(expires_at=F("expires_at") - timedelta(**time))


def status(member):
    return desk.offer(member, claim_photo(member=member))["status"]


def state(assignment):
    return Assignment.objects.get(pk=assignment.pk).state


@pytest.fixture
def pair(make_study):
    """A study of one photo, and two assessors."""
    study = make_study("single", photos=1)
    return join(study, "a"), join(study, "b")


def test_a_claim_is_kept_for_29_idle_minutes_and_lapses_after_30(pair):
    a, b = pair
    first = claim_photo(member=a)
    wait(minutes=29)
    assert status(b) == "held_by_others"
    grade(first, {"sea": "good"})
    wait(minutes=29)
    assert claim_photo(member=b) is None
    wait(minutes=1)
    assert sorted(claim_photo(member=b).tags) == ["car", "dog", "new york", "sun"]


def test_grades_after_a_lapse_are_extra_votes_and_leave_the_new_claim_alone(pair):
    a, b = pair
    first = claim_photo(member=a)
    grade(first, {"sea": "good"})
    wait(minutes=30)
    second = claim_photo(member=b)
    assert grade(first, "not_good") == [None] * 5
    assert claim_photo(member=b) == second
    grade(second, "good")
    late = Judgment.objects.filter(late=True)
    assert sorted(late.values_list("member__name", "tag")) == [
        ("a", tag) for tag in ["car", "dog", "new york", "sun"]
    ]
    grade(first, "good")
    grade(second, "very_good")
    assert (late.count(), Judgment.objects.count()) == (4, 9)


def test_someone_who_comes_back_finds_the_photo_in_the_same_order(make_study):
    study = make_study(photos=2)
    a, b = join(study, "a"), join(study, "b")
    grade(claim_photo(member=a), "good")
    first = claim_photo(member=a)
    grade(first, {"sea": "good"})
    wait(days=7)
    update_member(
        member=b, change=MemberChange(topics=[study.photos.exclude(pk=first.photo_id).get().topic])
    )
    assert claim_photo(member=b) is None
    assert state(first) == "lapsed"
    again = claim_photo(member=a)
    assert (again.handle, again.tags, again.state) == (first.handle, first.tags, "held")


def test_a_photo_loaded_ahead_goes_to_someone_without_work_but_not_to_their_own_preload(study):
    a, b = join(study, "a"), join(study, "b")
    shown = claim_photo(member=a)
    near = claim_photo(member=a, skip=[shown.handle], ahead=True)
    far = claim_photo(member=a, skip=[shown.handle, near.handle], ahead=True)
    taken = claim_photo(member=b)
    assert taken.photo_id == far.photo_id
    assert claim_photo(member=b, skip=[taken.handle], ahead=True) is None
    assert desk.standing(a)["held"] == [shown.handle, near.handle]
    assert (
        claim_photo(member=a, skip=[shown.handle, near.handle], ahead=True, showing=far.handle)
        is None
    )
    assert state(far) == "lapsed"


@pytest.mark.parametrize("looks", [True, False])
def test_a_photo_is_safe_while_its_assessor_turns_the_page_and_once_they_look_at_it(
    make_study, looks
):
    study = make_study(photos=2)
    a, b = join(study, "a"), join(study, "b")
    shown = claim_photo(member=a)
    ahead = claim_photo(member=a, skip=[shown.handle], ahead=True)
    wait(minutes=5)
    grade(shown, "good")
    assert status(b) == "held_by_others"
    if looks:
        claim_photo(member=a, ahead=True, showing=ahead.handle)
    wait(seconds=20)
    assert status(b) == ("held_by_others" if looks else "judging")


@pytest.mark.parametrize(("broken", "word"), [(False, "passed"), (True, "broken")])
def test_a_photo_passed_on_keeps_its_grades_and_does_not_come_back(pair, broken, word):
    a, b = pair
    first = claim_photo(member=a)
    grade(first, {"sea": "good"})
    release_photo(assignment=first, broken=broken)
    assert (state(first), status(a)) == (word, "left_for_others")
    assert [len(assignment.tags) for assignment in judge_all(b)] == [4]
    assert (status(a), status(b), Judgment.objects.count()) == ("done", "done", 5)


def test_passing_a_finished_photo_changes_nothing(pair):
    [done] = judge_all(pair[0])
    release_photo(assignment=done, broken=True)
    assert state(done) == "done"


def test_someone_without_work_is_told_why(make_study):
    study = make_study(photos=1, pooled=False, overlap=2)
    a, b = join(study, "a"), join(study, "b")
    assert status(a) == "not_ready"
    build_pool(study=study)
    for word in ("paused", "closed"):
        update_study(study=study, state=word)
        assert status(a) == word
    update_study(study=study, state="open")
    judge_all(a)
    assert status(a) == "left_for_others"
    held = claim_photo(member=b)
    assert (status(a), status(join(study, "c"))) == ("left_for_others", "held_by_others")
    grade(held, "good")
    assert status(a) == "done"


def test_photos_come_from_the_assessors_topics_also_after_a_change(make_study):
    study = make_study(photos=6, assessors_choose_topics=True)
    a = join(study, "a")
    choose_topics(member=a, topics=["city"])
    assert claim_photo(member=a).photo.topic == "city"
    choose_topics(member=a, topics=["coast"])
    assert sorted(assignment.photo.key for assignment in judge_all(a)) == ["p1", "p3", "p5"]
    a.refresh_from_db()
    assert status(a) == "left_for_others"


def test_a_photo_follows_its_topic_when_it_is_imported_again(study):
    import_photos(
        study=study,
        photos=Reading([PhotoRecord("p1", topic="city"), PhotoRecord("p2", topic="coast")]),
    )
    assert [
        assignment.photo.key for assignment in judge_all(join(study, "a", topics=["city"]))
    ] == ["p1"]


def test_a_late_system_asks_only_for_its_new_tags_and_earlier_assessors_first(make_study):
    study = make_study(photos=12)
    a, b = join(study, "a"), join(study, "b")
    mine = {a: [], b: []}
    for member in [a, b] * 5:
        mine[member].append((assignment := claim_photo(member=member)).photo_id)
        grade(assignment, "good")
    add_runs(study, {"late": ["sun", "moon", "sea", "boat"]})
    build_pool(study=study)
    done = judge_all(b)
    assert [assignment.photo_id for assignment in done[:5]] == mine[b]
    assert [assignment.photo_id for assignment in done[7:]] == mine[a]
    assert [len(assignment.tags) for assignment in done] == [2] * 5 + [7] * 2 + [2] * 5
    assert sorted(done[0].tags) == ["boat", "moon"]


def test_imported_votes_fill_slots_and_finish_a_claim(pair):
    a, b = pair
    held = claim_photo(member=a)
    records = [JudgmentRecord("p1", tag, Grade.GOOD, assessor="a") for tag in held.tags]
    import_judgments(study=a.study, judgments=Reading(records), source="votes.csv")
    assert (status(a), status(b), state(held)) == ("done", "done", "done")


def test_photos_are_offered_in_random_order_and_tags_are_shuffled_for_each_assessor(make_study):
    study = make_study(photos=20, overlap=2, runs={"one": list("abcdefghij")})
    first, second = (judge_all(join(study, name)) for name in "ab")
    assert [assignment.photo_id for assignment in first] != sorted(
        assignment.photo_id for assignment in first
    )
    assert len({tuple(assignment.tags) for assignment in first + second}) > 35


def test_progress_counts_own_photos_and_the_grades_of_the_whole_study(make_study):
    study = make_study(photos=2, overlap=2)
    a, b = join(study, "a"), join(study, "b")
    judge_all(a)
    grade(claim_photo(member=b), {"sea": "good"})
    assert [(desk.standing(m)["finished"], desk.standing(m)["study_percent"]) for m in (a, b)] == [
        (2, 55),
        (0, 55),
    ]


def test_a_large_studys_progress_is_counted_now_and_then_and_at_the_end(assessor, monkeypatch):
    monkeypatch.setattr(desk, "COUNTED_EVERY_TIME", 2)
    monkeypatch.setattr(desk, "COUNT_LIFETIME_SECONDS", 3600)
    assert desk.standing(assessor)["study_percent"] == 0
    judge_all(assessor)
    assert (desk.standing(assessor)["finished"], desk.standing(assessor)["study_percent"]) == (3, 0)
    assert desk.offer(assessor, None)["study_percent"] == 100
