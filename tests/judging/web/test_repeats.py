"""One intent is one action: a form that is sent twice, and a page that is reloaded."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from judging.jobs.worker import run_ready_jobs
from judging.models import Account, ApiToken, Study
from judging.people import members
from judging.people.accounts import reset_path, setup_path
from judging.people.api_tokens import create_token, use_token
from judging.people.options import Invitation
from tests.forms import Browser

pytestmark = pytest.mark.django_db
PASSWORD = "a long enough phrase"
NEW_ACCOUNT = {"username": "user1", "password": PASSWORD, "again": PASSWORD}
PEOPLE, RUNS = "/studies/shore/people/", "/studies/shore/runs/"


@pytest.fixture(params=[True, False], ids=["cookies arrive", "cookies are lost"])
def twice(request):
    """Sends a form twice, and gives the page on which that ends, which must show no error."""

    def twice(form, **typed):
        page = form.send_twice(cookies_arrive=request.param, **typed)
        assert page.status_code == 200
        assert '<p class="notice error" role="alert">' not in page.text
        return page

    return twice


@pytest.fixture
def root():
    return Account.objects.create_superuser("root", password=PASSWORD)


def link_for(study, name, **options):
    return members.invite(study=study, invitation=Invitation(names=[name], **options))[0][1]


def links_in(page):
    return [urlsplit(link).path for link in re.findall(r'value="(http[^"]+)"', page.text)]


def works(link):
    return Client().get(link).status_code == 200


def path_of(page):
    return page.wsgi_request.path


def all_that_is_stored():
    sessions = [session.get_decoded() for session in Session.objects.all()]
    return str([sessions, *(list(model.objects.values()) for model in apps.get_models())])


def run_file(tag="sky"):
    return SimpleUploadedFile("gamma.csv", f"photo_id,tag\np1,{tag}\n".encode())


def test_start_judging(study, twice):
    page = twice(Browser().form(link_for(study, "a"), "Start judging"))
    assert path_of(page) == reverse("judge", args=["shore"])


def test_signing_in_and_out(root, twice):
    browser = Browser()
    page = twice(browser.form("/sign-in/", "Sign in"), username="root", password=PASSWORD)
    assert path_of(page) == "/"
    page = twice(browser.form("/", "Sign out"))
    assert page.wsgi_request.get_full_path() == "/sign-in/"


def test_the_first_admin(twice):
    assert path_of(twice(Browser().form(setup_path(), "Create the account"), **NEW_ACCOUNT)) == "/"


def test_choosing_changing_and_resetting_a_password(admin, twice):
    browser = Browser(admin)
    assert "Password saved" in twice(browser.form("/account/", "Save"), **NEW_ACCOUNT).text
    new = dict.fromkeys(["new_password1", "new_password2"], "another long phrase")
    page = twice(browser.form("/account/", "Save"), old_password=PASSWORD, **new)
    assert "Password saved" in page.text
    assert path_of(twice(Browser().form(reset_path(Account.objects.get()), "Save"), **new)) == "/"


def test_adding_a_study_to_ones_account(study, twice):
    browser = Browser(Account.objects.create_user("user1", password=PASSWORD))
    page = twice(browser.form(link_for(study, "r", role="researcher"), "Add this study"))
    assert path_of(page) == "/studies/shore/"


def test_creating_and_deleting_a_study(root, twice):
    browser = Browser(root)
    assert path_of(twice(browser.form("/new-study/", "Create"), slug="new")) == "/studies/new/"
    page = twice(browser.form("/studies/new/delete/", "Delete this"), name="new")
    assert "has been deleted" in page.text
    assert not Study.objects.exists()


def test_links_outlive_a_second_click_and_a_reload_and_are_not_stored(admin, twice):
    browser = Browser(admin)
    page = twice(browser.form(PEOPLE, "Make the links"), names="b\na")
    links = links_in(page)
    assert [works(link) for link in links] == [True, True]
    assert page.wsgi_request.method == "GET"
    assert links_in(browser.get(path_of(page))) == links
    stored = all_that_is_stored()
    assert not [link for link in links if link.split("/")[-2] in stored]

    person = reverse("person", args=["shore", admin.study.members.get(name="a").handle])
    [new] = links_in(twice(browser.form(person, "Make a new link")))
    assert works(new)
    [still_valid] = links_in(browser.get(path_of(page)))
    assert works(still_valid)
    assert still_valid != new


def test_a_page_of_links_shows_them_to_no_other_browser_and_not_for_long(admin, monkeypatch):
    browser = Browser(admin)
    page = browser.form(PEOPLE, "Make the links").send(names="a")
    assert links_in(page)
    other = Browser(admin)
    other.get(PEOPLE)
    assert not links_in(other.get(path_of(page)))
    later = time.time_ns() + 3601 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later)
    assert not links_in(browser.get(path_of(page)))


def test_making_and_revoking_a_token(admin, twice):
    browser = Browser(admin)
    page = twice(browser.form("/account/tokens/", "Make a token"), label="laptop")
    token = re.search(r"tagpool_[0-9a-f]+", page.text)[0]
    assert ApiToken.objects.count() == 1
    assert use_token(token=token) == admin.account
    assert token in browser.get(path_of(page)).text
    assert token.removeprefix("tagpool_") not in all_that_is_stored()
    create_token(account=admin.account, label="older")
    twice(browser.form("/account/tokens/", "Revoke laptop"))
    assert ApiToken.objects.get().label == "older"
    assert token not in browser.get(path_of(page)).text


@pytest.mark.django_db(transaction=True)
def test_uploading_confirming_pooling_and_discarding(admin, twice):
    browser, study = Browser(admin), admin.study
    job = path_of(twice(browser.form(RUNS, "Upload"), files=run_file()))
    run_ready_jobs()
    twice(browser.form(job, "Import these runs"))
    run_ready_jobs()
    job = path_of(twice(browser.form("/studies/shore/pool/", "Show the cost")))
    run_ready_jobs()
    twice(browser.form(job, "Discard"))
    assert [job.state for job in study.jobs.order_by("pk")] == ["done", "discarded"]


def test_removing_a_run_and_a_photo(admin, twice):
    browser, study = Browser(admin), admin.study
    remove_run = reverse("remove_run", args=["shore", study.runs.first().pk])
    assert "is removed" in twice(browser.form(remove_run, "Remove the run")).text
    form = browser.form("/studies/shore/photos/", "Remove the ticked")
    assert "1 photo removed" in twice(form, photo=study.photos.first().handle).text


def test_another_file_of_the_same_name_and_size_is_another_upload(admin):
    form = Browser(admin).form(RUNS, "Upload")
    assert path_of(form.send(files=run_file("sky"))) != path_of(form.send(files=run_file("sea")))


def test_the_same_form_is_a_new_intent_after_another_or_after_a_while(admin, monkeypatch):
    browser = Browser(admin)
    form = browser.form("/studies/shore/pool/", "Show the cost")
    first = path_of(form.send())
    browser.form(first, "Cancel").send()
    second = path_of(form.send())
    later = timezone.now() + timedelta(minutes=2)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert len({first, second, path_of(form.send())}) == 3


def test_a_form_that_was_refused_is_looked_at_anew(admin, assessor):
    form = Browser(admin).form(PEOPLE, "Make the links")
    assert "in the study already" in form.send(names=assessor.name).text
    members.remove_member(member=assessor)
    assert links_in(form.send(names=assessor.name))


@pytest.mark.django_db(transaction=True)
def test_a_repeat_waits_for_the_answer_to_the_first(admin, monkeypatch):
    invite, inside = members.invite, threading.Event()

    def slowly(**arguments):
        inside.set()
        time.sleep(0.3)
        return invite(**arguments)

    def send():
        try:
            return form.send(names="a", follow=False).get("Location")
        finally:
            connection.close()

    monkeypatch.setattr(members, "invite", slowly)
    form = Browser(admin).form(PEOPLE, "Make the links")
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(send)
        assert inside.wait(30)
        second = pool.submit(send)
    assert first.result() == second.result()
    assert links_in(form.browser.get(second.result()))


@pytest.mark.parametrize("second_tab", ["a", "b"])
def test_the_ways_in_and_out_work_after_a_link_was_opened_in_a_second_tab(study, second_tab):
    links = {name: link_for(study, name) for name in "ab"}
    browser = Browser()
    start = browser.form(links["a"], "Start judging")
    start.send()
    sign_out = browser.form(reverse("judge_earlier", args=["shore"]), "Sign out")
    browser.form(links[second_tab], "Start judging").send()
    assert path_of(sign_out.send()) == "/sign-in/"
    assert "_auth_user_id" not in browser.session
    assert path_of(start.send()) == reverse("judge", args=["shore"])


def test_opening_ones_link_again_leaves_the_other_tabs_working(study):
    browser, link = Browser(), link_for(study, "a", role="admin")
    browser.form(link, "Open the study").send()
    settings = browser.form("/studies/shore/settings/", "Save")
    browser.form(link, "Open the study").send()
    assert "Settings saved" in settings.send(state="paused").text


def test_an_outdated_token_opens_only_those_ways_and_only_from_this_site(study, admin):
    browser = Browser(admin)
    settings = browser.form("/studies/shore/settings/", "Save")
    doors = [browser.form(PEOPLE, "Sign out"), browser.form(link_for(study, "a"), "Start")]
    browser.form(link_for(study, "b", role="admin"), "Open the study").send()
    assert settings.send(state="closed").status_code == 403
    for door in doors:
        for origin in ("http://elsewhere.test", "null", None):
            assert door.send(origin=origin).status_code == 403
    assert browser.session["_auth_user_id"] == str(study.members.get(name="b").account_id)
