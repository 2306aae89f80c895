"""The judging page on every kind of screen, with awkward content, and to a screen reader."""

import pytest
from playwright.sync_api import expect

from judging.studies.editing import update_study
from tests.browser.desk import Desk

AWKWARD = [
    "w" * 220,
    "غروب الشمس على البحر",
    "שקיעה (2009)!",
    "東京タワー",
    "<b>bold</b>",
    "{{ 7 }} & co",
]
SCREENS = {
    "desktop": {},
    "desktop-dark": {"color_scheme": "dark"},
    "phone": {"phone": True},
    "small-phone-dark": {
        "phone": True,
        "color_scheme": "dark",
        "viewport": {"width": 320, "height": 568},
    },
    "phone-sideways": {"phone": True, "viewport": {"width": 667, "height": 375}},
}


@pytest.fixture
def awkward(make_study):
    study = make_study(
        photos=2, depth=100, simulated=True, runs={"one": AWKWARD + [f"tag {n}" for n in range(94)]}
    )
    linked = (
        '<a href="https://photos.test/"><img src="https://photos.test/a.jpg"></a><li>stray</li>'
    )
    study.photos.update(
        title="عنوان طويل " * 30,
        owner="o" * 200,
        tags=AWKWARD * 20,
        description=linked + "x" * 10_000 + " Some <b>more</b> words.\n" * 1600,
        licence="CC BY 2.0",
        page_url="https://photos.test/page",
    )
    return study


@pytest.mark.parametrize("screen", SCREENS)
def test_awkward_content_leaves_the_photo_and_the_current_tag_in_view(
    live_server, awkward, open_page, assert_accessible, screen
):
    page = open_page(**SCREENS[screen])
    desk = Desk(page).enter(live_server, awkward)
    assert set(AWKWARD) < set(desk.tags) and len(desk.tags) == 100
    expect(page.locator(".badge:visible")).to_have_text("Simulated")
    assert max(page.eval_on_selector_all(".row", "rows => rows.map(row => row.offsetHeight)")) < 300
    desk.press(*"1234")
    page.locator(".row").nth(98).get_by_role("button").first.dispatch_event("click")
    for selector in (
        "#frame img",
        ".row[aria-current] .grades",
        "#forward",
        "#saving",
        "#menu summary",
    ):
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
    photo, size = page.locator("#frame img").bounding_box(), page.viewport_size
    assert photo["width"] * photo["height"] > 0.3 * size["width"] * size["height"]
    too_wide = (
        "e => e.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.id || e.textContent)"
    )
    assert (
        page.eval_on_selector_all("#pane, #tags, #context, #moves, .row, .grades button", too_wide)
        == []
    )
    assert page.evaluate("document.documentElement.scrollHeight") <= size["height"]
    assert_accessible(page)


def test_a_phone_can_judge_by_touch_with_large_targets(live_server, study, open_page):
    page = open_page(phone=True)
    desk = Desk(page).enter(live_server, study)
    boxes = [
        target.bounding_box() for target in page.locator("#desk button:visible, summary").all()
    ]
    assert min(min(box["width"], box["height"]) for box in boxes) >= 44
    for row in page.locator(".row").all():
        row.get_by_role("button", name="Good", exact=True).tap()
    page.get_by_role("button", name="Next photo").tap()
    expect(page.locator("#tag-count")).to_have_text("0 of 5")
    assert list(desk.saved().values()) == ["good"] * 5


def test_a_screen_reader_hears_each_tag_and_each_grade(live_server, study, page):
    desk = Desk(page).enter(live_server, study)
    first, second, *_ = desk.tags
    expect(page.get_by_role("group", name=f"{first}, 1 of 5, no grade")).to_be_focused()
    desk.press("Tab", "Tab", "Enter")
    expect(page.locator("[aria-live]")).to_have_text(f"{first}: Good")
    expect(
        page.get_by_role("group", name=f"{first}, 1 of 5, Good").get_by_role("button", pressed=True)
    ).to_have_count(1)
    expect(page.get_by_role("group", name=f"{second}, 2 of 5, no grade")).to_be_focused()


@pytest.mark.parametrize("screen", ["desktop", "small-phone-dark"])
def test_every_state_and_side_page_is_accessible(
    live_server, make_study, open_page, assert_accessible, expected_errors, screen
):
    expected_errors.append("Failed to load resource")
    study, page = make_study(photos=2, assessors_choose_topics=True), open_page(**SCREENS[screen])
    desk = Desk(page).enter(live_server, study, wait=False)
    page.get_by_label("coast").check()
    assert_accessible(page)
    page.get_by_role("button", name="Start judging").click()
    desk.ready()
    for key in "?z":
        desk.press(key)
        assert_accessible(page)
        desk.press(key)
    page.get_by_text("Menu").click()
    assert_accessible(page)
    page.context.set_offline(True)
    desk.press("Escape", *"12341")
    expect(page.locator("#trouble")).to_be_visible()
    assert_accessible(page)
    page.context.set_offline(False)
    desk.press("Enter")
    expect(desk.rest).to_have_text("You have done your part")
    assert_accessible(page)
    desk.press("ArrowLeft")
    update_study(study=study, state="closed")
    desk.ready().press("3")
    expect(page.locator("#refused")).to_be_visible()
    assert_accessible(page)
    page.goto(page.url + "earlier/")
    assert_accessible(page)
