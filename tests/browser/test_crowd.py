"""Workers on phones, from a call's link to their code, and the admin who watches."""

import re

import pytest
from playwright.sync_api import expect

from judging.crowd.calls import update_call
from judging.models import Judgment, Place
from judging.studies.editing import update_study
from tests.browser.desk import Desk
from tests.cast import signed_in
from tests.servers import Server
from tests.workers import (
    CODE,
    URL,
    Person,
    call_of,
    careful,
    let_time_pass,
    link_of,
    one_key,
    settle,
    themed_runs,
)

KEY_OF = {"good": "2", "not_good": "3"}


@pytest.fixture
def study(transactional_db, make_study):
    return make_study(photos=8, runs=themed_runs(8))


def admin_page(open_page, url, admin, **options):
    page = open_page(**options)
    [cookie] = signed_in(admin).cookies.values()
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": url}])
    return page


def press(page, name):
    page.get_by_role("button", name=name).click()


def judge(desk, choose):
    title = desk.ready().title.text_content()
    desk.press(*(KEY_OF[choose(title, tag)] for tag in desk.tags))
    return title


def practise(page):
    title = page.locator("figcaption strong").text_content()
    for group in page.get_by_role("group").all():
        good = careful(title, group.locator("legend").text_content()) == "good"
        group.get_by_label("Good" if good else "Not good", exact=True).tap()
    press(page, "See the answers")


def test_a_careful_worker_through_practice_a_reload_and_an_outage(
    study, admin, open_page, serving, tmp_path, expected_errors, assert_accessible
):
    expected_errors.append("ERR_CONNECTION|ERR_EMPTY_RESPONSE|ERR_INCOMPLETE")
    settle(admin, "p1", for_practice=True)
    call, page = call_of(study, checks=4, completion_url=URL), open_page(phone=True)
    referrers = []
    page.on("request", lambda request: referrers.append(request.headers.get("referer", "")))
    with serving(Server.on_test_database(tmp_path)) as server:
        page.goto(server.start().url + link_of(call, "{{%PROLIFIC_PID%}}"))
        assert_accessible(page)
        page.get_by_label("Your id").fill("LOUD-id")
        press(page, "Go on")
        key = page.locator("code.key").text_content()
        assert_accessible(page)
        page.get_by_role("button", name="I agree").dblclick()
        expect(page.get_by_role("heading", name="Practice 1 of 1")).to_be_visible()
        assert_accessible(page)
        practise(page)
        expect(page.get_by_text("You agree")).to_have_count(4)
        assert_accessible(page)
        press(page, "Start judging")

        desk, tally = Desk(page), page.locator(".tally > span").first
        judge(desk, careful)
        expect(tally).to_have_text("1 of 3 photos")
        expect(tally).to_be_in_viewport(ratio=1)
        assert_accessible(page)
        page.reload()
        judge(desk, careful)
        expect(tally).to_have_text("2 of 3 photos")
        desk.turn()
        server.kill()
        judge(desk, careful)
        desk.press("Enter")
        expect(desk.saving).to_contain_text("Offline")
        expect(tally).to_be_in_viewport(ratio=1)
        assert "SECRET" not in page.content() and Judgment.objects.count() == 8
        server.start()
        expect(page.get_by_label("Your completion code")).to_have_value(CODE)
        expect(page.get_by_role("link", name="Submit your work")).to_have_attribute("href", URL)
        assert Judgment.objects.count() == 12 and Place.objects.get().state == "finished"
        assert_accessible(page)

        laptop = open_page()
        laptop.goto(server.url + link_of(call, "loud-id"))
        assert_accessible(laptop)
        laptop.get_by_label("Return key", exact=True).fill(key)
        press(laptop, "Go on")
        expect(laptop.get_by_label("Your completion code")).to_have_value(CODE)
    assert not [each for each in referrers if "LOUD" in each or call.token in each]


def test_a_careless_worker_is_sent_on_and_the_admin_sees_why_they_are_flagged(
    live_server, study, admin, open_page, assert_accessible
):
    call = call_of(study, checks=4, completion_code="", completion_url=URL)
    page, sent = open_page(phone=True), []
    page.on("response", lambda response: sent.append(response.headers.get("location")))
    page.goto(live_server.url + link_of(call, "hasty"))
    press(page, "I agree")
    desk = Desk(page)
    for _ in range(2):
        judge(desk, one_key)
        desk.turn()
    judge(desk, one_key)
    assert URL not in sent
    desk.press("Enter")
    desk.until(lambda: URL in sent)

    page = admin_page(open_page, live_server.url, admin, phone=True)
    page.goto(f"{live_server.url}/studies/shore/crowd/workers/")
    expect(page.get_by_role("row", name="hasty")).to_contain_text("Missed 4 of 4 checks")
    assert_accessible(page)
    press(page, "Leave out")
    expect(page.get_by_role("row", name="hasty")).to_contain_text("Left out")
    page.get_by_role("link", name="hasty").click()
    expect(page.locator(".missed li")).to_have_count(4)
    assert_accessible(page)


@pytest.mark.either_database
def test_an_admin_opens_a_call_and_tries_it(
    live_server, study, admin, open_page, assert_accessible
):
    page = admin_page(open_page, live_server.url, admin)
    page.goto(f"{live_server.url}/studies/shore/people/")
    for link in ("paid workers", "Known answers", "Photo 1"):
        page.get_by_role("link", name=link).click()
        assert_accessible(page)
    page.get_by_label("moss", exact=True).select_option("good")
    press(page, "Save the answers")
    for link in ("Calls", "Open a call"):
        page.get_by_role("link", name=link).click()
    page.get_by_label("Photos for each worker", exact=True).fill("1")
    assert_accessible(page)
    press(page, "Open the call")
    expect(page.get_by_label("For Prolific")).to_have_value(re.compile(r"=\{\{%PROLIFIC_PID%}}$"))
    assert_accessible(page)
    page.get_by_role("link", name="Try it as a worker").click()
    press(page, "I agree")
    page.get_by_label("Good", exact=True).check()
    press(page, "See the answers")
    press(page, "Start judging")
    judge(Desk(page), careful)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Your completion code")).to_have_value(
        study.calls.get().completion_code
    )
    page.get_by_role("link", name="Back to the call").click()
    expect(page.locator(".figures div", has_text="Finished")).to_have_text("Finished0")
    assert not Judgment.objects.exists()


@pytest.mark.either_database
def test_a_worker_whose_call_closes_finishes_the_photo_and_gets_the_code(
    live_server, study, open_page
):
    call, page = call_of(study), open_page(phone=True)
    page.goto(live_server.url + link_of(call, "w1"))
    press(page, "I agree")
    desk = Desk(page).ready()
    desk.until(lambda: desk.images_loaded > 2)
    update_call(call=call, state="closed")
    judge(desk, careful)
    expect(desk.saving).to_have_text("Saved")
    desk.press("Enter")
    expect(page.get_by_label("Your completion code")).to_have_value(CODE)
    assert Judgment.objects.count() == 4


@pytest.mark.either_database
@pytest.mark.parametrize("meanwhile", ["closed", "place taken"])
def test_the_link_sends_the_grades_that_a_closed_tab_left_behind(
    live_server, study, open_page, expected_errors, meanwhile
):
    expected_errors.append("ERR_INTERNET_DISCONNECTED")
    call, page = call_of(study, quota=1, places=1), open_page(phone=True)
    page.goto(link := live_server.url + link_of(call, "w1"))
    press(page, "I agree")
    desk = Desk(page).ready()
    page.context.set_offline(True)
    judge(desk, careful)
    page.close()
    if meanwhile == "closed":
        update_call(call=call, state="closed")
    else:
        let_time_pass()
        Person(call, "w2").join()
    assert not Judgment.objects.exists()
    page.context.set_offline(False)
    page = page.context.new_page()
    page.goto(link, wait_until="commit")
    Desk(page).until(lambda: Judgment.objects.count() == 4)
    expect(page.get_by_label("Your completion code")).to_have_value(CODE)


@pytest.mark.either_database
@pytest.mark.parametrize("key", ["End", "Enter"])
def test_a_photo_beyond_the_quota_is_not_left_on_screen(live_server, study, open_page, key):
    page = open_page()
    page.goto(live_server.url + link_of(call_of(study, quota=1), "w1"))
    press(page, "I agree")
    desk = Desk(page).ready()
    for _ in range(2):
        title = desk.title.text_content()
        # Any sooner, it would be taken for half of a double click.
        page.wait_for_timeout(700)
        press(page, "Pass on")
        expect(desk.title).not_to_have_text(title)
    judge(desk.ready().turn("ArrowLeft").turn("ArrowLeft"), careful)
    expect(desk.saving).to_have_text("Saved")
    expect(desk.turn().page.get_by_text("this one is not needed")).to_be_visible()
    expect(desk.button("Good").first).to_be_disabled()
    desk.press(key)
    expect(page.get_by_label("Your completion code")).to_have_value(CODE, timeout=8000)


@pytest.mark.either_database
def test_the_last_page_does_not_call_refused_grades_saved(
    live_server, study, open_page, expected_errors
):
    expected_errors.append("ERR_INTERNET_DISCONNECTED")
    page = open_page(phone=True)
    page.goto(link := live_server.url + link_of(call_of(study, quota=1), "w1"))
    press(page, "I agree")
    desk = Desk(page).ready()
    page.context.set_offline(True)
    judge(desk, careful)
    update_study(study=study, state="closed")
    page.context.set_offline(False)
    expect(desk.saving).to_have_text("4 refused")
    page.goto(link)
    expect(page.get_by_text("could not be saved")).to_be_visible()
    expect(page.get_by_text("All your grades are saved")).to_be_hidden()
    update_study(study=study, state="open")
    page.get_by_role("link", name="send them again").click()
    press(page, "Send them again")
    expect(page.get_by_text("All your grades are saved")).to_be_visible()
    assert Judgment.objects.count() == 4
