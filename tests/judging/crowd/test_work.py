"""Practice, the quota, and the completion code."""

import re

import pytest
from django.utils import timezone

from judging.crowd.calls import update_call
from judging.crowd.workers import leave_out
from judging.models import Assignment, GradeChange, Judgment, Place
from judging.queue.places import place_counts
from judging.studies.editing import update_study
from tests.cast import command, join, judge_all
from tests.forms import form_in
from tests.workers import CODE, URL, Person, call_of, careful, finished, let_time_pass, settle


def test_neither_code_nor_url_is_sent_before_the_last_grade_is_stored(study):
    person = Person(call_of(study, completion_url=URL)).join()
    person.judge(photos=2)
    last = person.claim()
    *most, final = [item["tag"] for item in last["tags"]]
    assert person.grade(last, tags=most)["finished"] == 2
    person.own_page("?finished"), person.open(), person.get("/"), person.get("/studies/shore/")
    person.get("/studies/shore/judge/")
    assert person.grade(last, tags=[final])["finished"] == 3
    assert "SECRET" not in "".join(person.sent) and Judgment.objects.count() == 12
    for page in (person.own_page("?finished"), person.open()):
        assert CODE in page.text and f'href="{URL}"' in page.text


def test_with_only_a_url_the_worker_is_sent_there_and_can_see_it_again(study):
    person = finished(call_of(study, completion_code="", completion_url=URL), "w1")
    assert person.own_page("?finished", follow=False)["Location"] == URL
    assert f'href="{URL}"' in person.open().text


def test_passed_photos_do_not_count_and_nobody_gets_more_than_their_quota(call):
    person = Person(call).join()
    passed = person.claim()
    assert person.api("judge_release", {}, passed["id"])["finished"] == 0
    held = []
    while assignment := person.claim(skip=[each["id"] for each in held], ahead=bool(held)):
        held.append(assignment)
    assert len(held) == 3
    assert [person.grade(each)["finished"] for each in held] == [1, 2, 3]
    assert all("not needed" in refusal for refusal in person.grade(passed)["refusals"])
    assert person.api("judge_next", {})["status"] == "no_more"
    assert Judgment.objects.count() == 12


def test_a_passed_photo_that_is_graded_after_all_takes_the_turn_of_another(call):
    person = Person(call).join()
    passed = person.claim()
    person.api("judge_release", {}, passed["id"])
    person.judge(photos=2)
    spare = person.claim()
    assert person.grade(passed)["finished"] == 3
    assert Assignment.objects.get(handle=spare["id"]).state == "lapsed"


def test_when_the_work_runs_out_the_worker_gets_the_code(themed):
    person = finished(call_of(themed(photos=2)), "w1")
    assert CODE in person.own_page().text and "needs no more photos" in person.page.text
    assert (person.place.state, person.place.photos_done) == ("work_ran_out", 2)


@pytest.mark.parametrize(
    ("stop", "state"),
    [
        (lambda person: update_call(call=person.call, state="closed"), "closed"),
        (lambda person: update_study(study=person.call.study, state="closed"), "closed"),
        (lambda person: leave_out(worker=person.worker), "left_out"),
    ],
)
def test_a_worker_who_is_cut_short_gets_the_code(call, stop, state):
    person = Person(call).join()
    person.judge(photos=1)
    stop(person)
    assert person.place.earned_code
    assert person.api("judge_next", {})["status"] == "no_more"
    assert CODE in person.own_page().text and person.place.state == state
    assert not Assignment.objects.filter(state="held").exists()


def test_closing_a_call_loses_no_grade_that_is_on_its_way(call):
    person = Person(call).join()
    assignment = person.claim()
    update_call(call=call, state="closed")
    closed_at = timezone.now()
    assert not any(person.grade(assignment)["refusals"]) and Judgment.objects.count() == 4
    assert person.place.active_at > closed_at


def test_a_paused_call_lets_those_at_work_finish(call):
    person = Person(call).join()
    update_call(call=call, state="paused")
    assert len(person.judge()) == 3 and CODE in person.own_page().text


def test_in_a_paused_study_a_worker_may_wait_or_stop(call):
    waits, stops = Person(call, "waits").join(), Person(call, "stops").join()
    update_study(study=call.study, state="paused")
    assert all(CODE not in each.own_page().text for each in (waits, stops))
    late = form_in(waits.page, "Stop here")
    assert CODE in stops.press("Stop here").text
    update_study(study=call.study, state="open")
    assert CODE not in late.send().text and len(waits.judge()) == 3


@pytest.mark.parametrize("then", ["open", "closed"])
def test_waiting_out_a_pause_is_not_idling(study, then):
    call = call_of(study, places=2)
    gone = Person(call, "gone").join()
    let_time_pass()
    waits = Person(call, "waits").join()
    update_study(study=study, state="paused")
    let_time_pass(600)
    update_study(study=study, state=then)
    assert (gone.place.state, waits.place.state) == (
        "abandoned",
        {"open": "working"}.get(then, then),
    )
    let_time_pass()
    assert waits.place.state == {"open": "abandoned"}.get(then, then)


@pytest.mark.parametrize(
    "change",
    [
        lambda person: leave_out(worker=person.worker),
        lambda person: update_study(study=person.call.study, state="paused"),
    ],
)
def test_what_happens_after_a_place_is_abandoned_earns_no_code(call, change):
    person = Person(call).join()
    let_time_pass()
    change(person)
    assert "Your place was given up" in person.open().text
    assert person.claim() is None and person.place.state == "abandoned"


def test_choosing_a_topic_with_few_photos_is_no_short_cut(themed):
    person = Person(call_of(themed(photos=4, assessors_choose_topics=True))).join()
    person.press("Start judging", topics=["city"])
    assert len(person.judge()) == 2
    assert "of 3 photos" in person.own_page("?finished").text
    assert len(person.judge()) == 1 and CODE in person.own_page().text


def test_passing_on_everything_is_no_short_cut(themed):
    person, passed = Person(call_of(themed(photos=4))).join(), []
    while assignment := person.claim():
        person.api("judge_release", {}, assignment["id"])
        passed.append(assignment)
    judge_all(join(person.call.study, "assessor-1"))
    for assignment in passed[:2]:
        assert f"?photo={assignment['id']}" in person.own_page("?finished").text
        assert CODE not in person.page.text and not person.place.earned_code
        person.grade(assignment)
    assert CODE in person.own_page().text


def test_with_the_code_in_hand_a_grade_can_be_changed_but_not_taken_back(call):
    person = Person(call).join()
    last = person.judge()[-1]
    assert not any(person.grade(last, lambda *_: None)["refusals"])
    assert CODE not in person.own_page().text
    person.grade(last)
    assert CODE in person.own_page().text
    assert all(person.grade(last, lambda *_: None)["refusals"])
    assert not any(person.grade(last, lambda *_: "very_good")["refusals"])


def practise(person, choose):
    page = person.page.text
    title, handle = re.search(r"Photo \d+", page)[0], re.search(r'"photo" value="(\w+)', page)[1]
    tags = re.findall(r"<legend><bdi>(.*?)<", page)
    assert "Because" not in page
    answers = "".join(f"&{n}={choose(title, tag)}" for n, tag in enumerate(tags))
    return person.own_page(f"?photo={handle}{answers}").text


def test_practice_shows_the_answers_and_reasons_and_gives_no_vote(study, admin):
    photos = [settle(admin, key, for_practice=True) for key in ("p1", "p2")]
    changes, person = GradeChange.objects.count(), Person(call_of(study))
    assert "practise on 2 more photos" in person.open().text
    assert "Practice 1 of 2" in person.join().page.text and person.claim() is None
    assert all(person.browser.get(photo.image_src).status_code == 200 for photo in photos)
    assert "Practice 1 of 2" in person.get("/studies/shore/judge/").text
    answers = practise(person, lambda title, tag: "very_good")
    assert answers.count("You agree") == answers.count("You differ") == 2
    assert answers.count("Because of") == 4
    again = form_in(person.page, "Next practice")
    assert "Practice 2 of 2" in person.press("Next practice").text
    assert "Practice 2 of 2" in again.send().text
    assert practise(person, careful).count("You agree") == 4
    assert "of 3 photos" in person.press("Start judging").text
    assert GradeChange.objects.count() == changes and not Judgment.objects.exists()
    assert person.place.photos_done == 0


@pytest.mark.parametrize("to_the_end", [True, False])
def test_an_admin_s_trial_takes_no_place_holds_no_photo_and_leaves_no_vote(themed, to_the_end):
    study = themed(photos=4)
    admin = join(study, "admin-1", "admin")
    settle(admin, "p1", for_practice=True)
    call = call_of(study, places=1, checks=2)
    person = Person(call, signed_in_as=admin)
    person.get("/studies/shore/crowd/1/try/")
    person.press("I agree")
    practise(person, careful)
    start = person.press("Start judging").context["start"]
    person.headers = {"Tagpool-Assessor": start["assessor"]}
    before = command("export", "shore", "pool", "-o", "-")
    assert len(person.judge(photos=3 if to_the_end else 1)) == (3 if to_the_end else 1)
    assert command("export", "shore", "pool", "-o", "-") == before
    assert not Judgment.objects.exists() and place_counts(call) == (0, 0, 0)
    if not to_the_end:
        assert person.claim() and len(judge_all(join(study, "assessor-1"))) == 3
    page = person.own_page() if to_the_end else person.press("Skip to the end")
    assert CODE in page.text and "This is your trial" in page.text
    assert not Assignment.objects.filter(place=Place.objects.get()).exists()
    for path in ("people/", "crowd/workers/", "judging/"):
        assert "trial-" not in person.get(f"/studies/shore/{path}").text
