"""A study from nothing to adjudicated qrels, with no terminal but for starting the server."""

import json
import re
import zipfile
from urllib.parse import urlsplit

import pytest
import pytrec_eval
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP, PHONE
from tests.cast import command, picture
from tests.servers import Server

pytestmark = pytest.mark.slow
PASSWORD = "a long enough phrase"
KEYS = {"sea": "1", "sun": "2", "new york": "3", "car": "3", "dog": "4", "boat": "1"}
#: A photo's keys with no frame drawn in between, which is most of what 682 single presses cost.
GRADE_BY_LENGTH = """async () => {
    const tags = [...document.querySelectorAll("#tags .name")].map(name => name.textContent);
    for (const tag of tags) {
        const key = String(1 + tag.length % 4);
        document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
        for (let turn = 0; turn < 10; turn++) await null;
    }
    return tags.length;
}"""


@pytest.fixture
def look(assert_accessible):
    """Check the page on a dark phone, and on a light desktop."""

    def check(page):
        for device, scheme in ((PHONE, "dark"), (DESKTOP, "light")):
            page.set_viewport_size(device["viewport"])
            page.emulate_media(color_scheme=scheme)
            assert_accessible(page)

    return check


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(
        page.get_by_role("link", name=name, exact=True)
    ).first.click()


def confirm(page, button):
    press(page, button)
    press(page, "Go on to the next step")


def judge_photo(page, key_for):
    """Grade the photo on screen with keys, and return its title and tags."""
    expect(page.locator("#tags button:enabled").first).to_be_visible()
    title, tags = (
        page.locator("#photo-title").inner_text(),
        page.locator("#tags .name").all_inner_texts(),
    )
    page.keyboard.type("".join(map(key_for, tags)))
    page.keyboard.press("Enter")
    expect(page.locator("#photo-title:visible").get_by_text(title, exact=True)).to_have_count(0)
    expect(page.locator("#saving")).to_have_attribute("data-state", "saved")
    return title, sorted(tags)


def downloaded(page, name):
    press(page, "Export")
    with page.expect_download() as download:
        press(page, f"Download {name}")
    return download.value.path()


def test_three_assessors_with_overlap_two(tmp_path, serving, open_page, look):
    rows = [f"p{n},p{n}.png,Picture {n},{'coast' if n < 3 else 'city'},beach" for n in (1, 2, 3, 4)]
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        archive.writestr("photos.csv", "\n".join(["photo_id,image,title,topic,tags", *rows]))
        for n in (1, 2):
            archive.write(
                picture(tmp_path / f"p{n}.png", (40 * n, 110, 160), (640, 480)), f"p{n}.png"
            )
        archive.writestr("p4.png", "not an image")
    for name, tags in {
        "alpha": ["car", "sea", "sun"],
        "beta": ["sun", "new york", "dog"],
        "late": ["boat", "sea"],
    }.items():
        (tmp_path / f"{name}.json").write_text(json.dumps({f"p{n}": tags for n in (1, 2, 3)}))
    (tmp_path / "grades.csv").write_text(
        "photo_id;tag;grade\np1;dog;Don’t know\np1;cat;Good\n", encoding="utf-8"
    )

    with serving(Server(tmp_path)) as server:
        server.start()
        admin = open_page()
        # The pause that guards against double taps has a test of its own.
        admin.add_init_script("try { sessionStorage.removeItem('tagpool-form-sent') } catch {}")
        admin.on("dialog", lambda dialog: dialog.accept())
        admin.goto(server.url)
        look(admin)
        admin.goto(re.search(r"http\S+/setup/\S+", server.log)[0])
        look(admin)
        for label, text in {
            "Username": "admin-1",
            "Password": PASSWORD,
            "Password again": PASSWORD,
        }.items():
            admin.get_by_label(label, exact=True).fill(text)
        press(admin, "Create the account")
        look(admin)
        press(admin, "admin-1")
        look(admin)
        press(admin, "Tagpool")
        press(admin, "New study")
        look(admin)
        admin.get_by_label("Name").fill("shore")
        admin.get_by_label("Assessors per photo").fill("2")
        press(admin, "Create the study")
        look(admin)

        # Photos: a zip with one image missing and one broken, then the missing one by itself.
        press(admin, "Add photos")
        admin.locator("#id_files").set_input_files(tmp_path / "photos.zip")
        press(admin, "Upload and check")
        expect(admin.get_by_role("list", name="Problems").get_by_role("listitem")).to_have_count(2)
        look(admin)
        admin.get_by_label("Go on without 2 images").check()
        confirm(admin, "Import these photos")
        press(admin, "Photos")
        admin.locator("#id_files").set_input_files(
            picture(tmp_path / "p3.png", (200, 90, 60), (640, 480))
        )
        press(admin, "Upload and check")
        expect(admin.get_by_text("0 new, 1 updated")).to_be_visible()
        confirm(admin, "Import these photos")
        press(admin, "Photos")
        look(admin)
        press(admin, "remove them from the study")
        expect(admin.get_by_role("heading", name="3 photos")).to_be_visible()

        # Runs and pool. The job goes on when its page is left.
        press(admin, "Overview")
        press(admin, "Add runs")
        admin.locator("#id_files").set_input_files(
            [tmp_path / "alpha.json", tmp_path / "beta.json"]
        )
        press(admin, "Upload and check")
        press(admin, "Overview")
        press(admin, "Import runs")
        confirm(admin, "Import these runs")
        press(admin, "Pool the runs")
        look(admin)
        press(admin, "Show the cost")
        expect(admin.get_by_text("would hold 15 tags on 3 photos")).to_be_visible()
        look(admin)
        confirm(admin, "Pool these tags")

        # People: one knows the coast, one the city, one everything.
        press(admin, "Invite assessors")
        expect(admin.get_by_text("fewer than the 2 assessors")).to_be_visible()
        look(admin)
        links = {}
        for name, topic in {"coastal": "coast", "urban": "city", "anywhere": None}.items():
            admin.get_by_label("Names").fill(name)
            if topic:
                admin.get_by_label(topic, exact=True).check()
            press(admin, "Make the links")
            links[name] = admin.get_by_label(name, exact=True).input_value()
            look(admin)
            press(admin, "Back to people")

        pages, seen = {name: open_page() for name in links}, {}
        for name, count in {"coastal": 2, "urban": 1, "anywhere": 3}.items():
            pages[name].goto(links[name])
            look(pages[name])
            press(pages[name], "Start judging")
            keys = {**KEYS, "car": "2"} if name == "anywhere" else KEYS
            seen[name] = sorted(judge_photo(pages[name], keys.get)[0][-1] for _ in range(count))
        assert seen == {"coastal": ["1", "2"], "urban": ["3"], "anywhere": ["1", "2", "3"]}
        expect(pages["anywhere"].get_by_text("The study is done")).to_be_visible()

        # A late system brings one new tag a photo, and nothing else is asked again.
        press(admin, "Runs")
        admin.locator("#id_files").set_input_files(tmp_path / "late.json")
        press(admin, "Upload and check")
        confirm(admin, "Import these runs")
        press(admin, "Runs")
        look(admin)
        press(admin, "Remove late")
        look(admin)
        press(admin, "Keep it")
        press(admin, "Pool")
        press(admin, "Show the cost")
        confirm(admin, "Pool these tags")
        for name, photos in seen.items():
            pages[name].reload()
            assert [judge_photo(pages[name], KEYS.get)[1] for _ in photos] == [["boat"]] * len(
                photos
            )

        # Quality: the dashboard, leaving someone out and taking them back, imported grades,
        # history.
        press(admin, "Judging")
        expect(admin.get_by_text("18 of 18")).to_be_visible()
        look(admin)
        for action, complete in (
            ("Leave out of the results", "12 of 18"),
            ("Take back into the results", "18 of 18"),
        ):
            press(admin, "urban")
            look(admin)
            press(admin, action)
            press(admin, "Judging")
            expect(admin.get_by_text(complete)).to_be_visible()
        press(admin, "Import grades")
        look(admin)
        admin.locator("#id_file").set_input_files(tmp_path / "grades.csv")
        press(admin, "Upload and check")
        confirm(admin, "Import these grades")

        press(admin, "Settle the disputes")
        look(admin)
        for left in (3, 2, 1):
            expect(admin.get_by_role("heading", name=f"{left} disputed tag")).to_be_visible()
            assert not re.search(r"alpha|beta|\blate\b", admin.locator("main").inner_html())
            press(admin, "Good" if admin.get_by_text("Picture 1").count() else "Not good")
        for page in ("Settled tags", "History", "Broken images", "Settings"):
            press(admin, page)
            look(admin)
        admin.get_by_label("Pool depth").fill("2")
        press(admin, "Save the settings")
        expect(admin.get_by_role("alert")).to_contain_text("cannot go below 10")
        admin.get_by_label("Pool depth").fill("10")
        admin.get_by_label("Closed").check()
        press(admin, "Save the settings")
        look(admin)

        labels = {"boat": 1, "car": 0, "dog": 0, "new%20york": 0, "sea": 1, "sun": 1}
        expected = [
            f"p{n} 0 {tag} {int(label or (n, tag) == (1, 'car'))}"
            for n in (1, 2, 3)
            for tag, label in labels.items()
        ]
        assert sorted(downloaded(admin, "qrels").read_text().splitlines()) == expected
        press(admin, "Report")
        # alpha's first good tag is at rank 1 on p1, and at rank 2 on the other two.
        expect(admin.get_by_role("row", name="alpha").first).to_contain_text("0.6667")
        assert "Traceback" not in server.log


def test_flickr_cars_from_the_invitation_to_the_qrels(
    transactional_db, reference, tmp_path, serving, open_page
):
    def link(name, *options):
        return server.url + urlsplit(command("invite", "cars", name, *options)[0].strip()).path

    with serving(Server.on_test_database(tmp_path)) as server:
        command("create_study", "cars")
        command("import_photos", "cars", reference / "flickr-cars")
        command("import_runs", "cars", *(reference / "flickr-cars-runs").iterdir())
        command("pool", "cars")
        server.start()
        page, asked = open_page(), 0
        page.goto(link("assessor-1"))
        press(page, "Start judging")
        for number in range(1, 48):
            expect(page.locator("#tags button:enabled").first).to_be_visible()
            expect(page.locator("#tags [aria-pressed=true]")).to_have_count(0)
            asked += page.evaluate(GRADE_BY_LENGTH)
            expect(page.locator("#finished")).to_have_text(str(number))
            page.keyboard.press("Enter")
        expect(page.get_by_text("The study is done")).to_be_visible()

        page.goto(link("admin-1", "--role", "admin"))
        press(page, "Open the study")
        lines = downloaded(page, "qrels").read_text(encoding="utf-8").splitlines()
        qrels = pytrec_eval.parse_qrel(lines)
        assert (asked, len(qrels), len(lines)) == (682, 48, 682 + 1)
        with zipfile.ZipFile(downloaded(page, "runs")) as runs:
            run = pytrec_eval.parse_run(runs.read("vote+.run").decode().splitlines())
        scores = (
            pytrec_eval.RelevanceEvaluator(qrels, {"recip_rank", "success", "P"})
            .evaluate(run)
            .values()
        )
        press(page, "Report")
        for measure in ("recip_rank", "success_1", "success_5", "P_5"):
            mean = sum(photo[measure] for photo in scores) / 48
            expect(page.get_by_role("row", name="vote+").first).to_contain_text(f"{mean:.4f}")
