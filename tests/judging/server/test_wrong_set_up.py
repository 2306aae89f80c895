"""A wrong set-up gets a page or a check that names the fix."""

import logging

import pytest
from django.test import Client

from judging.people.members import invite
from judging.people.options import Invitation
from judging.server.checks import check_deployment
from judging.server.environment import PublicUrl
from judging.server.logs import Formatter
from judging.web.links import absolute_url

pytestmark = pytest.mark.django_db


@pytest.fixture
def strict():
    return Client(enforce_csrf_checks=True)


@pytest.fixture
def public(settings):
    settings.PUBLIC = PublicUrl("https", "lab.example.org", "lab.example.org:8443")
    settings.PUBLIC_URL = settings.PUBLIC.origin
    settings.ALLOWED_HOSTS = ["127.0.0.1", "localhost", "lab.example.org"]
    settings.SECURE_SSL_REDIRECT = True


def test_an_unknown_host(client):
    page = client.get("/sign-in/", HTTP_HOST="<b>.example.org")
    assert page.status_code == 400
    assert "set TAGPOOL_PUBLIC_URL" in page.text
    assert "<b>" not in page.text
    assert (
        "TAGPOOL_PUBLIC_URL" in client.get("/api/v1/", HTTP_HOST="lab.example.org").json()["detail"]
    )
    assert client.get("/health", HTTP_HOST="10.0.0.7:8000").json() == {"status": "ok"}


@pytest.mark.parametrize(
    ("origin", "remedy"),
    [
        ("https://lab.example.org", "set TAGPOOL_PUBLIC_URL"),
        ("null", "no-referrer"),
        ("http://testserver", "needs cookies"),
    ],
)
def test_a_form_that_is_refused_says_why(strict, origin, remedy):
    page = strict.post("/sign-in/", HTTP_ORIGIN=origin)
    assert page.status_code == 403
    assert remedy in page.text


def test_a_stale_form(strict):
    strict.get("/sign-in/")
    assert "reload" in strict.post("/sign-in/", {"csrfmiddlewaretoken": "a" * 64}).text


@pytest.mark.parametrize("host", ["127.0.0.1:8000", "lab.example.org", "lab.example.org:8443"])
def test_forms_work_whichever_host_the_proxy_passes_on(public, strict, settings, host):
    strict.get("/sign-in/", HTTP_HOST=host)
    form = {"csrfmiddlewaretoken": strict.cookies[settings.CSRF_COOKIE_NAME].value}
    assert (
        strict.post("/sign-in/", form, HTTP_HOST=host, HTTP_ORIGIN=settings.PUBLIC_URL).status_code
        == 200
    )
    refused = strict.post("/sign-in/", form, HTTP_HOST=host, HTTP_ORIGIN="http://lab.example.org")
    assert refused.status_code == 403
    assert "is set up for https://lab.example.org:8443/" in refused.text
    assert absolute_url("/x/", refused.wsgi_request) == "https://lab.example.org:8443/x/"


def test_a_sub_path_that_only_the_proxy_knows(client):
    assert (
        "&quot;/lab/tags&quot;"
        in client.get("/lab/tags/sign-in/", HTTP_X_FORWARDED_FOR="192.0.2.1").text
    )
    assert "TAGPOOL" not in client.get("/lab/tags/sign-in/").text


def test_the_checks(monkeypatch, settings, tmp_path):
    assert [found.id for found in check_deployment()] == ["tagpool.W001"]
    settings.PUBLIC = PublicUrl("https")
    assert check_deployment() == []
    monkeypatch.setenv("TAGPOOL_STORAGE_URL", "set")
    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path, __file__
    tmp_path.chmod(0o755)
    assert [found.id for found in check_deployment()] == [
        "tagpool.W002",
        "tagpool.W003",
        "tagpool.E002",
    ]


def test_a_link_reaches_neither_a_referrer_nor_the_log(client, study, caplog):
    [(_, path)] = invite(study=study, invitation=Invitation(names=["assessor-1"]))
    assert client.get(path)["Referrer-Policy"] == "strict-origin"
    assert client.get("/sign-in/")["Referrer-Policy"] == "same-origin"
    token = path.split("/")[-2]
    for wrong in (path[:-5] + "/", f"/x/{token}", "/reset/MQ/abc-123def/more/"):
        client.get(wrong)
    logging.getLogger("judging").error("Failed", exc_info=ValueError(token))
    log = "\n".join(map(Formatter().format, caplog.records))
    assert log.count("[hidden]") == 4
    assert token[:12] not in log
    assert "123def" not in log
