"""Who may call which route, and API tokens."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from judging.models import Account, ApiToken
from judging.models.tokens import hash_token, new_token
from judging.people.accounts import set_first_password
from judging.people.members import remove_member, revoke_link, update_member
from judging.people.options import MemberChange
from scoring.errors import InputError
from tests.cast import command, join, signed_in
from tests.judging.api.script import OPERATIONS, Script, bearer, undone

#: The least role for each operation on a study. These ids and roles are promises.
ROLES = {
    "assessor": "claim_photo save_grades list_own_assignments get_own_assignment release_photo "
    "take_back_photo",
    "researcher": (
        "get_study get_image list_runs import_runs recommend tune list_jobs get_job confirm_job "
        "discard_job get_progress list_judgments get_report get_figure list_photo_scores export "
        "list_predictions import_predictions predict"
    ),
    "admin": (
        "update_study delete_study list_photos import_photos remove_photos list_broken_images "
        "dismiss_broken_images remove_run pool sample list_members invite get_member update_member "
        "list_waiting_photos offer_photos_again remove_predictions "
        "remove_member reissue_link revoke_link list_topics list_assessors get_agreement "
        "import_judgments list_grade_changes list_disputes adjudicate export_publication "
        "list_calls open_call get_call update_call list_workers update_worker erase_worker "
        "export_workers"
    ),
}
NEEDS = {name: role for role, names in ROLES.items() for name in names.split()}


def with_token(account):
    """Also for an assessor, who keeps the token that they made as a researcher."""
    token = new_token()
    account.tokens.create(label="tests", token_hash=hash_token(token))
    return Client(enforce_csrf_checks=True, headers=bearer(token))


def test_every_operation_answers_each_role_as_promised(busy, outsider):
    members, requests = busy
    assert set(OPERATIONS) == {*NEEDS, "list_studies", "create_study", "import_study", "get_import"}
    clients = {who: with_token(m.account) for who, m in {**members, "outsider": outsider}.items()}
    clients["stranger"] = Client()
    expected, found = {}, {}
    for name, role in NEEDS.items():
        # Theirs to call, but the assignment is the admin's.
        own = 404 if "handle" in requests[name].path else "ok"
        if name in ("confirm_job", "discard_job"):
            # So is the job.
            own = 403
        allowed = {
            "admin": "ok",
            "researcher": 403,
            "assessor": 403,
            "outsider": 404,
            "stranger": 401,
        }
        expected[name], found[name] = allowed | ({role: own} if role != "admin" else {}), {}
        for who, client in clients.items():
            with undone():
                response = requests[name].send(client)
            found[name][who] = "ok" if response.status_code // 100 == 2 else response.status_code
            assert found[name][who] == "ok" or list(response.json()) == ["detail"]
    assert found == expected


def test_another_study_s_things_cannot_be_reached_through_one_s_own(busy, outsider):
    _, requests = busy
    client = with_token(outsider.account)
    named = [
        r
        for r in requests.values()
        if {"id", "handle"} & set(r.path) or {"system", "photo_id"} & set(r.body)
        if "slug" in r.path
    ]
    assert len(named) >= 13
    for request in named:
        assert request.changed("path", "slug", "elsewhere").send(client).status_code == 404, (
            request.name
        )


def test_studies_are_listed_and_created_by_those_who_may(admin, researcher, assessor, outsider):
    def slugs(member):
        return [
            study["slug"]
            for study in with_token(member.account).get("/api/v1/studies/").json()["results"]
        ]

    assert [slugs(m) for m in (admin, researcher, assessor, outsider)] == [
        ["shore"],
        ["shore"],
        [],
        ["elsewhere"],
    ]
    Script(admin).send("post", "/api/v1/studies/", {"slug": "second"}, 403)
    for member in (admin, researcher):
        set_first_password(account=member.account, username=member.name, password="a long password")
    Script(researcher).send("post", "/api/v1/studies/", {"slug": "second"}, 403)
    assert (
        Script(admin).send("post", "/api/v1/studies/", {"slug": "second", "depth": 5}, 201)["depth"]
        == 5
    )
    assert slugs(admin) == ["second", "shore"]


def test_a_researcher_cannot_see_or_confirm_an_admin_s_job(script, researcher):
    job, other = script.job("pool/", "review", review=True), Script(researcher)
    assert other.all("jobs/") == []
    other.get(job["url"], 403)
    other.send("post", job["url"] + "confirm/", status=403)
    other.send("post", job["url"] + "discard/", status=403)
    assert [(row["id"], row["state"]) for row in script.all("jobs/")] == [(job["id"], "review")]


def test_a_token_is_shown_once_stored_hashed_and_revoked_on_its_page(researcher):
    browser = signed_in(researcher)
    made = browser.post("/account/tokens/", {"label": "<b>laptop</b>"}, follow=True)
    token = re.search(r'id="token">(\w+)<', made.text)[1]
    assert "no-store" in made["Cache-Control"]
    assert token[-20:] not in str(list(ApiToken.objects.values()))
    page = browser.get("/account/tokens/").text
    assert token not in page and "&lt;b&gt;laptop" in page and "never used" in page

    client = Client(headers=bearer(token))
    assert client.get("/api/v1/studies/shore/").json()["slug"] == "shore"
    assert "last used" in browser.get("/account/tokens/").text
    assert client.get("/account/tokens/").status_code == 302, "a token cannot make more tokens"

    browser.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    refused = client.get("/api/v1/studies/shore/")
    assert (refused.status_code, refused["WWW-Authenticate"]) == (401, "Bearer")
    assert "revoked" in refused.json()["detail"]


def test_tokens_are_their_owner_s_alone(script, researcher, assessor):
    revoke = f"/account/tokens/{ApiToken.objects.get().pk}/revoke/"
    assert signed_in(researcher).post(revoke).status_code == 404
    assert "tests" not in signed_in(researcher).get("/account/tokens/").text
    assert signed_in(assessor).post("/account/tokens/", {"label": "mine"}).status_code == 403
    assert ApiToken.objects.count() == 1


@pytest.mark.parametrize(
    ("change", "status"),
    [
        (lambda member: revoke_link(member=member), 401),
        (lambda member: remove_member(member=member), 401),
        (lambda member: update_member(member=member, change=MemberChange(role="assessor")), 403),
        (lambda member: Account.objects.update(is_active=False), 401),
        # Whoever made the link could have made the token, and the account can now join other
        # studies.
        (
            lambda member: set_first_password(
                account=member.account, username="r", password="a long password"
            ),
            401,
        ),
    ],
)
def test_a_token_ends_with_the_access_that_it_came_from(researcher, change, status):
    script = Script(researcher)
    script.get("runs/")
    change(researcher)
    script.get("runs/", status)


@pytest.mark.parametrize(
    "header", ["Bearer", "Bearer ", "Bearer ä b", "Bearer {hash}", "Basic {token}", "{token}"]
)
def test_only_the_token_itself_signs_in(script, header):
    headers = {"Authorization": header.format(token=script.token, hash=hash_token(script.token))}
    assert Client(headers=headers).get(script.base).status_code == 401


def test_reading_writes_the_time_of_use_only_now_and_then(script):
    for ago, renewed in ((timedelta(seconds=5), False), (timedelta(minutes=2), True)):
        ApiToken.objects.update(used_at=(before := timezone.now() - ago))
        script.get("")
        assert (ApiToken.objects.get().used_at > before) == renewed


def test_a_session_may_read_but_needs_the_csrf_token_to_write(admin):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(admin.account)
    assert browser.get("/api/v1/studies/shore/").status_code == 200
    assert browser.post("/api/v1/studies/shore/pool/").status_code == 403


def test_the_command_prints_a_token_for_admins_and_researchers_only(study):
    member = join(study, "researcher-1", "researcher")
    set_first_password(account=member.account, username="researcher-1", password="a long password")
    out, _ = command("create_token", "researcher-1", "--label", "nightly")
    assert (
        Client(headers=bearer(out.strip())).get("/api/v1/studies/shore/runs/").json()["count"] == 2
    )
    assert ApiToken.objects.get().label == "nightly"
    remove_member(member=member)
    with pytest.raises(InputError, match="no admin or researcher"):
        command("create_token", "researcher-1")
