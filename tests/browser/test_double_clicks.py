"""Real double clicks on the forms, on a quick line and on a slow one."""

import pytest
from playwright.sync_api import expect

from judging.models import Account, Adjudication, Judgment, Study
from judging.people.members import invite
from judging.people.options import Invitation
from tests.browser.desk import Desk
from tests.cast import join, judge_all

pytestmark = pytest.mark.either_database

PASSWORD = "a long enough phrase"


def slow_down(page, milliseconds):
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    limits = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", {"latency": milliseconds, **limits})


def centre(page, name):
    button = page.get_by_role("button", name=name, exact=True).first
    button.click(trial=True)
    box = button.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def twice(page, name):
    place = centre(page, name)
    page.mouse.click(*place)
    page.wait_for_timeout(120)
    page.mouse.click(*place)


def link_for(server, study, name, **options):
    return server.url + invite(study=study, invitation=Invitation(names=[name], **options))[0][1]


def test_the_server_alone_copes_from_signing_in_to_the_links(live_server, page):
    Account.objects.create_superuser("root", password=PASSWORD)
    page.route("**/taps.js", lambda route: route.fulfill(content_type="text/javascript"))
    page.goto(f"{live_server.url}/sign-in/?next=/new-study/")
    slow_down(page, 200)
    page.get_by_label("Username").fill("root")
    page.get_by_label("Password").fill(PASSWORD)
    twice(page, "Sign in")
    page.get_by_label("Name", exact=True).fill("new")
    twice(page, "Create the study")
    page.get_by_role("navigation").get_by_role("link", name="People").click()
    page.get_by_label("Names").fill("a")
    twice(page, "Make the links")
    link = page.get_by_label("a", exact=True).input_value()
    page.reload()
    expect(page.get_by_label("a", exact=True)).to_have_value(link)
    assert page.request.get(link).ok
    assert Study.objects.get().members.count() == 2


def test_start_judging_and_sign_out_with_a_second_tab(live_server, study, page):
    link = link_for(live_server, study, "a")
    page.goto(link)
    slow_down(page, 200)
    twice(page, "Start judging")
    Desk(page).ready()
    page.goto(f"{live_server.url}/studies/shore/judge/earlier/")
    Desk(page.context.new_page()).follow(link_for(live_server, study, "b"))
    twice(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert not Judgment.objects.exists()


def test_a_second_tap_does_not_settle_the_tag_that_moves_under_it(
    live_server, make_study, open_page
):
    study, page = make_study(photos=1, overlap=2), open_page(patient=True)
    study.photos.update(description="Seen from the pier.")
    judge_all(join(study, "a"))
    judge_all(join(study, "b"), lambda *_: "not_good")
    page.goto(link_for(live_server, study, "admin-1", role="admin"))
    page.get_by_role("button", name="Open the study").click()
    page.goto(f"{live_server.url}/studies/shore/judging/disputes/")
    expect(page.get_by_text("Seen from the pier.")).to_be_in_viewport()
    place = centre(page, "Good")
    # The page's clock stands still, so the second tap is a quick one however slow this machine is.
    page.clock.install(time=2_000_000_000)
    page.clock.pause_at(2_000_000_060)
    page.mouse.click(*place)
    expect(page.get_by_role("heading", name="4 disputed tags")).to_be_visible()
    tapped = "([x, y]) => document.elementFromPoint(x, y).closest('button')?.value"
    assert page.evaluate(tapped, place) is None
    page.clock.run_for(500)
    assert page.evaluate(tapped, place) == "good"
    assert Adjudication.objects.count() == 1

    # The same after a link, however long its page takes.
    page.get_by_role("link", name="Settled tags").click()
    expect(page.get_by_role("heading", name="Settled tags")).to_be_visible()
    assert page.evaluate(tapped, place) is None
    page.clock.run_for(500)
    assert page.evaluate(tapped, place) == "good"
