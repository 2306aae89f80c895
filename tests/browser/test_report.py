import pytest
from playwright.sync_api import expect

from judging.models import Judgment
from judging.runs.pool import build_pool
from scoring.report.formats.parts import PARTS
from tests.cast import add_runs, command, join, judge_all, signed_in

pytestmark = pytest.mark.either_database


@pytest.fixture
def visit(make_study, live_server, open_page, settings):
    study = make_study(photos=4, overlap=2)
    add_runs(study, {"<b>" + "long" * 24: ["sea", "x" * 220, "שמש"]})
    build_pool(study=study)
    judge_all(
        join(study, "assessor-1"), lambda id, tag: "good" if tag in ("sun", "dog") else "not_good"
    )
    judge_all(
        join(study, "assessor-2"), lambda id, tag: "very_good" if tag == "sun" else "not_good"
    )
    session = signed_in(join(study, "admin-1", "admin")).cookies[settings.SESSION_COOKIE_NAME]

    def visit(path, **device):
        page = open_page(**device)
        page.context.add_cookies(
            [{"name": session.key, "value": session.value, "url": live_server.url}]
        )
        page.goto(live_server.url + path)
        return page

    return visit


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")


def cut_off(page):
    """The cells that reach past the page's column, or whose text reaches past them."""
    return page.evaluate(
        """() => {
          const edge = document.querySelector("main").getBoundingClientRect().right;
          return [...document.querySelectorAll("tbody th, td, svg")]
            .filter(e => e.getBoundingClientRect().right > edge || e.scrollWidth > e.clientWidth)
            .map(e => e.textContent);
        }"""
    )


def part(page, name):
    link = page.get_by_role("navigation", name="Parts").get_by_role("link", name=name)
    link.click()
    expect(link).to_have_attribute("aria-current", "page")


@pytest.mark.parametrize("size", [(1280, 720), (390, 720)], ids=["desktop", "phone"])
def test_the_first_screen_has_the_answer_its_warning_and_the_best_system(visit, size):
    Judgment.objects.update(simulated=True)
    path = "/studies/shore/report/?system=alpha&system=beta"
    page = visit(path, viewport={"width": size[0], "height": size[1]})
    best = page.locator("tbody tr").first
    expect(best).to_contain_text("beta")
    shown = [
        page.get_by_role("link", name="Photo by photo"),
        page.get_by_role("heading", name="beta has the highest MRR"),
        page.get_by_text("Judging is complete"),
        page.get_by_text("not given by people"),
        best,
    ]
    for each in shown:
        expect(each).to_be_in_viewport(ratio=0.99)
    tops = [each.bounding_box()["y"] for each in shown[1:]]
    assert tops == sorted(tops)


def test_every_part_is_accessible_and_fits_every_width(visit, assert_accessible):
    # Unfinished, since bounds make the widest cells.
    Judgment.objects.filter(photo__key="p4").delete()
    measures = "MRR,P@5,MAP,nDCG@10,Judged@10"
    page = visit(f"/studies/shore/report/?measure={measures}")
    for name in [*(each.name for each in PARTS.values()), "Photo by photo"]:
        part(page, name)
        unfold(page)
        for width in (1280, 768, 390, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert cut_off(page) == [], (name, width)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, (name, width)
        assert_accessible(page)
    longest = page.locator(".rankings li", has_text="xxx").first
    mark, tag = (longest.locator(each).bounding_box() for each in (".mark", "bdi"))
    assert tag["x"] >= mark["x"] + mark["width"] and tag["y"] < mark["y"] + mark["height"] / 2


def test_from_the_report_to_the_photos_and_the_qrels(visit, assert_accessible):
    page = visit("/studies/shore/report/", phone=True, color_scheme="dark")
    page.get_by_text("Change", exact=True).click()
    page.get_by_label("Topic").select_option("coast")
    for box in ("alpha", "beta", "nDCG@10"):
        page.get_by_label(box, exact=True).check()
    page.get_by_label("Other measures").fill("P@2")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("P@2:")).to_be_visible()
    expect(page.locator("td").get_by_text("0.5000", exact=True).first).to_be_visible()
    expect(page.get_by_text("nDCG@10:")).to_be_visible()
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download report").click()
    assert download.value.suggested_filename == "shore-report-topic-coast-2-systems.html"

    page.get_by_role("link", name="See the tags on each photo").click()
    expect(page.locator("article")).to_have_count(2)
    expect(page.locator("article").first).to_contain_text("beta minus alpha: +0.50 MRR")
    page.get_by_label("Photo id").fill("p3")
    page.get_by_role("button", name="Show", exact=True).click()
    expect(page.locator("article")).to_have_count(1)
    small = page.get_by_role("img", name="Photo p3", exact=True)
    large = page.get_by_role("img", name="Photo p3, large")
    small.click()
    assert large.bounding_box()["width"] > small.bounding_box()["width"]
    assert_accessible(page)
    assert page.evaluate("document.elementFromPoint(2, 2).textContent") == "Close"
    page.touchscreen.tap(2, 2)
    expect(large).to_be_hidden()

    page.get_by_role("link", name="Export", exact=True).click()
    expect(page.get_by_text("Topic: coast")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download qrels").click()
    expect(page.get_by_text(download.value.suggested_filename)).to_be_visible()
    flags = ["--topic", "coast", "--system", "alpha", "--system", "beta"]
    qrels = command("export", "shore", "qrels", "-o", "-", *flags)[0]
    assert download.value.path().read_text("utf-8") == qrels
    unfold(page)
    assert_accessible(page)

    page.get_by_role("link", name="Django admin").click()
    page.locator(".action-select").check()
    page.locator("select[name=action]").select_option("export_judgments")
    with page.expect_download() as download:
        page.get_by_role("button", name="Go").click()
    assert download.value.suggested_filename == "shore-judgments.csv"
    assert_accessible(page)


def test_the_html_file_stands_alone(visit, open_page, assert_accessible, tmp_path):
    command("report", "shore", "--format", "html", "-o", tmp_path / "report.html")
    page, requests = open_page(phone=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    unfold(page)
    assert_accessible(page)
    assert (requests, cut_off(page)) == ([page.url], [])
    assert page.get_by_role("navigation").get_by_role("link").count() == len(PARTS)
    assert page.get_by_role("img", name="MRR of each system, with its interval").is_visible()
