"""Hidden checks, and what the admin learns from them and does about it."""

import csv
import io
import json
import re

import pytest

from judging.assessing.checks import read_checks
from judging.crowd.review import review_workers
from judging.crowd.workers import leave_out
from judging.models import Assignment, GradeChange, Judgment, Place
from judging.queue import sample
from judging.queue.progress import study_progress
from tests.cast import command, join, judge_all, signed_in
from tests.forms import Browser, form_in
from tests.judging.queue import test_budget as budget
from tests.workers import CODE, THEMES, Person, call_of, careful, finished, one_key, settle


def checks_of(person):
    assignments = person.worker.member.assignments.filter(state="done")
    return [
        (each.photo.key, tag, check)
        for each in assignments
        for tag, check in read_checks(each.checks).items()
        if check.kind
    ]


def exported(*arguments):
    return command("export", "shore", *arguments, "-o", "-")[0]


def pairs(text):
    return {(row["photo_id"], row["tag"]) for row in csv.DictReader(io.StringIO(text))}


def test_made_up_checks_come_from_other_photos_and_never_become_votes(study):
    pool = pairs(exported("pool"))
    person = finished(call_of(study, quota=12, checks=7), "w1", one_key)
    checks = checks_of(person)
    assert len({tag for _, tag, _ in checks}) == 7 and {check.kind for *_, check in checks} == {
        "made_up"
    }
    assert all((key, tag) not in pool and any(tag in t for t in THEMES) for key, tag, _ in checks)
    assert pairs(exported("pool")) == pairs(exported("judgments")) == pool
    assert len(exported("qrels").splitlines()) == GradeChange.objects.count() == len(pool) == 48


def test_settled_checks_are_good_and_bad_tags_of_the_admin_s_and_give_no_vote(study, admin):
    photo = settle(admin, "p5")
    settle(admin, "p6", for_practice=True)
    call = call_of(study, quota=5, checks=4)
    for number, choose in enumerate([careful, one_key]):
        person = Person(call, f"w{number}").join()
        Place.objects.update(practice=[])
        assert len(person.judge(choose)) == 5
        assert {(key, tag) for key, tag, _ in checks_of(person)} == {("p5", t) for t in THEMES[5]}
    assert not Judgment.objects.filter(photo=photo).exists()
    assert [each.conduct.checks_passed for each in review_workers(study)] == [4, 2]
    page = signed_in(admin).get("/studies/shore/crowd/workers/").text
    assert "tags that an admin had settled" in page and "made-up" not in page


def test_a_settled_tag_that_an_assessor_graded_the_other_way_is_no_check(themed):
    study = themed(overlap=2)
    judge_all(join(study, "assessor-1"), lambda key, tag: "good")
    settle(join(study, "admin-1", "admin"), "p5")
    person = finished(call_of(study, checks=4), "w1")
    assert {tag for _, tag, check in checks_of(person) if check.good is not False} == {
        *THEMES[5][:2]
    }
    assert not any(check.kind == "settled" and not check.good for *_, check in checks_of(person))


@pytest.mark.parametrize("settled", [False, True])
def test_a_check_is_sent_saved_undone_and_read_back_as_any_tag_is(study, admin, settled):
    if settled:
        settle(admin, "p5")
    person, shapes, kinds = Person(call_of(study, quota=4, checks=4)).join(), set(), set()

    def seen(assignment, tag):
        path = f"/api/v1/studies/shore/judging/assignments/{assignment['id']}/"
        [item] = (i for i in person.get(path).json()["tags"] if i["tag"] == tag)
        return item["grade"], bool(item["stamp"]), tuple(item)

    while assignment := person.claim():
        hidden = Assignment.objects.get(handle=assignment["id"]).checks or {}
        for item in assignment["tags"]:
            steps = [seen(assignment, item["tag"])]
            for grade in ("good", None, "dont_know"):
                receipt = person.grade(assignment, lambda *_, g=grade: g, [item["tag"]])
                steps.append((*seen(assignment, item["tag"]), *receipt["refusals"], *receipt))
            shapes.add(tuple(steps))
            kinds.add(item["tag"] in hidden)
    assert kinds == {True, False} and len(shapes) == 1
    person.get("/studies/shore/judge/earlier/")
    assert not re.search(r"made.up|settled|\"(kind|checks?)\"", "".join(person.sent[2:]))


def test_checks_stand_anywhere_among_a_photo_s_tags(themed):
    person = finished(call_of(themed(photos=40), quota=40, checks=120), "w1")
    places = [
        each.tags.index(tag) / (len(each.tags) - 1)
        for each in person.worker.member.assignments.all()
        for tag in each.checks or ()
    ]
    # The standard error is 0.03.
    assert len(places) > 100 and abs(sum(places) / len(places) - 0.5) < 0.16


@pytest.fixture
def crowd(themed):
    study = themed(overlap=4)
    call = call_of(study, quota=12, checks=6)
    people = [finished(call, f"careful{n}") for n in range(3)] + [finished(call, "lazy", one_key)]
    return study, people, Browser(join(study, "admin-1", "admin"))


def test_the_page_flags_the_careless_says_why_and_shows_their_missed_checks(crowd):
    study, people, admin = crowd
    page = admin.get("/studies/shore/crowd/workers/").text
    assert page.count(">Flagged<") == 1 and page.index(">lazy<") < page.index(">careful0<")
    assert "Missed 6 of 6 checks. Gave “good” 54 times in a row." in page
    assert "made-up bad tags" in page
    assert ">careful0,careful1,careful2</textarea>" in page and ">lazy</textarea>" in page
    own = admin.get(f"/studies/shore/crowd/workers/{people[3].worker.member.handle}/").text
    assert all(f"<bdi>{tag}</bdi>" in own for _, tag, _ in checks_of(people[3]))
    assert CODE in people[3].own_page().text and not study.members.filter(excluded=True)


def test_leaving_out_is_one_reversible_click_and_the_report_says_so(crowd):
    study, people, admin = crowd

    def methods():
        return json.loads(command("report", "shore", "--format", "json")[0])["methods"]

    assert "4 workers from an open call took part" in methods()
    assert "No worker was left out" in methods() and "made-up bad tags" in methods()
    page = admin.form("/studies/shore/crowd/workers/", "Leave out").send_twice(cookies_arrive=True)
    assert people[3].worker.member.excluded and study_progress(study).grades_left == 48
    assert "left out 1 worker: 1 had been flagged for missing at least 2 checks" in methods()
    assert "left out 1 worker" in " ".join(command("report", "shore")[0].split())
    assert Person(people[0].call, "fifth").join().claim()
    form_in(page, "Take back").send()
    assert study_progress(study).grades_left == 0 and "No worker was left out" in methods()
    leave_out(worker=people[0].worker)
    assert "left out 1 worker: 1 had no flag" in methods()


def test_the_pay_sheet_has_a_row_for_each_place(crowd):
    _, people, admin = crowd
    leave_out(worker=people[3].worker)
    Person(people[0].call, "begun").join().judge(photos=2)
    text = exported("workers")
    assert admin.get("/studies/shore/crowd/workers.csv").getvalue().decode("utf-8-sig") == text
    rows = list(csv.DictReader(io.StringIO(text)))
    columns = ("worker_id", "state", "earned_code", "photos", "left_out")
    assert text.startswith("worker_id,")
    assert [[row[name] for name in columns] for row in rows[2:]] == [
        ["careful2", "finished", "true", "12", "false"],
        ["lazy", "finished", "true", "12", "true"],
        ["begun", "working", "false", "2", "false"],
    ]
    figures = ("checks_passed", "agreement", "dont_know_share", "longest_run", "median_seconds")
    assert [rows[3][name] for name in figures] == ["0", "0.5", "0.0", "54", "1.5"]


@pytest.mark.django_db
def test_a_call_works_in_a_study_with_a_budget_and_checks_cost_none_of_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = budget.make()
    call = call_of(study, quota=40, places=20, checks=10)
    people = []
    while study.will_draw_more or study_progress(study).grades_left:
        people.append(person := Person(call, f"w{len(people)}").join())
        while (answer := person.api("judge_next", {}))["status"] != "no_more":
            if assignment := answer["assignment"]:
                key = Assignment.objects.get(handle=assignment["id"]).photo.key
                person.grade(assignment, lambda _, tag, key=key: budget.truth(key, tag))
            else:
                assert answer["status"] == "preparing"
                sample.advance(study)
        assert CODE in person.own_page().text
        study.refresh_from_db()
    assert len(checks_of(people[0])) == 10
    assert 580 < Judgment.objects.count() == study.grades_drawn <= 600
    assert set(Judgment.objects.values_list("photo__key", "tag")) == set(budget.asked(study))
    assert not budget.report(study)["provisional"] and budget.covers(study)
