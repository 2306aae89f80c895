"""Judging in Firefox, and in WebKit, which is the engine of every browser on an iPhone."""

import pytest

from judging.models import Assignment, GradeChange
from judging.people.members import invite
from judging.people.options import Invitation
from tests.browser.desk import KEYS, stored
from tests.browser.webdriver import firefox, webkit

pytestmark = [pytest.mark.slow, pytest.mark.either_database]
#: A narrow window, which gets the phone's layout.
WINDOW = {"width": 500, "height": 800}
IN_VIEW = """arguments[0].filter(selector => {
    const {top, bottom, left, right} = $(selector).getBoundingClientRect();
    const at = y => document.elementFromPoint((left + right) / 2, y)?.closest(selector);
    return bottom - top > 10 && at(top + 2) && at(bottom - 2);
})"""


@pytest.mark.parametrize("engine", [firefox, webkit])
def test_a_study_is_judged_by_key_and_mouse(live_server, make_study, tmp_path, engine):
    study = make_study(photos=2)
    study.photos.update(description="Some words about the photo. " * 200)
    [(_, path)] = invite(study=study, invitation=Invitation(names=["assessor-1"]))
    given = {}

    def judge(keys):
        browser.until("$('#frame img') && $('.row[aria-current] button:enabled') && true")
        title = browser.evaluate("$('#photo-title').textContent")
        tags = browser.evaluate(
            "$$('.row:not(:has([aria-pressed=true])) .name').map(e => e.innerText)"
        )
        browser.press(*keys)
        given.update({(title, tag): KEYS[key] for tag, key in zip(tags, keys, strict=False)})
        return title, tags[len(keys) :]

    def says(selector, text):
        browser.until("$(arguments[0])?.innerText.includes(arguments[1])", selector, text)

    with engine(tmp_path, WINDOW) as browser:
        browser.open(live_server.url + path)
        browser.click("main button")
        title, left = judge("123")
        browser.click(".row[aria-current] [value=good]", times=2)
        given[title, left[0]] = "good"
        parts = ["#frame img", "#photo-title", "#photo-tags", "#photo-description", "#question"]
        parts += ["#context-more", ".row[aria-current] .grades", "#forward"]
        browser.until(f"{IN_VIEW}.length === arguments[0].length", parts)
        says("#saving", "Saved")
        assert stored() == given

        # A grade that cannot be sent outlives a reload.
        browser.evaluate("void (window.fetch = () => Promise.reject())")
        judge("4")
        says("#saving", "Offline · 1 waiting")
        browser.open(browser.evaluate("location.href"))
        says("#tag-count", "0 of 5")

        browser.click("[data-do=pass]", times=2)
        says("#rest", "You have done your part")
        browser.press("u")
        judge("11")
        browser.press("z")
        browser.until("$('#zoom').open")
        browser.press("z")
        judge("223")
        browser.press("Enter")
        says("#rest", "The study is done")
        says("#saving", "Saved")
    assert stored() == given and len(given) == GradeChange.objects.count() == 10
    assert set(Assignment.objects.values_list("state", flat=True)) == {"done"}
