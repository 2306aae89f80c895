"""Names that come back, site admins, revoked links, and the right to create studies."""

import pytest
from django.urls import reverse

from judging.models import Account, Study
from judging.people.members import admit_admin, invite, remove_member, revoke_link
from judging.people.options import Invitation
from scoring.errors import InputError
from tests.cast import command, join, judge_all, signed_in
from tests.forms import Browser

pytestmark = pytest.mark.django_db
PEOPLE, MEMBERS = "/studies/shore/people/", "/api/v1/studies/shore/members/"


def page_of(member):
    return reverse("person", args=["shore", member.handle])


def by_api(admin, path, body, method="post"):
    return getattr(signed_in(admin), method)(path, body, content_type="application/json")


@pytest.fixture
def gone(assessor):
    judge_all(assessor)
    remove_member(member=assessor)
    return assessor


def test_no_way_in_hands_a_removed_persons_grades_to_a_newcomer(admin, gone):
    page = Browser(admin).form(PEOPLE, "Make the links").send(names=f"new\n{gone.name}")
    assert "someone who was removed" in page.text and "--same-person" not in page.text
    assert by_api(admin, MEMBERS, {"names": [gone.name]}).status_code == 400
    with pytest.raises(InputError, match="--same-person"):
        command("invite", "shore", gone.name)
    gone.refresh_from_db()
    assert not gone.has_access
    assert admin.study.members.count() == 2


@pytest.mark.parametrize("way", ["page", "API", "API by name", "command"])
def test_the_same_person_comes_back_on_purpose(admin, gone, way):
    if way == "page":
        Browser(admin).form(page_of(gone), "Make a new link").send()
    elif way == "API":
        by_api(admin, f"{MEMBERS}{gone.handle}/link/", {})
    elif way == "API by name":
        by_api(admin, MEMBERS, {"names": [gone.name], "same_person": True})
    else:
        command("invite", "shore", gone.name, "--same-person")
    gone.refresh_from_db()
    assert (gone.removed, gone.has_access, gone.judgment_set.count()) == (False, True, 15)


def test_a_new_name_differs_by_more_than_capitals_but_old_ones_need_not(study, gone):
    for names in ([gone.name.upper()], ["new", "New"]):
        with pytest.raises(InputError, match="differ only in their capitals"):
            command("invite", "shore", *names)
    study.members.create(name=gone.name.upper())
    command("invite", "shore", gone.name, gone.name.upper(), "--same-person")
    assert [member.has_access for member in study.members.all()] == [True, True]


def test_the_grades_behind_a_revoked_link_go_to_no_newcomer_either(admin, assessor):
    judge_all(assessor)
    revoke_link(member=assessor)
    assert "has no link now" in by_api(admin, MEMBERS, {"names": [assessor.name]}).text
    assert "/invite/" in command("invite", "shore", assessor.name)[0]


def test_a_name_with_no_work_is_free_again_but_its_role_is_not(study, admin):
    remove_member(member=join(study, "second", "admin", topics=["city"]))
    command("invite", "shore", "second")
    newcomer = study.members.get(name="second")
    assert (newcomer.role, newcomer.topics, newcomer.has_access) == ("assessor", [], True)


def test_a_site_admin_can_be_neither_removed_nor_demoted_nor_replaced(study, admin):
    root = Account.objects.create_superuser("root", password="a long enough phrase")
    member, client = admit_admin(study=study, account=root), signed_in(admin)
    assert "Remove from the study" not in client.get(page_of(member)).text
    for fields in (
        {"action": "remove"},
        {"action": "link"},
        {"action": "save", "role": "assessor"},
    ):
        assert "is a site admin, and so" in client.post(page_of(member), fields).text
    assert by_api(admin, f"{MEMBERS}{member.handle}/", {}, "delete").status_code == 400
    assert signed_in(root).get(PEOPLE).status_code == 200
    assert dict(study.members.values_list("name", "role")) == {"admin-1": "admin", "root": "admin"}


def test_a_link_that_was_never_used_shows_as_revoked(study, admin):
    [(member, _)] = invite(study=study, invitation=Invitation(names=["a"]))
    assert "Link revoked" in Browser(admin).form(page_of(member), "Revoke").send().text
    command("invite", "shore", "a")
    assert not signed_in(admin).get(f"{MEMBERS}{member.handle}/").json()["link_revoked"]


def test_an_admin_who_deletes_their_only_study_can_make_another(study):
    account = Account.objects.create_user("user1", password="a long enough phrase")
    admit_admin(study=study, account=account)
    browser = Browser(account)
    assert "New study" in browser.form("/studies/shore/delete/", "Delete").send(name="shore").text
    browser.form("/new-study/", "Create").send(slug="next")

    study = Study.objects.get(slug="next")
    join(study, "admin-2", "admin")
    remove_member(member=study.members.get(account=account))
    assert browser.get("/new-study/").status_code == 403
