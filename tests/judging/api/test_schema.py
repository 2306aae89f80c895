"""The OpenAPI schema, and generated requests against it.

TAGPOOL_FUZZ_EXAMPLES makes that run longer.
"""

import io
import os

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from django.test import Client
from django.test.utils import override_script_prefix
from drf_spectacular.validation import validate_schema
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from judging.jobs.running import run_job
from judging.models import Job
from judging.models.jobs import UNFINISHED
from judging.web.api.reference import openapi
from tests.judging.api.script import OPERATIONS, Script, bearer, undone, upload

EXAMPLES = int(os.environ.get("TAGPOOL_FUZZ_EXAMPLES", 8))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
AWKWARD = ["a\x00b", "\ud83d", "x" * 3000, 10**400, -1, "NaN", None, {"a": []}]


def test_the_schema_is_valid_and_made_without_warnings():
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=io.StringIO())
    served = Client().get("/api/v1/schema/", HTTP_HOST="localhost").json()
    validate_schema(served)
    assert served["servers"] == [{"url": "/"}]
    assert all(operation["description"] for _, _, operation in OPERATIONS.values())
    bodies = OPERATIONS["recommend"][2]["requestBody"]["content"]
    assert {"files", "m"} & set(bodies["application/json"]["schema"]["properties"]) == {"m"}


def test_under_a_sub_path_the_schema_and_its_page_say_so():
    with override_script_prefix("/lab/"):
        assert Client().get("/api/v1/schema/", HTTP_HOST="localhost").json()["servers"] == [
            {"url": "/lab"}
        ]
        assert (
            "/lab/api/v1/studies/{slug}/runs/"
            in Client().get("/api/v1/", HTTP_HOST="localhost").text
        )


def finish_jobs():
    for handle in Job.objects.filter(UNFINISHED).values_list("handle", flat=True):
        run_job.call(handle)


def faults(caplog):
    """A job that meets a fault fails like one that refuses its input, but is logged."""
    return [record for record in caplog.records if record.exc_info]


@pytest.fixture
def wsgi_app():
    # As in Django's test client: closing the connection would end the test's transaction.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.mark.slow
def test_generated_requests_get_the_answers_that_the_schema_promises(busy, wsgi_app, caplog):
    members, requests = busy
    headers = bearer(Script(members["admin"]).token)
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", wsgi_app)

    def send(case):
        with undone():
            response = case.call(headers=headers)
            finish_jobs()
        case.validate_response(response, checks=CHECKS)
        assert not faults(caplog), case.as_curl_command()
        return response

    def with_real_things(case, real):
        """Generated ids and files would end in 404 or 400 before the route's own work."""
        case.path_parameters = real.path
        case.query = {**(case.query or {}), **real.query}
        if isinstance(case.body, dict):
            case.body = {**case.body, **real.body}
            if real.files:
                takes_several = ("body", "files", True) in fields(OPERATIONS[real.name][2])
                file = real.files[1].encode()
                case.body["files"] = [file] if takes_several else file
        return case

    # Deleting the study comes last, since no rollback brings its images back.
    for name, (method, path, definition) in sorted(
        OPERATIONS.items(), key=lambda item: item[0] == "delete_study"
    ):
        operation, real = schema[path][method], requests[name]
        body = {}
        if "requestBody" in definition:
            body = {
                "body": {},
                "media_type": "multipart/form-data" if real.files else "application/json",
            }
        answer = send(with_real_things(operation.Case(**body), real))
        assert answer.status_code // 100 == 2, (name, answer.text)
        # schemathesis 4.32 can crash while it makes an invalid body with files ("Unsupported type:
        # 'Binary'").
        # Those fields get their invalid values from the test of awkward ones.
        names = [field for _, field, _ in fields(definition)]
        modes = [GenerationMode.POSITIVE]
        if names and "files" not in names:
            modes.append(GenerationMode.NEGATIVE)

        @settings(
            max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        @given(
            case=st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]),
            kept=st.integers(0, 7),
        )
        def fuzz(real, case, kept):
            if kept < 7:
                case.path_parameters = real.path
            send(with_real_things(case, real) if kept < 4 else case)

        fuzz(real)


def fields(definition):
    """Each query parameter and body field: its part of the request, its name, and whether it is a
    list.
    """
    for parameter in definition.get("parameters", ()):
        if parameter["in"] == "query":
            yield "query", parameter["name"], False
    if body := definition.get("requestBody"):
        name = next(iter(body["content"].values()))["schema"]["$ref"].rpartition("/")[2]
        for field, schema in openapi()["components"]["schemas"][name]["properties"].items():
            yield "body", field, schema.get("type") == "array"


@pytest.mark.slow
def test_no_awkward_value_in_any_field_is_a_server_error(busy, caplog):
    members, requests = busy
    client, sent = Script(members["admin"]).client, 0
    for name, (_, _, definition) in OPERATIONS.items():
        for part, field, is_list in fields(definition):
            for value in AWKWARD:
                if part == "query" or requests[name].files:
                    value = str(value).encode(errors="surrogatepass")
                with undone():
                    response = (
                        requests[name]
                        .changed(part, field, [value] if is_list else value)
                        .send(client)
                    )
                    finish_jobs()
                assert response.status_code < 500 and not faults(caplog), (name, field, value)
                sent += 1
    assert sent > 1000


@pytest.mark.parametrize(
    ("body", "content_type", "status", "detail"),
    [
        (b"[" * 100_000, "application/json", 400, "nested too deeply"),
        (b'{"depth": ' + b"9" * 5000 + b"}", "application/json", 400, "JSON parse error"),
        (b'{"depth": NaN}', "application/json", 400, "JSON parse error"),
        (b'{"depth": 1e999}', "application/json", 400, "depth: A valid integer is required."),
        (b'{"\\udc00": 1}', "application/json", 400, "surrogate"),
        (b"\xff\xfe", "application/json", 400, "JSON parse error"),
        (b"[]", "application/json", 400, "Expected a dictionary"),
        (b"null", "application/json", 400, "No data provided"),
        (b" " * 3_000_000, "application/json", 400, "bytes of text"),
        (b"depth=20", "application/x-www-form-urlencoded", 415, "Unsupported media type"),
    ],
    ids=range(10),
)
def test_an_unreadable_body_is_refused_with_the_reason(script, body, content_type, status, detail):
    response = script.client.generic("PATCH", script.base, body, content_type)
    assert response.status_code == status and detail in response.json()["detail"]


def test_too_many_files_are_refused_with_the_remedy(script):
    response = script.client.post(
        script.url("photos/"), {"files": [upload(f"{n}.jpg", "x") for n in range(501)]}
    )
    assert (response.status_code, response.json()) == (
        400,
        {"detail": "That is over 500 files. Send a zip."},
    )
