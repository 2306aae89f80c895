"""What signed-in browsers get from the stored studies."""

import json
import re

from tests.promises.client import Client
from tests.promises.facts import key_paths

SITE_PAGES = ["/", "/account/", "/account/tokens/", "/new-study/", "/admin/judging/study/"]
STUDY_PAGES = [
    "",
    "settings/",
    "photos/",
    "photos/broken/",
    "runs/",
    "pool/",
    "people/",
    "judging/",
    "judging/history/",
    "judging/disputes/",
    "report/",
    "report/photos/",
    "export/",
    *(f"report/download/{kind}" for kind in ("table", "json", "csv", "latex", "html", "methods")),
    *(f"report/figures/{name}.svg" for name in ("scores", "curves", "classes")),
    "report/figures/scores.pdf",
    *(f"export/{kind}" for kind in ("qrels", "runs", "judgments", "pool", "publication")),
]


def admin_pages(server, keys):
    """The kind of content at each address, in the session that the admin had."""
    browser = Client(server, cookies=keys["cookies"]["admin"])
    jobs = [f"ended-lately/jobs/{job['id']}/" for job in browser.listed("ended-lately/jobs/")]
    jobs += [*keys["jobs"]["review"], *keys["jobs"]["running"]]
    paths = [*SITE_PAGES, *(f"/studies/disputed/{page}" for page in STUDY_PAGES)]
    paths += [f"/studies/{job}" for job in jobs]
    found = {}
    for path in paths:
        response = browser.request("GET", path, allow_redirects=False)
        found[path] = [response.status_code, response.headers["Content-Type"].partition(";")[0]]
    for path in ("/health", f"/studies/{jobs[0]}progress/"):
        found[path] = _keys(browser.call("GET", path).json())
    return found


def assessors_desk(browser):
    """The open claims and the earlier photos of the assessor who was in the middle of judging."""
    page = browser.call("GET", "/studies/partly-judged/judge/").text
    start = json.loads(re.search(r'type="application/json"[^>]*>(.*?)</script>', page)[1])
    offer = browser.api("POST", "partly-judged/judging/next/", json={})
    del offer["now"]
    earlier = browser.api("GET", "partly-judged/judging/assignments/")
    return {"page": _keys(start), "offer": offer, "earlier": earlier}


def _keys(value):
    return dict.fromkeys(sorted(key_paths(value)), "present")
