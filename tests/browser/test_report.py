import pytest

from judging.runs.pool import build_pool
from tests.cast import add_runs, command, join, judge_all, signed_in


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


@pytest.mark.parametrize(
    "device", [{}, {"phone": True, "color_scheme": "dark"}], ids=["desktop", "dark phone"]
)
def test_from_the_report_to_the_photos_and_the_qrels(visit, assert_accessible, device):
    page = visit("/studies/shore/report/", **device)
    assert "beta has the highest MRR" in page.inner_text("main")
    unfold(page)
    assert_accessible(page)

    page.get_by_label("Compare").select_option("alpha")
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url("**baseline=alpha**")
    page.get_by_role("link", name="See the tags on each photo").click()
    assert "beta minus alpha: +0.50 MRR" in page.locator("article").first.inner_text()
    assert_accessible(page)

    page.get_by_role("link", name="Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download qrels").click()
    assert (
        download.value.path().read_text("utf-8")
        == command("export", "shore", "qrels", "-o", "-")[0]
    )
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
    assert requests == [page.url]
    assert page.get_by_role("img", name="MRR of each system, with its interval").is_visible()
