"""No grade is lost, whatever happens between the key and the database."""

import time

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from judging.models import Assignment, GradeChange, Judgment
from judging.people.members import remove_member, renew_link
from judging.studies.editing import update_study
from tests.browser.desk import Desk, stored
from tests.cast import join, judge_all
from tests.servers import Server

GRADES = "**/judging/grades/"
GRADES_BLOCKED = "ERR_FAILED .*/judging/grades/"
SIGNED_OUT = "status of 40[13] .*/judging/"


@pytest.fixture
def desk(live_server, study, page):
    desk = Desk(page).enter(live_server, study)
    desk.loaded_ahead()
    return desk


@pytest.fixture
def cut_off(expected_errors):
    """After `cut_off(desk)` the page loads, but no grade gets through. It returns the way back."""
    expected_errors.append(GRADES_BLOCKED)

    def cut_off(desk):
        desk.page.context.route(GRADES, lambda route: route.abort())
        # What a closing page sends is out of a route's reach.
        desk.page.evaluate("""() => {
            const send = fetch;
            fetch = (url, options) => (options.keepalive ? Promise.reject() : send(url, options));
        }""")
        return lambda: desk.page.context.unroute(GRADES)

    return cut_off


def test_going_offline_and_back(live_server, make_study, page, expected_errors):
    expected_errors.append("ERR_INTERNET_DISCONNECTED")
    desk = Desk(page).enter(live_server, make_study(photos=5))
    desk.loaded_ahead()
    page.context.set_offline(True)
    given = desk.judge("12341") | desk.turn().judge("22222") | desk.turn().judge("33333")
    desk.press("Enter")
    expect(desk.saving).to_have_text("Offline · 15 waiting")
    expect(desk.rest).to_have_text("Waiting for the server")
    expect(page.get_by_text("You can go on").first).to_be_hidden()
    assert stored() == {}
    page.context.set_offline(False)
    given |= desk.ready().judge("4")
    assert desk.saved() == given and len(given) == 16


def test_a_reload_with_grades_waiting(desk, cut_off):
    restore, given = cut_off(desk), desk.judge("123")
    desk.page.reload()
    expect(desk.ready().saving).to_have_text("Offline · 3 waiting")
    assert stored() == {}
    assert desk.shown == ["very_good", "good", "not_good", None, None]
    restore()
    assert desk.saved() == given


def test_closing_the_tab_with_grades_waiting(desk, cut_off):
    context, url = desk.page.context, desk.page.url
    restore, given = cut_off(desk), desk.judge("1234")
    desk.page.close()
    restore()
    assert stored() == {}
    assert Desk(context.new_page()).open(url).saved() == given


def test_leaving_for_good_sends_what_is_waiting(desk):
    desk.page.evaluate(
        "() => "
        "{ const f = fetch; fetch = (url, o) => (o.keepalive ? f(url, o) : new Promise(Boolean)) }"
    )
    given = desk.judge("123")
    desk.page.goto("about:blank")
    desk.until(lambda: stored() == given)


def test_two_tabs_share_their_grades_and_the_later_one_stands(desk, cut_off):
    second = Desk(desk.page.context.new_page()).open(desk.page.url)
    restore, given = cut_off(desk), desk.judge("111")
    second.until(lambda: second.shown[:3] == ["very_good"] * 3)
    given |= second.judge("3")
    expect(desk.saving).to_have_text("Offline · 4 waiting")
    desk.page.close()
    restore()
    assert second.saved() == given
    assert GradeChange.objects.count() == 4


def test_an_expired_login(desk, expected_errors):
    expected_errors.extend([SIGNED_OUT, GRADES_BLOCKED])
    Session.objects.update(expire_date="2020-01-01T00:00Z")
    given = desk.judge("12")
    expect(desk.saving).to_have_text("Signed out · 2 waiting")
    expect(
        desk.page.get_by_role("alert").get_by_text("open your invitation link again")
    ).to_be_visible()
    # The new tab may send nothing, so the old one must, with the new session and the new CSRF
    # token.
    other = desk.page.context.new_page()
    other.route(GRADES, lambda route: route.abort())
    Desk(other).follow(desk.link)
    assert desk.saved() == given


def test_waiting_grades_are_kept_for_their_person_when_someone_else_signs_in(
    desk, live_server, study, cut_off, expected_errors
):
    expected_errors.append(SIGNED_OUT)
    restore, given = cut_off(desk), desk.judge("12")
    other = Desk(desk.page.context.new_page()).enter(live_server, study, "assessor-2")
    restore()
    theirs = other.judge("3")
    expect(desk.saving).to_have_text("Signed out · 2 waiting")
    assert (other.saved("assessor-2"), stored()) == (theirs, {})
    assert other.follow(desk.link).saved() == given


def test_a_lapsed_claim(desk, study):
    given = desk.judge("1")
    desk.saved()
    Assignment.objects.update(expires_at="2020-01-01T00:00Z")
    judge_all(join(study, "other"))
    given |= desk.judge("2")
    expect(desk.page.get_by_text("This photo has gone to someone else")).to_be_visible()
    given |= desk.judge("333")
    desk.press("Enter")
    expect(desk.rest).to_have_text("The study is done")
    assert desk.saved() == given and Judgment.objects.filter(late=True).count() == 4


@pytest.mark.slow
def test_a_server_restart(transactional_db, study, page, tmp_path, serving, expected_errors):
    expected_errors.append("net::ERR_(CONNECTION_(REFUSED|RESET|CLOSED)|EMPTY_RESPONSE)")
    with serving(Server.on_test_database(tmp_path)) as server:
        desk = Desk(page).enter(server.start(), study)
        given = desk.judge("12")
        server.kill()
        given |= desk.judge("341")
        expect(desk.saving).to_contain_text("Offline")
        server.start()
        assert desk.saved() == given and GradeChange.objects.count() == 5
        desk.turn()


@pytest.mark.parametrize(
    "answer", [{"status": 503}, {"body": "<h1>Hotel</h1>"}, {"json": {}}, "lost"], ids=str
)
def test_only_the_servers_own_answer_counts_as_saved(desk, answer, expected_errors):
    expected_errors.extend([GRADES_BLOCKED, "status of 503 .*/judging/grades/"])

    def interfere(route):
        if answer == "lost":
            route.fetch()
            route.abort()
        else:
            route.fulfill(**answer)

    desk.page.route(GRADES, interfere)
    given = desk.judge("1")
    expect(desk.saving).to_have_text("Offline · 1 waiting")
    desk.page.unroute_all(behavior="wait")
    assert desk.saved() == given and GradeChange.objects.count() == 1


def test_a_refused_grade_is_shown_with_its_reason_and_can_be_sent_again(desk, study, cut_off):
    restore = cut_off(desk)
    update_study(study=study, state="closed")
    given = desk.judge("33")
    desk.press("ArrowUp", "2", "u")
    restore()
    expect(desk.saving).to_have_text("2 refused")
    expect(desk.page.locator("#refusals")).to_contain_text("Judging has been closed.")
    assert desk.page.locator("#refusals").inner_text().count("Not good") == 2
    desk.until(lambda: desk.shown == [None] * 5)
    update_study(study=study, state="open")
    given |= desk.open(desk.page.url).judge("1")
    expect(desk.saving).to_have_text("1 refused")
    desk.button("Send them again").click()
    assert desk.saved() == given and desk.shown[:2] == ["very_good", "not_good"]


def test_a_removed_assessor_is_told_so_and_keeps_what_was_waiting(desk, expected_errors):
    expected_errors.extend([SIGNED_OUT, "status of 410 .*/judging/"])
    remove_member(member=desk.member)
    given = desk.judge("12341") | desk.turn().judge("22222") | desk.turn().judge("33333")
    desk.press("Enter")
    expect(desk.saving).to_have_text("No access · 15 waiting")
    expect(desk.page.locator("#rest p:visible")).to_contain_text("your access has ended")
    assert "link again" not in desk.page.locator("main").inner_text()
    path = renew_link(member=desk.member)[1]
    again = Desk(desk.page.context.new_page())
    again.follow(desk.link.partition("/invite/")[0] + path, wait=False)
    again.until(lambda: stored() == given)


def test_a_grade_that_the_server_cannot_read_does_not_block_the_rest(
    desk, cut_off, expected_errors
):
    expected_errors.append("status of 400 .*/judging/grades/")
    restore, given = cut_off(desk), desk.judge("123")
    desk.page.evaluate(
        "for (const key of Object.keys(localStorage)) localStorage[key] = "
        "localStorage[key].replace('very_', 'so_')"
    )
    desk.page.reload()
    restore()
    expect(desk.page.locator("#refusals")).to_contain_text("so_good")
    desk.button("Discard them").click()
    expect(desk.saving).to_have_text("1 refused")
    desk.page.once("dialog", lambda dialog: dialog.accept())
    desk.button("Discard them").press("Enter")
    assert desk.saved() == {key: grade for key, grade in given.items() if grade != "very_good"}


def test_a_browser_that_stores_nothing_still_saves_and_says_to_keep_the_tab_open(
    live_server, study, page, cut_off
):
    page.add_init_script(
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }"
    )
    desk = Desk(page).enter(live_server, study)
    restore, given = cut_off(desk), desk.judge("12")
    expect(page.get_by_text("Keep this tab open")).to_be_visible()
    restore()
    assert desk.saved() == given


def test_the_later_grade_stands_whatever_the_devices_clocks_say(
    live_server, study, open_page, cut_off
):
    fast, slow = Desk(open_page()), Desk(open_page())
    fast.page.clock.set_system_time(time.time() + 86_400)
    slow.page.clock.set_system_time(time.time() - 86_400)
    slow.follow(fast.enter(live_server, study).link)
    restore = cut_off(fast)
    fast.judge("1")
    given = slow.judge("3")
    slow.saved()
    restore()
    assert fast.saved() == given
