import pytest
from playwright.sync_api import expect

from tests.servers import Server

pytestmark = [pytest.mark.slow, pytest.mark.either_database]


def test_sample_recommend_and_tune_in_the_browser(
    reference, tmp_path, serving, open_page, assert_accessible
):
    landmarks = reference / "flickr-landmarks/photos.csv.gz"
    with serving(Server(tmp_path)) as server:
        server.run("create_study", "landmarks")
        link = server.invite("landmarks", "admin-1", "--role", "admin")
        server.start()
        page = open_page()
        page.goto(link)
        page.locator("button.primary").click()
        phone = open_page(
            phone=True, color_scheme="dark", storage_state=page.context.storage_state()
        )

        def look():
            phone.goto(page.url)
            for each in (page, phone):
                each.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
                assert_accessible(each)

        def press(name, then):
            page.get_by_role("button", name=name).click()
            expect(page.get_by_text(then).first).to_be_visible(timeout=90_000)

        page.goto(f"{server.url}/studies/landmarks/photos/")
        page.get_by_role("link", name="draw a sample").click()
        look()
        page.get_by_label("Photos to draw from").set_input_files(landmarks)
        page.get_by_label("Tags to hold out").fill("50")
        press("Draw the sample", "331 photos drawn from 157 topics: 131 train, 200 test.")
        press("Import this sample", "Go on to the next step")

        page.get_by_role("link", name="Runs", exact=True).click()
        page.get_by_role("link", name="make baseline runs").click()
        look()
        page.get_by_label("Corpus", exact=True).set_input_files(landmarks)
        page.get_by_label("once per owner").check()
        press("Make the runs", "Corpus: photos.csv.gz (14,545 tagged photos)")
        press("Store these runs", "4 runs stored.")

        page.get_by_role("link", name="Back").click()
        page.get_by_role("link", name="Tune the baselines").click()
        look()
        page.get_by_label("Values of m").fill("5-6")
        page.get_by_label("Values of ks").fill("0")
        press("Find the best settings", "Tried 220 settings")
        look()
        press(
            "Store the tuned runs",
            "Stored the best as tuned-vote, tuned-sum, tuned-vote+, tuned-sum+.",
        )
        page.get_by_role("link", name="Runs", exact=True).click()
        expect(page.get_by_text("tuned-vote+").first).to_be_visible()


@pytest.mark.models
def test_the_forms_for_image_models_are_accessible(
    transactional_db, study, tmp_path, serving, open_page, assert_accessible
):
    with serving(Server.on_test_database(tmp_path)) as server:
        link = server.invite("shore", "researcher-1", "--role", "researcher")
        server.start()
        page = open_page(phone=True)
        page.goto(link)
        page.locator("button.primary").click()
        for path, button in (("images", "Make the runs"), ("predict", "Score the tags")):
            page.goto(f"{server.url}/studies/shore/runs/{path}/")
            expect(page.get_by_role("button", name=button)).to_be_visible()
            assert_accessible(page)
