"""Fixtures for tests in a real Chromium: `page`, `open_page` for further people or devices,
`serving` and `assert_accessible`.

A test may not depend on the fonts installed: it compares what is on the screen, not pixel counts.
"""

import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.db import connections
from playwright.sync_api import Error, expect, sync_playwright

DESKTOP = {"viewport": {"width": 1366, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
WAIT_MS = 30_000
#: The first draws no window around a page, and takes half the time.
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
#: A route would do it too, but would hold up every request and switch off the cache.
THIS_MACHINE_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
NO_PAUSE = "try { sessionStorage.removeItem('tagpool-form-sent') } catch {}"

expect.set_options(timeout=WAIT_MS)


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="module")
def browser():
    # While Playwright runs, Django takes this thread for an asynchronous one: it refuses queries,
    # and keeps a second set of connections. Hence one browser for each module, so that no other
    # test is affected.
    installed = map(shutil.which, CHROMIUMS)
    path = os.environ.get("TAGPOOL_CHROMIUM") or next(filter(None, installed), None)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        if not path and not Path(playwright.chromium.executable_path).exists():
            pytest.skip(
                "no browser: install Chromium, set TAGPOOL_CHROMIUM, "
                "or run `playwright install chromium`"
            )
        try:
            chromium = playwright.chromium.launch(executable_path=path, args=[THIS_MACHINE_ONLY])
        except Error as error:
            pytest.skip(f"no browser: Chromium did not start: {error.message.splitlines()[0]}")
        yield chromium
        chromium.close()
        connections.close_all()


@pytest.fixture
def expected_errors():
    """Regular expressions for the console errors that a test brings about on purpose.

    Any other fails it.
    """
    return []


@pytest.fixture
def open_page(browser, expected_errors):
    """Opens a page with cookies and storage of its own.

    Takes `phone=True`, and the options of `new_context`. A new page waits before it takes taps
    only with `patient=True`, since that would slow down every test.
    """
    contexts, errors = [], []

    def open_page(phone=False, patient=False, **options):
        context = browser.new_context(**{**(PHONE if phone else DESKTOP), **options})
        context.set_default_timeout(WAIT_MS)
        if not patient:
            context.add_init_script(NO_PAUSE)
        # Chromium reports a breach of the Content Security Policy as a console error.
        context.on(
            "console",
            lambda m: errors.append(f"{m.text} {m.location['url']}") if m.type == "error" else None,
        )
        context.on(
            "weberror", lambda event: errors.append(f"Uncaught: {event.error.stack or event.error}")
        )
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not [
        error
        for error in errors
        if not any(re.search(pattern, error) for pattern in expected_errors)
    ]


@pytest.fixture
def serving(browser):
    """`with serving(Server(...)) as server:` closes every page before the server goes, so that none
    is left asking for it.
    """

    @contextmanager
    def serving(server):
        with server:
            try:
                yield server
            finally:
                for context in browser.contexts:
                    context.close()

    return serving


@pytest.fixture
def page(open_page):
    return open_page()


#: The rules of axe whose findings depend on colours or sizes. The others read only the markup.
VISUAL_RULES = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
# Without `preload`, axe does not fetch the style sheets again, which a page's policy may forbid.
RUN_AXE = """async ([copies, visualRules]) => {
    const shown = [...document.querySelectorAll("body *")].map(e => +e.checkVisibility()).join("");
    const markup = shown + document.body.innerHTML;
    const runOnly = markup === window.checkedMarkup ? visualRules : undefined;
    window.checkedMarkup = markup;
    const options = {resultTypes: ["violations"], preload: false, runOnly};
    return (await axe.run({exclude: copies ? [copies] : []}, options)).violations;
}"""


def violations(page, copies=None):
    """`copies` selects elements to leave out, since others on the page are just like them."""
    if not page.evaluate("window.startAxe?.(), 'axe' in window"):
        # Sending axe takes longer than running it, so the page keeps it for its later addresses.
        start = f"window.startAxe = () => {{ if (!window.axe) {{ {Axe().axe_script}\n}} }}"
        page.add_init_script(start)
        page.evaluate(start)
    return [
        f"{rule['id']}: {node['html']}\n{node['failureSummary']}"
        for rule in page.evaluate(RUN_AXE, [copies, VISUAL_RULES])
        for node in rule["nodes"]
    ]


@pytest.fixture
def assert_accessible(pytestconfig):
    """Asserts that a page as it is now does not scroll sideways, and that axe finds no violation.

    axe is slow, and a page has the same markup on either database, so it looks on the first only.
    """

    def check(page, copies=None):
        page.wait_for_load_state()
        width = page.evaluate("document.documentElement.scrollWidth")
        assert width <= page.viewport_size["width"], page.url
        if not pytestconfig.getoption("--second-database"):
            found = violations(page, copies)
            assert not found, "\n".join([page.url, *found])

    return check
