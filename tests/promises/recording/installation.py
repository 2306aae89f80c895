"""Filling an installation with all that users can store.

The tests must pass on any day, and leave the clock alone. So what has to be still valid then, such
as a session, a claim or a review, is made with the clock set a century ahead. All else is made with
the clock set back.
"""

import re
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from tests.promises.client import Client, path_of
from tests.promises.recording import jobs, studies
from tests.promises.recording.study import Study

PAST = datetime(2020, 1, 1, tzinfo=UTC) - datetime.now(UTC)
FUTURE = datetime(2120, 1, 1, tzinfo=UTC) - datetime.now(UTC)
PASSWORD = "only for these tests"


def fill(server):
    """Leave the installation as a crash would. Returns what its users hold: links and the like."""
    _start(server, PAST)
    admin = Client(server)
    _choose_password(admin, re.search(r"/setup/\w+/", server.log)[0], "admin-1")
    new = partial(Study, server, admin)
    keys = {"password": PASSWORD, "token": server.run("create_token", "admin-1").stdout.strip()}
    for make in studies.WITHOUT_OPEN_CLAIMS:
        make(new)
    jobs.ended(new("ended-long-ago"))
    people = new("people").pooled()
    keys["links"] = _links(people)
    for name in ("researcher-1", "researcher-2"):
        browser = Client(server)
        browser.submit(people.invite(name, role="researcher")[1])
        _choose_password(browser, "/account/", name)

    _start(server, FUTURE)
    admin.submit("/sign-in/", username="admin-1", password=PASSWORD)
    assessor = studies.partly_judged(new)
    keys["links"]["used"] = assessor.link
    keys["links"]["expiring"] = people.invite("assessor-5", days=30)[1]
    keys["cookies"] = {"admin": admin.cookies, "assessor": assessor.browser.cookies}
    keys["reset_link"] = path_of(server.run("reset_password", "researcher-2").stdout.strip())
    jobs.ended(new("ended-lately"))
    in_review = jobs.in_review(new, admin)

    _start(server, PAST)
    running, waiting = jobs.cut_off(new, admin)
    assert admin.api("GET", running)["state"] == "running"
    server.kill()
    return keys | {"jobs": {"review": in_review, "running": [running], "waiting": waiting}}


def _start(server, shift):
    if server.process:
        server.stop()
    server.env["PYTHONPATH"] = str(Path(__file__).parent / "clock")
    server.env["CLOCK_SHIFT"] = str(shift.total_seconds())
    server.start()


def _choose_password(browser, page, name):
    assert browser.submit(page, username=name, password=PASSWORD, again=PASSWORD) != page


def _links(study):
    member, revoked = study.invite("assessor-3")
    study.api("DELETE", member + "link/")
    return {
        "unused": study.invite("assessor-1")[1],
        "expired": study.invite("assessor-2", days=1)[1],
        "revoked": revoked,
        # This one leaves a claim behind, whose time has long run out.
        "used long ago": study.assessor("assessor-4").link,
    }
