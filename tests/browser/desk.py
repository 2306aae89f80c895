"""An assessor at the judging page."""

import time

from playwright.sync_api import expect

from judging.models import Assignment, Judgment
from judging.people.members import invite
from judging.people.options import Invitation

KEYS = {"1": "very_good", "2": "good", "3": "not_good", "4": "dont_know"}


class Desk:
    def __init__(self, page):
        self.page = page
        self.saving, self.cursor = page.locator("#saving"), page.locator(".row[aria-current] .name")
        self.title, self.rest = page.locator("#photo-title"), page.locator("#rest h2:visible")

    def enter(self, server, study, name="assessor-1", *, wait=True):
        [(self.member, path)] = invite(study=study, invitation=Invitation(names=[name]))
        self.link = server.url + path
        return self.follow(self.link, wait=wait)

    def follow(self, link, *, wait=True):
        self.page.goto(link)
        self.page.get_by_role("button", name="Start judging").click(no_wait_after=not wait)
        return self.ready() if wait else self

    def open(self, url):
        self.page.goto(url)
        return self.ready()

    def ready(self):
        expect(self.page.locator("#frame img")).to_be_visible()
        return self

    @property
    def tags(self):
        return self.page.locator(".row .name").all_text_contents()

    @property
    def shown(self):
        """The grade that each row shows."""
        return self.page.eval_on_selector_all(
            ".row", "r => r.map(r => r.querySelector('[aria-pressed=true]')?.value)"
        )

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def tap(self, target, *, times=1, gap=0.12):
        """Taps on one spot, `gap` seconds apart by their time stamps, and then a pause."""
        expect(self.page.locator("html.between-taps")).to_have_count(0)
        box = target.bounding_box()
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        session, start = self.page.context.new_cdp_session(self.page), time.time()
        for turn in range(times):
            for kind, points in (("touchStart", [point]), ("touchEnd", [])):
                event = {"type": kind, "touchPoints": points, "timestamp": start + gap * turn}
                session.send("Input.dispatchTouchEvent", event)
            self.page.wait_for_timeout(1000 * gap)
        self.page.wait_for_timeout(max(0, 510 - 1000 * gap * times))

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def delay(self, milliseconds):
        slow = {"latency": milliseconds, "downloadThroughput": -1, "uploadThroughput": -1}
        session = self.page.context.new_cdp_session(self.page)
        session.send("Network.emulateNetworkConditions", {"offline": False, **slow})

    def judge(self, keys):
        """Grade the next tags, and return what the server should then have."""
        title, tags = self.title.text_content(), self.tags
        start = tags.index(self.cursor.text_content())
        self.press(*keys)
        return {(title, tag): KEYS[key] for tag, key in zip(tags[start:], keys, strict=False)}

    def turn(self, key="Enter"):
        title = self.title.text_content()
        self.press(key)
        expect(self.title).not_to_have_text(title)
        return self.ready()

    def saved(self, name="assessor-1"):
        """Wait until the page says Saved, and return what the server has."""
        expect(self.saving).to_have_text("Saved")
        return stored(name)

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(25)

    @property
    def images_loaded(self):
        return self.page.evaluate(
            "performance.getEntriesByType('resource').filter(e => /images/.test(e.name)).length"
        )

    def loaded_ahead(self, count=2):
        self.until(lambda: self.images_loaded > count)
        assert (
            Assignment.objects.filter(member=self.member, state="held", ahead=True).count() == count
        )


def stored(name="assessor-1"):
    rows = Judgment.objects.filter(member__name=name).values_list("photo__title", "tag", "grade")
    return {(title, tag): grade for title, tag, grade in rows}
