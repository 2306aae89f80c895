"""A script or a browser that talks to a server."""

import time
from html.parser import HTMLParser
from urllib.parse import urlsplit

import requests

STUDIES = "/api/v1/studies/"


class Client:
    def __init__(self, server, *, token=None, cookies=None):
        self.origin, self.session = server.url, requests.Session()
        # A proxy from the environment must not come between.
        self.session.trust_env = False
        self.session.cookies.update(cookies or {})
        if token:
            self.session.headers["Authorization"] = f"Bearer {token}"

    @property
    def cookies(self):
        return self.session.cookies.get_dict()

    def request(self, method, path, **options):
        csrf = next((value for name, value in self.cookies.items() if "csrf" in name), "")
        headers = {"X-CSRFToken": csrf}
        url = self.origin + path
        return self.session.request(method, url, headers=headers, timeout=120, **options)

    def call(self, method, path, **options):
        """A request that must succeed."""
        response = self.request(method, path, **options)
        assert response.ok, f"{method} {path}: {response.status_code} {response.text[:2000]}"
        return response

    def api(self, method, path, **options):
        """The JSON answer of a route under the studies."""
        response = self.call(method, STUDIES + path, **options)
        return response.json() if response.content else None

    def listed(self, path, **query):
        page = self.api("GET", path, params={"page_size": 1000, **query})
        assert page["next"] is None
        return page["results"]

    def submit(self, path, *, files=None, **values):
        """Send a page's form with these values, and the rest as shown. Returns where it leads."""
        page = self.call("GET", path)
        form = _Form(page.text)
        uploads = [(form.file_fields[0], file) for file in (files or {}).items()]
        answer = self.call("POST", path_of(page.url), data=form.fields | values, files=uploads)
        return path_of(answer.url)

    def wait_for(self, job, states=("review", "done", "failed", "discarded")):
        """Poll the job at this path under the studies."""
        deadline = time.monotonic() + 90
        while (found := self.api("GET", job))["state"] not in states:
            assert time.monotonic() < deadline, f"{job} is still {found['state']}"
            time.sleep(0.05)
        return found


def path_of(url):
    return urlsplit(url).path


class _Form(HTMLParser):
    """What a browser would send for a page's fields if nobody touched them."""

    def __init__(self, page):
        super().__init__()
        self.fields, self.file_fields, self._select = {}, [], None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, kind = given.get("name"), given.get("type")
        if tag == "select":
            self._select = name
        elif tag == "option" and "selected" in given:
            self.fields[self._select] = [given["value"]]
        elif tag == "input" and kind in ("checkbox", "radio"):
            if "checked" in given:
                self.fields.setdefault(name, []).append(given.get("value", "on"))
        elif tag == "input" and kind == "file":
            self.file_fields.append(name)
        elif tag == "input" and name:
            self.fields[name] = [given.get("value", "")]
