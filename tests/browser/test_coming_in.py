"""Links under another host name, a link that expires, and a forgotten password."""

from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from judging.models import Account, Judgment
from tests.browser.desk import Desk
from tests.cast import command

pytestmark = pytest.mark.either_database

PASSWORD, NEW_PASSWORD = "a long enough phrase", "another long phrase"


def sign_in(page, origin, password):
    page.goto(f"{origin}/sign-in/")
    page.get_by_label("Username").fill("root")
    page.get_by_label("Password").fill(password)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_a_link_works_under_another_host_name_until_it_expires(
    live_server, study, open_page, expected_errors, monkeypatch
):
    expected_errors.append("404")
    Account.objects.create_superuser("root", password=PASSWORD)
    admin, assessor = open_page(), open_page()
    sign_in(admin, live_server.url, PASSWORD)
    admin.goto(f"{live_server.url}/studies/shore/people/")
    admin.get_by_label("Names").fill("a")
    admin.get_by_label("Days until").fill("2")
    admin.get_by_role("button", name="Make the links").click()
    link = admin.get_by_label("a", exact=True).input_value()
    assert urlsplit(link).hostname == "localhost"

    elsewhere = link.replace("localhost", "127.0.0.1")
    desk = Desk(assessor).follow(elsewhere)
    assert urlsplit(assessor.url).hostname == "127.0.0.1"
    desk.press("2")
    desk.saved()
    assert Judgment.objects.get().member.name == "a"

    now = timezone.now
    monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(days=2, seconds=1))
    judging = assessor.url
    assessor.goto(link)
    expect(assessor.get_by_text("This link has expired. Your grades are safe.")).to_be_visible()
    desk.open(judging)
    admin.goto(f"{live_server.url}/studies/shore/people/")
    expect(admin.get_by_role("cell", name="Link expired")).to_be_visible()


def test_someone_who_is_locked_out_gets_back_in_by_a_reset_link(live_server, page, expected_errors):
    expected_errors.append("429")
    Account.objects.create_superuser("root", password=PASSWORD)
    for _ in range(5):
        sign_in(page, live_server.url, "forgotten")
    sign_in(page, live_server.url, PASSWORD)
    expect(page.get_by_role("alert")).to_contain_text("Try again in 15 minutes")

    link = live_server.url + urlsplit(command("reset_password", "root")[0].strip()).path
    page.goto(link)
    for field in page.locator("[type=password]").all():
        field.fill(NEW_PASSWORD)
    page.get_by_role("button", name="Save the password").click()
    expect(page.get_by_role("heading", name="Studies")).to_be_visible()
    assert Account.objects.get().check_password(NEW_PASSWORD)
    page.goto(link)
    expect(page.get_by_role("heading", name="This link does not work")).to_be_visible()
