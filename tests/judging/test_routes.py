"""Every route, with every method, as everyone.

A new route fails here until `ROUTES` says who may use it.
"""

import re
from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from judging.crowd import joining
from judging.crowd.trial import start_trial
from judging.models import Account
from judging.people.accounts import reset_path, setup_path
from judging.people.api_tokens import create_token
from judging.people.members import choose_topics, invite
from judging.people.options import Invitation
from judging.publication.operations import start_import
from tests.cast import join, judge_all, signed_in, start
from tests.workers import call_of

METHODS = ["GET", "HEAD", "OPTIONS", "TRACE", "POST", "PUT", "PATCH", "DELETE"]
SAFE = METHODS[:4]

ADMIN = {"admin"}
RESEARCH = {"admin", "researcher"}
JUDGE = {"admin", "assessor", "worker"}
MEMBERS = JUDGE | {"researcher"}
#: The outsider is the admin of another study.
SIGNED_IN = MEMBERS | {"outsider"}
ANYONE = SIGNED_IN | {"anonymous"}


@dataclass
class Route:
    allowed: set
    #: After the study's name, if the address has one. "@x" is the attribute x of `site`, or of the
    #: visitor.
    arguments: tuple = ()
    #: Methods for which others are allowed.
    exceptions: dict = field(default_factory=dict)
    #: JSON, for a route that reads it before it looks at the role.
    body: str = ""


def each(names, *route):
    return [(name, Route(*route)) for name in names.split()]


ROUTES = [
    *each("health sign_in sign_out api_docs api_schema", ANYONE),
    *each("invitation", ANYONE, ("@invitation",)),
    *each("setup", ANYONE, ("@setup",)),
    *each("reset_password", ANYONE, ("@reset_user", "@reset_token")),
    *each("home", SIGNED_IN),
    *each("account tokens", RESEARCH | {"outsider"}),
    *each("new_token", RESEARCH | {"outsider"}, ("1",)),
    *each("new_links", ADMIN, ("1",)),
    *each("revoke_token", RESEARCH | {"outsider"}, ("@token_number",)),
    *each(
        "new_study admin:index admin:jsi18n admin:judging_study_changelist", ADMIN | {"outsider"}
    ),
    *each("admin:app_list", ADMIN | {"outsider"}, ("judging",)),
    *each("api_studies", SIGNED_IN, (), {"POST": ADMIN | {"outsider"}}, '{"slug": "new"}'),
    *each("import_study api_imports", ADMIN | {"outsider"}),
    *each("study_import study_import_progress api_import", ADMIN | {"outsider"}, ("@import_job",)),
    *each("study", MEMBERS),
    *each("image", MEMBERS, ("@photo",)),
    *each("judge judge_earlier judge_topics judge_next judge_grades judge_assignments", JUDGE),
    *each("judge_assignment judge_release", JUDGE, ("@assignment",)),
    *each("runs recommend tune report report_photos report_tags report_style exports", RESEARCH),
    *each(
        "api_runs api_recommend api_tune api_jobs api_progress api_report "
        "api_figure api_report_photos",
        RESEARCH,
    ),
    *each("api_study", RESEARCH, (), {"PATCH": ADMIN, "DELETE": ADMIN}),
    *each("api_judgments", RESEARCH, (), {"POST": ADMIN}),
    *each("api_image", RESEARCH, ("@photo",)),
    *each("report_part", RESEARCH, ("grades",)),
    *each("report_file", RESEARCH, ("json",)),
    *each("report_figure", RESEARCH, ("scores", "svg")),
    *each("export_file api_export", RESEARCH, ("qrels",)),
    *each("export_file api_export", RESEARCH, ("judgments",)),
    *each("export_file", ADMIN, ("publication",)),
    *each("job job_progress api_job api_confirm_job api_discard_job", RESEARCH, ("@runs_job",)),
    *each("job job_progress api_job api_confirm_job api_discard_job", ADMIN, ("@photos_job",)),
    *each("settings delete_study photos remove_photos broken_images sample pool people", ADMIN),
    *each("api_waiting api_offer_again", ADMIN),
    *each("dashboard waiting judgments history adjudication", ADMIN),
    *each(
        "api_photos api_remove_photos api_broken_images api_dismiss_broken_images api_sample", ADMIN
    ),
    *each("api_remove_run api_pool api_members api_topics api_assessors api_agreement", ADMIN),
    *each("api_history api_disputes api_adjudicate api_publication", ADMIN),
    *each("remove_run", ADMIN, ("@run",)),
    *each("predictions api_predictions", RESEARCH),
    *each("recommend_from_images predict api_predict", RESEARCH),
    *each("api_remove_predictions", ADMIN),
    *each("remove_predictor", ADMIN, ("@predictor",)),
    *each("person api_member api_link", ADMIN, ("@member",)),
    *each("join", ANYONE, ("@call_token",)),
    *each("crowd new_call workers pay_sheet known_answers", ADMIN),
    *each("api_calls api_workers api_pay_sheet", ADMIN),
    *each("call try_call api_call", ADMIN, ("@call",)),
    *each("worker api_erase_worker", ADMIN, ("@worker",)),
    *each("api_worker", ADMIN, ("@worker",), {}, '{"excluded": true}'),
    *each("known_photo", ADMIN, ("@photo",)),
    *each("work", {"admin", "worker"}, ("@call",)),
]
#: The judging page and a worker's own claim a photo, and a password link moves its token into the
#: session.
WRITES_WHEN_READ = {"judge", "work", "reset_password"}


def patterns(resolver=None, namespace="", prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        if isinstance(entry, URLResolver):
            inner = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            yield from patterns(entry, inner, f"{prefix}{entry.pattern}")
        else:
            yield f"{namespace}{entry.name}", f"{prefix}{entry.pattern}"


def test_every_route_is_known():
    assert sorted(name for name, _ in patterns()) == sorted({name for name, _ in ROUTES})


@pytest.fixture
def site(make_study, outsider):
    study = make_study(overlap=3, assessors_choose_topics=True)
    members = {role: join(study, f"{role}-1", role) for role in MEMBERS - {"worker"}}
    call = call_of(study, quota=9)
    members |= {"worker": joining.join(call=call, platform_id="id-1").member, "outsider": outsider}
    start_trial(admin=members["admin"], call=call)
    visitors = {"anonymous": SimpleNamespace(client=Client(), token="0" * 48)}
    for role, member in members.items():
        if role in ("admin", "outsider"):
            member.account.set_password("a long enough phrase")
            member.account.save()
        visitors[role] = visitor = SimpleNamespace(client=signed_in(member), token=None)
        if role in ("admin", "outsider"):
            upload = SimpleUploadedFile("study.zip", b"PK")
            visitor.import_job = start_import(account=member.account, file=upload, name=None).handle
        if role not in ("assessor", "worker"):
            visitor.token = create_token(account=member.account, label="test")
            visitor.token_number = member.account.tokens.get().pk
        if role in JUDGE:
            choose_topics(member=member, topics=[])
            visitor.assignment = judge_all(member)[0].handle
    *_, reset_user, reset_token, _ = reset_path(
        Account.objects.create_user("owner1", password="x")
    ).split("/")
    return SimpleNamespace(
        visitors=visitors,
        admin=members["admin"],
        invitation=invite(study=study, invitation=Invitation(names=["assessor-2"]))[0][1].split(
            "/"
        )[-2],
        setup=setup_path().split("/")[-2],
        reset_user=reset_user,
        reset_token=reset_token,
        photo=study.photos.first().handle,
        run=study.runs.first().pk,
        predictor=study.predictors.create(name="clip").pk,
        member=members["assessor"].handle,
        call=call.number,
        call_token=call.token,
        worker=members["worker"].handle,
        runs_job=start(members["researcher"], "import_runs").handle,
        photos_job=start(members["admin"], "import_photos").handle,
        assignment=visitors["assessor"].assignment,
        token_number=visitors["admin"].token_number,
        import_job=visitors["admin"].import_job,
    )


def address(name, route, site, visitor, slug="shore"):
    values = {f"@{key}": value for key, value in (vars(site) | vars(visitor)).items()}
    in_study = "studies/<slug:slug>" in dict(patterns())[name]
    return reverse(
        name,
        args=[slug] * in_study + [values.get(argument, argument) for argument in route.arguments],
    )


def attempt(client, method, path, body="", **headers):
    """The response, with what it wrote as `.writes`.

    Both the database and the cookies are put back.
    """
    cookies = client.cookies.copy()
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = client.generic(method, path, body, "application/json", headers=headers)
        response.body = b"".join(response) if response.streaming else response.content
        transaction.set_rollback(True)
    client.cookies = type(cookies)(cookies)
    writes = [query["sql"] for query in queries if re.match("INSERT|UPDATE|DELETE", query["sql"])]
    response.writes = [
        sql for sql in writes if not sql.startswith('UPDATE "judging_apitoken" SET "used_at"')
    ]
    return response


def outcome(response):
    if response.status_code == 401 or response.get("Location", "").startswith("/sign-in/?next="):
        return "sign in"
    return {403: "forbidden", 404: "hidden", 405: "no such method"}.get(
        response.status_code, "let in" if response.status_code < 500 else "server error"
    )


def refusal_for(role, path):
    if role == "anonymous":
        return "sign in"
    if role == "assessor" and "/work/" in path:
        return "hidden"
    return (
        "hidden"
        if role == "outsider" and re.search("/studies/shore/|^/images/", path)
        else "forbidden"
    )


@pytest.mark.parametrize("role", sorted(ANYONE))
def test_every_route_with_every_method(site, role):
    visitor, faults = site.visitors[role], []
    for name, route in ROUTES:
        path = address(name, route, site, visitor)
        ways = [(visitor.client, {})]
        if path.startswith("/api/") and visitor.token:
            ways.append((Client(), {"Authorization": f"Bearer {visitor.token}"}))
        for client, headers in ways:
            seen = set()
            for method in METHODS:
                response = attempt(client, method, path, route.body, **headers)
                allowed = role in route.exceptions.get(method, route.allowed)
                seen.add(found := outcome(response))
                checks = {
                    f"is {found}": found
                    in ("no such method", "let in" if allowed else refusal_for(role, path)),
                    "fails": not (allowed and method == "GET")
                    or response.status_code in (200, 302, 405),
                    "writes": not response.writes
                    or (allowed and (method not in SAFE or name in WRITES_WHEN_READ)),
                    "tells": allowed
                    or not re.search(
                        rb"alpha|new york|Photo 1|assessor-1|id-1|SECRET", response.body
                    ),
                    "has no policy": "default-src 'none'"
                    in response.get("Content-Security-Policy", ""),
                    "may be cached for others": "private" in response["Cache-Control"],
                }
                faults += [
                    f"{method} {path} {fault} ({response.status_code})"
                    for fault, ok in checks.items()
                    if not ok
                ]
            if seen == {"no such method"}:
                faults.append(f"{path} takes no method")
    assert not faults, "\n".join(faults)


def test_no_route_takes_a_write_from_another_site(site):
    client = Client(enforce_csrf_checks=True)
    client.force_login(site.admin.account)
    for name, route in ROUTES:
        for method in METHODS[4:]:
            response = attempt(client, method, address(name, route, site, site.visitors["admin"]))
            assert response.status_code in (403, 405), f"{method} {name}"
            assert not response.writes


def test_ones_own_study_is_no_way_to_the_things_of_another(site):
    outsider = site.visitors["outsider"]
    for name, route in ROUTES:
        path = address(name, route, site, outsider, slug="elsewhere")
        if "/elsewhere/" in path and any(argument.startswith("@") for argument in route.arguments):
            found = {
                outcome(attempt(outsider.client, method, path, route.body)) for method in METHODS
            }
            assert found - {"no such method"} == {"hidden"}, name
    assert (
        outcome(attempt(outsider.client, "POST", reverse("revoke_token", args=[site.token_number])))
        == "hidden"
    )
    for path in ("/", "/admin/judging/study/", "/api/v1/studies/"):
        assert "shore" not in outsider.client.get(path).text


def test_an_assessor_sees_only_the_images_that_they_were_given(study, assessor):
    assert signed_in(assessor).get(study.photos.first().image_src).status_code == 404
