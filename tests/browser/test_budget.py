"""A study with a budget, from its settings to its report, against a real server and worker."""

import pytest
from playwright.sync_api import expect

from judging.models import Judgment
from judging.people.members import invite
from judging.people.options import Invitation
from tests.browser.desk import Desk
from tests.browser.test_whole_study import GRADE_BY_LENGTH
from tests.servers import Server

pytestmark = pytest.mark.slow


def test_a_budget_is_set_spent_and_reported(
    transactional_db, make_study, tmp_path, serving, open_page, assert_accessible
):
    tags = ["x" * length for length in range(1, 14)]
    study = make_study(photos=50, runs={"alpha": tags[:10], "beta": tags[:2:-1]})
    [(_, link)] = invite(study=study, invitation=Invitation(names=["admin-1"], role="admin"))
    with serving(Server.on_test_database(tmp_path / "server")) as server:
        server.start()
        admin = open_page()
        admin.goto(server.url + link)
        admin.get_by_role("button", name="Open the study").click()
        admin.get_by_role("link", name="Settings", exact=True).click()
        admin.get_by_label("Budget, in grades").fill("270")
        admin.get_by_role("button", name="Save the settings").click()
        expect(admin.get_by_text("The budget of 270 grades reaches about")).to_be_visible()

        desk, given, photos = Desk(open_page()).enter(server, study), 0, 0
        page = desk.page
        while not page.get_by_text("The study is done").is_visible():
            if page.locator("#desk").is_visible():
                expect(page.locator("#tags button:enabled").first).to_be_visible()
                expect(page.locator("#tags [aria-pressed=true]")).to_have_count(0)
                given, photos = given + page.evaluate(GRADE_BY_LENGTH), photos + 1
                expect(page.locator("#finished")).to_have_text(str(photos))
            page.keyboard.press("Enter")
            page.wait_for_timeout(30)
        assert 255 < given == Judgment.objects.count() <= 270

        admin.get_by_role("link", name="Judging", exact=True).first.click()
        expect(admin.get_by_text("The budget is spent.")).to_be_visible()
        assert_accessible(admin)
        admin.get_by_role("link", name="Report", exact=True).click()
        expect(
            admin.get_by_text(f"estimates for the 50 photos, from {given} grades")
        ).to_be_visible()
        assert "Traceback" not in server.log
