"""The tokens page and the API reference."""

import pytest
from playwright.sync_api import expect

from judging.people.members import invite
from judging.people.options import Invitation

pytestmark = pytest.mark.either_database


@pytest.mark.parametrize(
    "device", [{}, {"phone": True, "color_scheme": "dark"}], ids=["desktop", "phone"]
)
def test_a_researcher_makes_a_token_reads_the_reference_and_revokes_it(
    live_server, study, open_page, assert_accessible, device
):
    [(_, link)] = invite(
        study=study, invitation=Invitation(names=["researcher-1"], role="researcher")
    )
    page, script = open_page(**device), open_page().request
    page.goto(live_server.url + link)
    page.locator("button.primary").click()
    page.goto(f"{live_server.url}/studies/shore/")
    page.get_by_role("link", name="token", exact=True).click()
    assert_accessible(page)
    page.get_by_label("Label").fill("laptop")
    page.get_by_role("button", name="Make a token").click()
    token = page.locator("#token").inner_text()
    assert_accessible(page)

    def status():
        return script.get(
            f"{live_server.url}/api/v1/studies/", headers={"Authorization": f"Bearer {token}"}
        ).status

    assert status() == 200
    page.get_by_role("link", name="API reference").click()
    page.locator("#import_runs summary").click()
    expect(page.locator("#import_runs")).to_contain_text("files list of file, required")
    expect(
        page.locator("#import_runs").get_by_text("For the study’s researchers and admins.")
    ).to_be_visible()
    page.locator("#list_disputes summary").click()
    assert_accessible(page)

    page.get_by_role("link", name="API token").click()
    expect(page.locator("main")).not_to_contain_text(token)
    page.get_by_role("button", name="Revoke laptop").click()
    expect(page.get_by_role("status")).to_contain_text("no longer works")
    assert status() == 401
