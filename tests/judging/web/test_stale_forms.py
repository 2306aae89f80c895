"""A page that was left open never overwrites what was done since."""

import pytest
from django.test import Client
from django.urls import reverse

from judging.assessing.assignments import claim_photo
from judging.models import Adjudication, Study
from judging.people.members import remove_member, renew_link, update_member
from judging.people.options import MemberChange
from judging.quality.adjudication import adjudicate
from judging.studies.editing import update_study
from scoring.core.grades import Grade
from scoring.core.records import PhotoRecord
from tests.cast import add_photos, grade, join, judge_all
from tests.forms import Browser, form_in

pytestmark = pytest.mark.django_db
SETTINGS = "/studies/shore/settings/"
STALE = "changed after you opened the page"


def page_of(member):
    return reverse("person", args=["shore", member.handle])


def test_old_settings_store_only_what_their_user_changed(study, admin):
    old = Browser(admin).form(SETTINGS, "Save")
    update_study(study=study, state="closed", economy=True, instructions="New.\n\nText.", depth=12)
    assert "has been kept" in old.send(overlap="3").text
    study.refresh_from_db()
    assert (study.state, study.economy, study.depth, study.overlap) == ("closed", True, 12, 3)
    assert study.instructions == "New.\n\nText."


def test_a_setting_that_both_changed_is_overruled_only_on_purpose(study, admin):
    old = Browser(admin).form(SETTINGS, "Save")
    update_study(study=study, state="closed", economy=True)
    page = old.send(state="paused", instructions="Mine.")
    assert "someone set state to &quot;closed&quot;" in page.text
    assert Study.objects.get().instructions != "Mine."
    form_in(page, "Save").send()
    study.refresh_from_db()
    assert (study.state, study.instructions, study.economy) == ("paused", "Mine.", True)


def test_an_old_page_of_a_person_gives_no_role_back(admin, researcher):
    old = Browser(admin).form(page_of(researcher), "Save")
    update_member(member=researcher, change=MemberChange(role="assessor"))
    old.send(topics=["city"])
    researcher.refresh_from_db()
    assert (researcher.role, researcher.topics) == ("assessor", ["city"])
    assert "someone set topics to &quot;city&quot;" in old.send(topics=["coast"]).text
    researcher.refresh_from_db()
    assert researcher.topics == ["city"]


@pytest.mark.parametrize("button", ["Make a new link", "Revoke", "Remove"])
def test_an_old_page_of_a_person_ends_no_newer_link(admin, assessor, button):
    old = Browser(admin).form(page_of(assessor), button)
    _, newer = renew_link(member=assessor)
    assert STALE in old.send().text
    assert Client().get(newer).status_code == 200


def test_an_old_page_brings_back_nobody_who_was_removed(admin, assessor):
    old = Browser(admin).form(page_of(assessor), "Make a new link")
    remove_member(member=assessor)
    assert STALE in old.send().text
    assessor.refresh_from_db()
    assert assessor.removed


@pytest.mark.parametrize("meanwhile", ["a ruling", "a changed vote"])
def test_an_old_dispute_overrules_nothing_newer(make_study, meanwhile):
    study = make_study(photos=1, overlap=2)
    admin = join(study, "admin-1", "admin")
    judge_all(join(study, "a"))
    [second] = judge_all(join(study, "b"), lambda _, tag: "not_good" if tag == "dog" else "good")
    old = Browser(admin).form(reverse("adjudication", args=["shore"]), "Not good")
    if meanwhile == "a ruling":
        adjudicate(member=admin, photo=study.photos.get(), tag="dog", grade=Grade.GOOD)
    else:
        grade(second, {"dog": "good"})
    assert STALE in old.send().text
    assert not Adjudication.objects.filter(grade="not_good").exists()


def test_an_old_page_removes_no_imageless_photos_that_came_later(study, admin):
    add_photos(study, PhotoRecord("p8"))
    old = Browser(admin).form("/studies/shore/photos/", "remove them")
    add_photos(study, PhotoRecord("p9"))
    page = old.send()
    assert STALE in page.text
    assert "2 photos removed" in form_in(page, "remove them").send().text


def test_an_old_page_deletes_no_grades_that_it_did_not_count(admin, assessor):
    old = Browser(admin).form("/studies/shore/delete/", "Delete this")
    grade(claim_photo(member=assessor), "good")
    page = old.send(name="shore")
    assert STALE in page.text
    assert "5 judgments" in page.text
    form_in(page, "Delete this").send()
    assert not Study.objects.exists()
