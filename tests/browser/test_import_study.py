from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.servers import Server

pytestmark = [pytest.mark.slow, pytest.mark.either_database]

ZIP = Path(__file__).parents[1] / "judging" / "publication" / "format-1.zip"


def test_a_publication_is_imported_in_the_browser(tmp_path, serving, open_page, assert_accessible):
    with serving(Server(tmp_path)) as server:
        server.python(
            "from judging.models import Account\n"
            "Account.objects.create_superuser('admin-1', password='a long password')"
        )
        page = open_page()
        page.goto(server.start().url)
        page.get_by_label("Username").fill("admin-1")
        page.get_by_label("Password").fill("a long password")
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("link", name="New study").click()
        phone = open_page(phone=True, storage_state=page.context.storage_state())

        def look():
            phone.goto(page.url)
            assert_accessible(phone)

        def upload(content):
            file = {"name": "study.zip", "mimeType": "application/zip", "buffer": content}
            page.get_by_label("Publication zip").set_input_files(file)
            page.get_by_role("button", name="Import the study").dblclick()

        page.get_by_role("link", name="import a published study").click()
        look()
        upload(ZIP.read_bytes()[:5000])
        expect(page.get_by_role("alert")).to_contain_text("study.zip: the zip is damaged")
        look()
        page.get_by_role("link", name="Start again").click()
        upload(ZIP.read_bytes())
        expect(page.get_by_text('Imported the study "first": 7 photos')).to_be_visible()
        page.get_by_role("link", name="Go on to the next step").click()
        expect(page.get_by_text("7 photos, 7 without an image")).to_be_visible()
        page.get_by_role("link", name="Tagpool").click()
        expect(page.get_by_role("listitem")).to_have_count(1)
