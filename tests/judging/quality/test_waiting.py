"""What a study waits for, and the ways out."""

import re

import pytest
from django.urls import reverse

from judging.assessing.assignments import claim_photo, release_photo
from judging.runs.importing import remove_run
from judging.runs.pool import build_pool
from judging.studies.editing import update_study
from scoring.core.records import PhotoRecord
from tests.cast import RUNS, add_photos, add_runs, grade, join, judge_all, signed_in
from tests.forms import Browser, form_in

pytestmark = pytest.mark.django_db
OVERVIEW, API = "/studies/shore/", "/api/v1/studies/shore/"
WAITING = reverse("waiting", args=["shore"])


def words(page):
    return " ".join(re.sub("<[^>]*>", "", page.text).split())


def time_left(admin):
    page = words(signed_in(admin).get(reverse("dashboard", args=["shore"])))
    return re.search("Time left(.*?)Disputed", page)[1].strip()


@pytest.mark.parametrize("broken", [False, True])
def test_a_photo_that_was_passed_on(admin, assessor, broken):
    passed = claim_photo(member=assessor)
    grade(passed, {"sea": "good"})
    release_photo(assignment=passed, broken=broken)
    judge_all(assessor)
    browser = Browser(admin)
    assert time_left(admin) == "Waiting for 1 photo"
    assert "See what is waiting" in browser.get(OVERVIEW).text
    progress = browser.get(API + "progress/").json()
    assert [progress[key] for key in ("seconds_left", "waiting_photos")] == [None, 1]
    page = browser.get(WAITING)
    assert f"{passed.photo.key} 4 grades to go" in words(page)
    assert "assessor-1. No assessor is left for it." in words(page)
    assert "Remove it" not in page.text

    assert "0 waiting photos" in form_in(page, "Offer it again").send().text
    assert [again.photo for again in judge_all(assessor)] == [passed.photo]
    assert time_left(admin) == "None"


def test_the_api_names_who_is_left_and_offers_again(study, admin, assessor):
    passed = claim_photo(member=assessor)
    release_photo(assignment=passed)
    join(study, "knows", topics=[passed.photo.topic])
    join(study, "does not", topics={"city", "coast"} - {passed.photo.topic})
    client = signed_in(admin)
    [row] = client.get(API + "waiting/").json()["results"]
    assert (row["passed_by"], row["open_to"]) == (["assessor-1"], ["knows"])
    client.post(API + "waiting/offer/", {"photo_ids": [row["photo_id"]]}, "application/json")
    assert client.get(API + "waiting/").json()["count"] == 0
    assert len(judge_all(assessor)) == 3


def test_a_photo_without_an_image(study, admin, assessor):
    add_photos(study, PhotoRecord("p9"))
    add_runs(study, RUNS, replace=True)
    build_pool(study=study)
    for _ in range(2):
        grade(claim_photo(member=assessor), "good")
    assert time_left(admin).endswith("without the waiting photos")
    judge_all(assessor)
    assert time_left(admin) == "Waiting for 1 photo"
    page = Browser(admin).get(WAITING)
    assert "Upload its image" in page.text
    assert "0 waiting photos" in form_in(page, "Remove it").send().text
    assert time_left(admin) == "None"


def test_too_few_assessors_and_a_closed_study(study, admin, researcher, assessor):
    update_study(study=study, overlap=2)
    judge_all(assessor)
    assert time_left(admin) == "Waiting for more assessors"
    join(study, "assessor-2")
    assert time_left(admin).startswith("1 minute")
    update_study(study=study, state="closed")
    assert time_left(admin) == "Waiting for you to open judging"
    update_study(study=study, overlap=1)
    for member in (admin, researcher):
        assert "Judging is closed." in signed_in(member).get(OVERVIEW).text


def test_a_tie_on_a_tag_that_left_the_pool_can_be_settled_on_the_page(make_study):
    study = make_study(photos=1, overlap=2)
    browser = Browser(join(study, "admin-1", "admin"))
    judge_all(join(study, "a"))
    judge_all(join(study, "b"), lambda _, tag: "not_good" if tag == "dog" else "good")
    remove_run(run=study.runs.get(system="beta"))
    build_pool(study=study)
    qrels = reverse("export_file", args=["shore", "qrels"])
    assert b"p1 0 dog 0" in browser.get(qrels).getvalue()
    assert "Settle the disputes" in browser.get(OVERVIEW).text
    page = browser.form(reverse("adjudication", args=["shore"]), "Good").send()
    assert "0 disputed tags" in page.text
    assert b"p1 0 dog 1" in browser.get(qrels).getvalue()
