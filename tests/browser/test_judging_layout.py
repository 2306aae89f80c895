"""The judging page on every kind of screen, with awkward content, and to a screen reader."""

import pytest
from playwright.sync_api import expect

from judging.studies.editing import update_study
from tests.browser.desk import Desk

pytestmark = pytest.mark.either_database

AWKWARD = [
    "w" * 220,
    "غروب الشمس على البحر",
    "שקיעה (2009)!",
    "東京タワー",
    "new york city at night from the bridge",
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
        photos=2, depth=100, simulated=True, runs={"one": AWKWARD + [f"tag {n}" for n in range(93)]}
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
    # The longest tag is not squeezed beside its buttons, and its end can be read with them.
    longest = page.locator(".row", has_text=AWKWARD[0])
    text, buttons = (longest.locator(part).bounding_box() for part in (".name", ".grades"))
    assert text["width"] > 0.9 * longest.bounding_box()["width"]
    assert 0 <= buttons["y"] - (text["y"] + text["height"]) < buttons["height"]
    if screen == "desktop":
        phrase = page.locator(".row", has_text="new york city")
        text, buttons = (phrase.locator(part).bounding_box() for part in (".name", ".grades"))
        assert text["x"] + text["width"] <= buttons["x"]
    longest.locator(".grades").scroll_into_view_if_needed()
    expect(longest.locator(".name")).to_be_in_viewport()
    expect(page.locator("#frame img")).to_be_in_viewport(ratio=0.99)

    # The order is random. In a wide font the longest tag may be taller than a small phone's list,
    # so the cursor is sent to another one, far down.
    last = 98 if desk.tags[99] == AWKWARD[0] else 99
    # The grades get no answer, so the header shows its longest message.
    page.route("**/judging/grades/", lambda route: None)
    page.locator(".row").first.get_by_role("button").first.click()
    desk.press(*"234")
    page.locator(".row").nth(last - 1).get_by_role("button").first.dispatch_event("click")
    expect(desk.cursor).to_have_text(desk.tags[last])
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
    boxes = ".judge-bar, #saving, #pane, #tags, #context, #moves, .row, #desk button"
    assert page.eval_on_selector_all(boxes, too_wide) == []
    assert page.evaluate("document.documentElement.scrollHeight") <= size["height"]
    ordinary = [n for n, tag in enumerate(desk.tags[5:97], 6) if tag not in AWKWARD]
    rows = ", ".join(f".row:nth-child({n})" for n in ordinary)
    assert_accessible(page, copies=f"{rows}, .tag:nth-child(n + 7), #context b:nth-of-type(n + 3)")


#: Of the selectors, those whose top or bottom is off the screen, scrolled away or covered.
OUT_OF_VIEW = """selectors => selectors.filter(selector => {
    const {top, bottom, left, right} = document.querySelector(selector).getBoundingClientRect();
    const at = y => document.elementFromPoint((left + right) / 2, y)?.closest(selector);
    return !(bottom - top > 10 && at(top + 2) && at(bottom - 2));
})"""
DESCRIPTION_SHOWN = """() => {
    const [box, text] = ["context", "photo-description"].map(
        id => document.getElementById(id).getBoundingClientRect());
    return Math.min(box.bottom, text.bottom) - Math.max(box.top, text.top);
}"""
PROTOCOL = ["#frame img", "#photo-heading", "#photo-tags", "#photo-description", "#question"]


def test_photo_context_and_question_stay_in_view_through_a_long_photo(
    live_server, make_study, open_page, expected_errors
):
    expected_errors.append("ERR_INTERNET_DISCONNECTED")
    study = make_study(photos=1, depth=34, runs={"one": [f"tag {n}" for n in range(34)]})
    study.photos.update(
        title="The harbour at low tide, seen from the old customs house",
        tags=[f"harbour{n}" for n in range(30)],
        description="Taken on the first warm evening of the year.\n" * 30,
    )
    page = open_page(phone=True)
    desk = Desk(page).enter(live_server, study)
    wanted = [*PROTOCOL, ".row[aria-current]", "#saving", "#menu summary", "#forward"]
    sizes = [(390, 720), (360, 640), (720, 390), (640, 320), (768, 1024)]
    for turn, (width, height) in enumerate(sizes):
        page.set_viewport_size({"width": width, "height": height})
        # Turning the phone is enough: the current tag must be in view before any key.
        desk.until(lambda: not page.evaluate(OUT_OF_VIEW, wanted))
        desk.tap(page.locator(".row[aria-current] [value=good]"))
        for key in "12341":
            desk.press(key)
            assert page.evaluate(OUT_OF_VIEW, wanted) == [], (width, height)
        assert page.locator("#context").evaluate("e => e.scrollHeight <= e.clientHeight + 1")
        assert desk.shown.count(None) == 28 - 6 * turn

    for width, height in [(1366, 650), (640, 360), (360, 640)]:
        desk.press("ArrowUp")
        page.set_viewport_size({"width": width, "height": height})
        desk.until(lambda: not page.evaluate(OUT_OF_VIEW, wanted))
        before = page.evaluate(DESCRIPTION_SHOWN)
        desk.button("More").press("Enter")
        assert page.evaluate(DESCRIPTION_SHOWN) > before
        assert page.evaluate(OUT_OF_VIEW, ["#context-more"]) == []
    page.locator("#context").evaluate("e => e.scrollTo(0, e.scrollHeight)")
    box, text = (page.locator(part).bounding_box() for part in ("#context", "#photo-description"))
    assert text["y"] + text["height"] <= box["y"] + box["height"] and text["height"] > box["height"]

    # The longest word on saving, in a wide font, leaves the menu and the buttons where they are.
    desk.press("1", "u")
    desk.saved()
    buttons = page.locator(".row[aria-current] .grades").bounding_box()
    page.context.set_offline(True)
    desk.press(*["1", "u"] * 6)
    expect(desk.saving).to_have_text("Offline · 12 waiting")
    assert page.locator(".row[aria-current] .grades").bounding_box() == buttons
    desk.saving.evaluate("e => e.style.letterSpacing = '.7em'")
    saving, menu = (page.locator(part).bounding_box() for part in ("#saving", "#menu"))
    assert saving["x"] + saving["width"] <= menu["x"] <= 360 - menu["width"]
    desk.until(lambda: not page.evaluate(OUT_OF_VIEW, wanted))


def test_a_phone_can_judge_by_touch_with_large_targets(live_server, study, open_page):
    page = open_page(phone=True)
    desk = Desk(page).enter(live_server, study)
    boxes = [
        target.bounding_box() for target in page.locator("#desk button:visible, summary").all()
    ]
    assert min(min(box["width"], box["height"]) for box in boxes) >= 44
    for _ in range(5):
        desk.tap(page.locator(".row[aria-current] [value=good]"))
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
    expected_errors.append("ERR_INTERNET_DISCONNECTED")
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
