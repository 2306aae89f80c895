"""Keys, moving between photos, and loading ahead."""

import pytest
from playwright.sync_api import expect

from judging.models import Assignment, GradeChange, Judgment
from judging.runs.pool import build_pool
from judging.studies.editing import update_study
from tests.browser.desk import Desk
from tests.cast import add_runs, join, judge_all


@pytest.fixture
def desk(live_server, study, page):
    return Desk(page).enter(live_server, study)


def test_one_key_for_each_tag_and_one_for_each_photo_finish_a_study(desk):
    given = desk.judge("1234")
    desk.press("Enter")
    expect(desk.page.locator("#hint")).to_have_text("One tag still needs a grade.")
    given |= desk.judge("1")
    desk.press("3")
    given |= desk.turn().judge("22222")
    given |= desk.turn().judge("43211")
    desk.press("Enter")
    expect(desk.rest).to_have_text("The study is done")
    assert desk.saved() == given and len(given) == GradeChange.objects.count() == 15
    expect(desk.page.locator(".tally")).to_have_text("3 finished by you 100% of the study")
    assert not Judgment.objects.filter(milliseconds=None).exists()


def test_clicks_and_arrows_move_the_cursor_and_a_reload_keeps_order_and_grades(desk):
    tags = desk.tags
    desk.press("ArrowDown", "ArrowDown", "ArrowUp", "1")
    desk.page.locator(".row").nth(4).get_by_role("button", name="Don’t know").click()
    expect(desk.cursor).to_have_text(tags[0])
    desk.press("3")
    expect(desk.cursor).to_have_text(tags[2])
    desk.saved()
    desk.page.reload()
    assert (desk.ready().tags, desk.shown) == (
        tags,
        ["not_good", "very_good", None, None, "dont_know"],
    )
    expect(desk.cursor).to_have_text(tags[2])


@pytest.mark.parametrize("reload", [False, True])
def test_undo_restores_the_grade_before_and_reaches_into_the_previous_photo(desk, reload):
    first, tags, title = desk.judge("11111"), desk.tags, desk.title.text_content()
    desk.press("ArrowUp", "3")
    desk.turn().judge("2")
    if reload:
        desk.saved()
        desk.open(desk.page.url)
    desk.press("u")
    assert desk.shown == [None] * 5
    assert desk.turn("u").saved() == first
    desk.press("u")
    expect(desk.cursor).to_have_text(tags[4])
    assert desk.shown == ["very_good"] * 4 + [None]
    desk.press("4")
    assert desk.turn().saved() == {**first, (title, tags[4]): "dont_know"}


def test_keys_work_on_other_layouts_and_shortcuts_and_held_keys_give_nothing_more(desk):
    session = desk.page.context.new_cdp_session(desk.page)

    def send(key, code, **more):
        session.send(
            "Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code, **more}
        )

    desk.press("Control+1", "Alt+2", "Meta+3", "5")
    send("&", "Digit1")  # French
    send("&", "Digit1", autoRepeat=True)
    send("ArrowDown", "Numpad2")  # without Num Lock
    send("3", "Numpad3")
    send("٤", "Digit4")  # Arabic
    send("1", "Digit5", modifiers=8)  # Programmer Dvorak
    assert desk.shown == ["very_good", "good", "not_good", "dont_know", "very_good"]
    send("Enter", "Enter", autoRepeat=True, text="\r")
    send("г", "KeyU")  # Russian
    send("u", "KeyF")  # Dvorak
    send("g", "KeyU")
    desk.press("Control+u")
    assert desk.shown == ["very_good", "good", "not_good", None, None]


def test_zoom_and_help_open_and_close_by_their_keys_and_take_no_grades(desk):
    width = desk.page.locator("#frame img").bounding_box()["width"]
    desk.press("z", "1")
    assert desk.page.locator("#zoom img").bounding_box()["width"] > 1.5 * width
    desk.press("z", "?", "1")
    expect(desk.page.get_by_role("dialog")).to_contain_text("Judge each tag by itself")
    desk.press("Escape", "2")
    desk.page.get_by_role("button", name="Help").click()
    desk.page.get_by_role("button", name="Close").click()
    desk.press(*"3333")
    assert desk.shown == ["good"] + ["not_good"] * 4
    desk.turn()


def test_moving_on_needs_no_network(desk):
    desk.loaded_ahead()
    held_up = []
    desk.page.route("**/*", lambda route: held_up.append(route))
    # All in one go, with no frame drawn and no answer from the server in between.
    seen = desk.page.evaluate("""async () => {
        const seen = [];
        for (const key of [..."11111", "Enter", ..."22222", "Enter", "3"]) {
            document.activeElement.closest("#forward") && key === "Enter"
                ? document.activeElement.click()
                : document.activeElement.dispatchEvent(
                    new KeyboardEvent("keydown", {key, bubbles: true}));
            for (let turn = 0; turn < 10; turn++) await null;
            const image = document.querySelector("#frame img");
            seen.push(image.naturalWidth && image.src);
        }
        return seen;
    }""")
    assert all(seen) and len(set(seen)) == 3
    expect(desk.saving).to_have_text("Saving · 11 waiting")
    assert not Judgment.objects.exists()


def test_there_is_no_wait_between_photos_with_300_ms_of_delay(live_server, make_study, page):
    desk = Desk(page).enter(live_server, make_study(photos=8))
    desk.delay(300)
    given = {}
    for turn in range(4):
        given |= desk.judge("12341")
        desk.until(lambda turn=turn: desk.images_loaded > turn + 1)
        desk.press("Enter")
        assert page.locator("#frame img").is_visible() and desk.shown == [None] * 5
    assert desk.saved() == given and len(given) == 20


def test_no_grade_can_be_given_before_the_photo_is_visible(live_server, study, page):
    held_up = []
    page.route("**/images/*", lambda route: held_up.append(route))
    desk = Desk(page).enter(live_server, study, wait=False)
    expect(page.get_by_text("Loading the photo…")).to_be_visible()
    desk.press("1")
    expect(page.get_by_role("button", name="Very good").first).to_be_disabled()
    page.unroute("**/images/*")
    desk.ready().press("2")
    assert list(desk.saved().values()) == ["good"]


def test_photos_loaded_ahead_go_to_others_at_the_end_and_nobody_judges_one_twice(
    desk, live_server, study, open_page
):
    desk.loaded_ahead()
    other = Desk(open_page()).enter(live_server, study, "assessor-2")
    other.judge("22222")
    other.turn().judge("22")
    desk.judge("11111")
    desk.saved()
    desk.press("Enter")
    expect(desk.rest).to_have_text("Others hold the remaining photos")
    other.judge("222")
    other.saved()
    desk.press("Enter")
    expect(desk.rest).to_have_text("The study is done")
    assert (Judgment.objects.count(), Judgment.objects.filter(late=True).count()) == (15, 0)


def test_a_photo_that_was_taken_unnoticed_is_dropped_when_it_comes_up(desk, study):
    desk.loaded_ahead()
    desk.judge("11111")
    desk.saved()
    Assignment.objects.update(expires_at="2020-01-01T00:00Z")
    assert len(judge_all(join(study, "other"))) == 2
    desk.press("Enter")
    expect(desk.rest).to_have_text("The study is done")


def test_finished_photos_can_be_paged_through_and_revised(live_server, make_study, page):
    study = make_study(photos=14)
    done = judge_all(join(study, "assessor-1"))
    titles, desk = (
        [assignment.photo.title for assignment in done],
        Desk(page).enter(live_server, study, wait=False),
    )
    expect(desk.rest).to_have_text("The study is done")
    for title in reversed(titles):
        desk.press("ArrowLeft")
        expect(desk.title).to_have_text(title)
    desk.ready().press("3")
    assert desk.saved()[titles[0], done[0].tags[0]] == "not_good"

    page.get_by_text("Menu").click()
    page.get_by_role("link", name="Your earlier photos").click()
    page.get_by_role("link", name=titles[5], exact=True).click()
    assert desk.ready().shown == ["good"] * 5
    expect(desk.turn("ArrowRight").title).to_have_text(titles[6])
    expect(desk.turn("ArrowLeft").turn("ArrowLeft").title).to_have_text(titles[4])


def test_a_photo_can_be_passed_on_and_a_broken_one_reported(
    live_server, study, page, expected_errors
):
    first, second, _ = (pool.photo for pool in study.pools.order_by("position"))
    expected_errors.append("status of 404 .*/images/")
    study.photos.filter(pk=second.pk).update(image="images/gone.jpg")
    desk = Desk(page).enter(live_server, study)
    given = desk.judge("1")
    page.get_by_role("button", name="Pass on").click()
    page.get_by_role("button", name="Try again").click()
    desk.press("1")
    page.get_by_role("button", name="Report it and go on").click()
    given |= desk.ready().judge("22222")
    desk.press("Enter")
    expect(desk.rest).to_have_text("You have done your part")
    assert desk.saved() == given
    assert [Assignment.objects.get(photo=photo).state for photo in (first, second)] == [
        "passed",
        "broken",
    ]


def test_economy_judging_asks_below_rank_five_only_where_nothing_above_was_good(
    live_server, make_study, page
):
    study = make_study(photos=2, economy=True, runs={"one": list("abcdefg")})
    desk = Desk(page).enter(live_server, study)
    given = desk.judge("33233")
    title = desk.turn().title.text_content()
    assert sorted(desk.tags) == list("abcde")
    given |= desk.judge("33333")
    desk.press("Enter")
    expect(page.locator(".row")).to_have_count(2)
    assert (desk.ready().title.text_content(), sorted(desk.tags)) == (title, ["f", "g"])
    expect(page.get_by_text("You have seen this photo before")).to_be_visible()
    given |= desk.judge("13")
    desk.press("Enter")
    expect(desk.rest).to_have_text("The study is done")
    expect(page.locator(".tally")).to_have_text("2 finished by you 100% of the study")
    assert desk.saved() == given and len(given) == 12


def test_with_a_partial_overlap_a_second_assessor_gets_only_the_shared_photos(
    live_server, make_study, open_page
):
    study = make_study(photos=4, runs={"one": ["sea", "sun"]}, overlap=2, overlap_share=50)
    judged = []
    for name, photos, ending in [
        ("a", 4, "You have done your part"),
        ("b", 2, "The study is done"),
    ]:
        desk = Desk(open_page()).enter(live_server, study, name)
        given = desk.judge("12")
        for _ in range(photos - 1):
            given |= desk.turn().judge("12")
        desk.press("Enter")
        expect(desk.rest).to_have_text(ending)
        assert desk.saved(name) == given
        judged.append({title for title, _ in given})
    shared = set(study.pools.filter(overlap=2).values_list("photo__title", flat=True))
    assert len(judged[0]) == 4 and judged[1] == shared


def test_the_page_notices_a_pause_and_new_work_by_itself(live_server, make_study, page):
    page.clock.install()
    study = make_study(photos=1)
    desk = Desk(page).enter(live_server, study)
    page.wait_for_load_state("networkidle")
    update_study(study=study, state="paused")
    desk.press("1")
    expect(page.locator("#photo-notice").get_by_text("Judging is paused")).to_be_visible()
    desk.press("2")
    assert len(desk.saved()) == 1
    update_study(study=study, state="open")
    desk.until(lambda: page.clock.fast_forward(10_000) or page.locator("#photo-notice").is_hidden())
    desk.press(*"2222", "Enter")
    expect(desk.rest).to_have_text("The study is done")
    add_runs(study, {"late": ["moon"]})
    build_pool(study=study)
    desk.until(
        lambda: (
            page.clock.fast_forward(10_000) or desk.rest.text_content() == "There is more to judge"
        )
    )
    desk.press("Enter")
    assert desk.ready().tags == ["moon"]
