"""Double taps, a page left open, a server that hangs: the page does what was meant, and says so."""

import time

import pytest
from playwright.sync_api import expect

from judging.models import Assignment, GradeChange
from tests.browser.desk import Desk, stored
from tests.cast import join, judge_all

pytestmark = pytest.mark.either_database

API = "**/api/**"
CURRENT = ".row[aria-current] [value=good]"


def states():
    return list(Assignment.objects.order_by("pk").values_list("state", flat=True))


@pytest.fixture
def desk(live_server, make_study, page):
    desk = Desk(page).enter(live_server, make_study(photos=4))
    desk.loaded_ahead()
    return desk


@pytest.mark.parametrize("latency", [0, 200])
def test_a_double_tap_is_one_action_on_every_button(live_server, make_study, open_page, latency):
    page = open_page(phone=True)
    desk = Desk(page).enter(live_server, make_study(photos=4, runs={"one": list("abcd")}))
    desk.loaded_ahead()
    desk.delay(latency)
    first = desk.title.text_content()
    # By the slowest second tap, the list has moved.
    for graded, gap in enumerate((0.12, 0.3, 0.45), 1):
        desk.tap(page.locator(CURRENT), times=2, gap=gap)
        assert desk.shown.count("good") == graded
        expect(desk.cursor).to_have_text(desk.tags[graded])
    desk.tap(desk.button("Undo"), times=2)
    assert desk.shown == ["good", "good", None, None]

    desk.tap(desk.button("Pass on"), times=2)
    given = desk.saved()
    assert states().count("passed") == 1 and len(given) == 2
    second = desk.title.text_content()
    desk.tap(desk.button("Undo"), times=2)
    expect(desk.title).to_have_text(first)
    assert desk.saved() == given and set(states()) == {"held"}
    desk.ready().press("1", "1", "Enter")
    expect(desk.title).to_have_text(second)

    desk.tap(page.locator("#frame"), times=2)
    expect(page.locator("#zoom")).to_be_visible()
    desk.saved()
    assert GradeChange.objects.count() == 6


def test_a_double_click_on_a_grade_is_one_grade_and_one_step_to_undo(desk):
    desk.page.locator(CURRENT).dblclick(delay=40)
    desk.press("u")
    assert desk.shown == [None] * 5 and desk.saved() == {}


def test_a_slow_double_click_grades_no_tag_that_has_scrolled_under_it(desk):
    page = desk.page
    page.set_viewport_size({"width": 1280, "height": 300})
    desk.press("1")
    expect(page.locator("html.between-taps")).to_have_count(0)
    box, session = page.locator(CURRENT).bounding_box(), page.context.new_cdp_session(page)
    start = time.time()

    def click(after, right=0):
        place = {"x": box["x"] + 20 + right, "y": box["y"] + 15, "timestamp": start + after}
        for kind in ("mousePressed", "mouseReleased"):
            event = {"type": kind, "button": "left", "clickCount": 1, **place}
            session.send("Input.dispatchMouseEvent", event)

    click(0)
    desk.until(lambda: page.locator(CURRENT).bounding_box()["y"] < box["y"] + 5)
    click(0.4)
    click(0.45, right=box["width"])
    assert desk.shown == ["very_good", "good", None, None, None]
    click(0.55)
    assert desk.shown == ["very_good", "good", "good", None, None]


def test_a_tap_grades_nothing_on_a_photo_that_has_just_appeared_or_while_it_closes_something(
    live_server, study, open_page
):
    study.photos.update(description="Some words about the photo. " * 99)
    page = open_page(phone=True, viewport={"width": 900, "height": 700})
    desk = Desk(page).enter(live_server, study)
    desk.loaded_ahead()
    for opener in (page.get_by_text("Menu"), desk.button("More")):
        opener.tap()
        desk.tap(page.locator(".row [value=very_good]").last)
        expect(page.locator("#menu[open], #context.whole")).to_have_count(0)
    assert desk.shown == [None] * 5

    box = page.locator(CURRENT).bounding_box()
    page.clock.install(time=2_000_000_000)
    page.clock.pause_at(2_000_000_060)
    for appear in (lambda: desk.press(*"11111", "Enter"), page.reload):
        appear()
        desk.ready()
        page.touchscreen.tap(box["x"] + 20, box["y"] + 20)
        assert desk.shown == [None] * 5
        page.clock.run_for(500)
    desk.press("ArrowUp")
    page.touchscreen.tap(box["x"] + 20, box["y"] + 20)
    assert desk.shown[0] == "good"


def test_passing_on_a_photo_that_was_finished_elsewhere_says_so(desk, open_page):
    phone = Desk(open_page()).follow(desk.link)
    given = phone.judge("22222")
    phone.saved()
    desk.button("Pass on").click()
    expect(desk.page.locator("#hint")).to_contain_text("You had finished that photo")
    assert desk.saved() == given and states()[0] == "done"


def test_a_page_left_open_undoes_and_replaces_nothing_from_another_device(desk, open_page):
    desk.judge("11")
    desk.saved()
    phone = Desk(open_page()).follow(desk.link)
    phone.press("ArrowUp", "3", "2", "2")
    given = phone.saved()
    desk.press("u")
    expect(desk.page.locator("#hint")).to_contain_text("Nothing was undone")
    expect(desk.page.locator("#hint")).to_contain_text("stays Not good")
    desk.until(lambda: desk.shown == phone.shown)
    expect(desk.cursor).to_have_text(desk.tags[4])
    assert desk.saved() == given

    phone.press("2")
    given = phone.saved()
    desk.press("3")
    expect(desk.page.locator("#refusals")).to_contain_text("on another device")
    expect(desk.page.locator("#refusals")).to_contain_text("Not good (Good stands)")
    expect(desk.page.locator("#photo-notice p:visible")).to_contain_text("This photo is finished")
    assert stored() == given and desk.shown == phone.shown
    desk.button("Send them again").click()
    assert desk.saved() == {**given, (desk.title.text_content(), desk.tags[4]): "not_good"}


def test_a_page_catches_up_with_another_device_when_its_owner_returns(desk, open_page):
    phone = Desk(open_page()).follow(desk.link)
    given = phone.judge("22222") | phone.turn().judge("33")
    phone.saved()
    desk.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(desk.page.locator("#photo-notice p:visible")).to_contain_text("This photo is finished")
    desk.press("1")
    desk.turn().until(lambda: desk.shown == phone.shown)
    given |= desk.judge("111")
    assert desk.saved() == given and len(given) == 10


def test_a_server_that_hangs_holds_up_no_key_and_the_page_says_so(live_server, study, page):
    page.clock.install()
    desk = Desk(page).enter(live_server, study)
    desk.until(lambda: len(states()) == 3)
    page.route(API, lambda route: None)
    given, title = desk.judge("1"), desk.title.text_content()
    desk.button("Pass on").click()
    expect(desk.title).not_to_have_text(title, timeout=10_000)
    given |= desk.ready().judge("22")
    page.clock.fast_forward(3000)
    expect(page.locator("#trouble p:visible")).to_contain_text("slow to answer")
    page.unroute_all()
    assert desk.saved() == given and states()[0] == "passed"


def test_a_move_that_needs_the_server_says_that_it_waits_and_soon_gives_up(
    live_server, study, page
):
    judge_all(join(study, "assessor-1"))
    page.clock.install()
    desk = Desk(page).enter(live_server, study, wait=False)
    expect(desk.rest).to_have_text("The study is done")
    page.route("**/judging/assignments/*", lambda route: None)
    desk.press("ArrowLeft")
    expect(page.locator("#hint")).to_have_text("Waiting for the server…")
    page.clock.fast_forward(6000)
    expect(page.locator("#hint")).to_contain_text("cannot be reached", timeout=10_000)


@pytest.mark.parametrize("keys", ["33", ""])
def test_after_an_outage_the_page_opens_where_work_stopped(desk, expected_errors, keys):
    expected_errors.append("ERR_INTERNET_DISCONNECTED")
    context, url = desk.page.context, desk.page.url
    context.set_offline(True)
    given = desk.judge("11111") | desk.turn().judge("22222") | desk.turn().judge(keys)
    title, shown = desk.title.text_content(), desk.shown
    desk.page.evaluate("() => { fetch = () => Promise.reject() }")
    desk.page.close()
    context.set_offline(False)
    assert stored() == {}
    again = Desk(context.new_page()).open(url)
    expect(again.title).to_have_text(title)
    assert again.shown == shown and again.saved() == given


def test_an_image_is_tried_again_and_an_outage_is_not_reported_as_its_fault(
    live_server, study, page, expected_errors
):
    expected_errors.append("ERR_FAILED")
    page.route("**/images/*", lambda route: route.abort())
    page.route(API, lambda route: route.abort())
    desk = Desk(page).enter(live_server, study, wait=False)
    expect(page.locator("#stage .primary:visible")).to_have_text("Try again")
    desk.button("Report it and go on").click()
    expect(page.locator("#hint")).to_contain_text("cannot be reached")
    page.unroute_all()
    given = desk.ready().judge("1")
    assert desk.saved() == given and "broken" not in states()


def test_one_step_leads_from_any_earlier_photo_back_to_the_current_one(desk):
    desk.judge("11111")
    desk.turn().judge("22222")
    desk.turn().judge("3")
    title, back = desk.title.text_content(), desk.button("Back to your current photo")
    expect(back).to_be_hidden()
    desk.turn("ArrowLeft").turn("ArrowLeft").press("End")
    expect(desk.title).to_have_text(title)
    desk.saved()
    desk.open(f"{desk.page.url}?photo={Assignment.objects.earliest('pk').handle}")
    back.click()
    expect(desk.title).to_have_text(title)
    expect(desk.cursor).to_have_text(desk.tags[1])
    assert desk.turn("ArrowLeft").shown == ["good"] * 5


def test_safari_15_can_judge_and_an_older_browser_is_told(live_server, study, page):
    page.add_init_script("delete AbortSignal.timeout")
    desk = Desk(page).enter(live_server, study)
    given = desk.judge("12")
    assert desk.saved() == given
    page.add_init_script("delete window.HTMLDialogElement")
    page.reload()
    expect(page.get_by_text("This browser is too old")).to_be_visible()
    expect(page.locator("#desk")).to_be_hidden()
