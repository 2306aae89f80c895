"""Invitation links, passwords and removing people."""

import re
from datetime import datetime, timedelta
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.tokens import default_token_generator
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from judging.assessing.assignments import claim_photo
from judging.models import Account, Judgment, Member
from judging.people.accounts import reset_path, setup_path
from judging.people.members import admit_admin, invite, remove_member, revoke_link, update_member
from judging.people.options import Invitation, MemberChange
from judging.people.topics import split_topics
from judging.photos.importing import import_photos
from judging.server.environment import PublicUrl
from scoring.core.records import PhotoRecord, Reading
from scoring.errors import InputError
from tests.cast import command, grade, join, signed_in
from tests.forms import Browser

pytestmark = pytest.mark.django_db
PASSWORD = "a long enough phrase"
NEW_ACCOUNT = {"username": "user1", "password": PASSWORD, "again": PASSWORD}


def link_for(study, name, **options):
    return invite(study=study, invitation=Invitation(names=[name], **options))[0][1]


def entered(link):
    client = Client()
    assert client.post(link).status_code == 302
    return client


def reaches(client, study, page="judge"):
    return client.get(reverse(page, args=[study.slug])).status_code == 200


def test_a_link_survives_being_opened_and_works_on_a_second_device(study):
    link = urlsplit(command("invite", "shore", "assessor-1")[0].strip()).path
    scanner = Client()
    assert scanner.head(link).status_code == scanner.get(link).status_code == 200
    assert not reaches(scanner, study)
    assert not Account.objects.exists()
    laptop, phone = entered(link), entered(link)
    assert reaches(laptop, study)
    assert reaches(phone, study)
    assert Account.objects.count() == 1
    assert link.split("/")[-2] not in str(Member.objects.values())


def test_a_link_can_expire_be_reissued_and_be_revoked(study):
    first = link_for(study, "a", days=7)
    client = entered(first)
    Member.objects.update(link_expires_at=timezone.now() - timedelta(seconds=1))
    assert "has expired" in Client().post(first).text

    second = link_for(study, "a")
    assert Client().post(first).status_code == 404
    assert reaches(entered(second), study)
    assert reaches(client, study)

    revoke_link(member=study.members.get())
    assert Client().post(second).status_code == 404
    assert not reaches(client, study)


def test_a_new_link_for_someone_with_a_password_opens_none_of_their_other_studies(
    study, make_study
):
    private, account = (
        make_study("private"),
        Account.objects.create_user("user1", password=PASSWORD),
    )
    for each in (study, private):
        admit_admin(study=each, account=account)
    client = entered(link_for(study, "user1"))
    assert reaches(client, study, "study")
    assert not reaches(client, private, "study")
    assert client.get(reverse("new_study")).status_code == 403
    assert "taken" in client.post(reverse("account"), NEW_ACCOUNT).text
    assert Account.objects.get(username="user1").check_password(PASSWORD)


def test_choosing_a_password_ends_the_link_and_lets_the_account_gather_studies(study, make_study):
    link = link_for(study, "r", role="researcher")
    client = entered(link)
    assert client.post(reverse("account"), NEW_ACCOUNT).status_code == 302
    assert Client().post(link).status_code == 404

    client, other = Client(), make_study("other")
    assert (
        client.post(reverse("sign_in"), {"username": "user1", "password": PASSWORD}).status_code
        == 302
    )
    second = link_for(other, "r", role="researcher")
    client.post(second, {"add": ""})
    assert reaches(client, study, "study")
    assert reaches(client, other, "study")
    assert Client().post(second).status_code == 404


def test_an_assessor_gets_no_password(assessor):
    assert signed_in(assessor).post(reverse("account"), NEW_ACCOUNT).status_code == 403


def test_the_first_admin_link_works_once_and_the_command_resets_a_password(study):
    link, client = setup_path(), Client()
    assert client.get(link[:-3] + "/").status_code == 404
    assert (
        "too short"
        in client.post(link, {**NEW_ACCOUNT, "password": "short", "again": "short"}).text
    )
    assert client.post(link, NEW_ACCOUNT).status_code == 302
    assert reaches(client, study, "settings")
    assert (
        Client().post(link, {**NEW_ACCOUNT, "username": "user2"}).status_code,
        setup_path(),
    ) == (404, None)

    reset, stranger = urlsplit(command("reset_password", "user1")[0].strip()).path, Client()
    stranger.post(
        stranger.get(reset).url,
        dict.fromkeys(["new_password1", "new_password2"], "another long phrase"),
    )
    assert Account.objects.get().check_password("another long phrase")
    assert "does not work" in Client().get(reset).text
    assert not reaches(client, study, "settings")


def test_only_a_site_admin_can_make_a_reset_link_in_the_browser(study, admin):
    target = admit_admin(
        study=study, account=Account.objects.create_user("user1", password=PASSWORD)
    )
    url = reverse("person", args=[study.slug, target.handle])
    root = Account.objects.create_superuser("root", password=PASSWORD)
    assert "/reset/" not in signed_in(admin).post(url, {"action": "reset"}).text
    assert "/reset/" in signed_in(root).post(url, {"action": "reset"}).text


def test_removing_a_person_keeps_their_judgments_and_frees_their_photo(study, assessor):
    client, assignment = signed_in(assessor), claim_photo(member=assessor)
    grade(assignment, {"sea": "good"})
    remove_member(member=assessor)
    assert not reaches(client, study)
    assert Judgment.objects.get().member == assessor
    assert study.pools.get(photo=assignment.photo).wanted


def test_the_only_admin_stays(admin):
    for leave in (
        remove_member,
        revoke_link,
        lambda member: update_member(member=member, change=MemberChange(role="assessor")),
    ):
        with pytest.raises(InputError, match="only admin"):
            leave(member=admin)


def test_someone_who_once_saw_the_systems_stays_flagged(researcher):
    assert update_member(member=researcher, change=MemberChange(role="assessor")).unblinded


def test_inviting_many_is_all_or_nothing_and_never_replaces_a_link_by_surprise(study, admin):
    client, url = signed_in(admin), reverse("people", args=[study.slug])
    page = client.post(
        url, {"names": "a\r\n\r\n<b>\r\na", "role": "assessor", "topics": ["coast"]}, follow=True
    ).text
    assert page.count('value="http') == 2
    assert "<b>" not in page
    assert "in the study already" in client.post(url, {"names": "c\na", "role": "assessor"}).text
    assert {m.name: m.topics for m in study.members.filter(role="assessor")} == {
        "a": ["coast"],
        "<b>": ["coast"],
    }


def test_topics_are_checked_and_may_hold_commas(study):
    import_photos(study=study, photos=Reading([PhotoRecord("p9", topic="Tower, London")]))
    assert split_topics(study, "coast,Tower, London,city") == ["coast", "Tower, London", "city"]
    with pytest.raises(InputError, match='no topic "caost"'):
        join(study, "a", topics=["caost"])


def test_links_name_the_public_address_and_say_so_under_an_unknown_one(admin, settings):
    settings.PUBLIC, settings.PUBLIC_URL = (
        PublicUrl("http", "lab.test", "lab.test"),
        "http://lab.test",
    )
    settings.ALLOWED_HOSTS = ["testserver", "lab.test"]
    page = Browser(admin).form("/studies/shore/people/", "Make the links").send(names="a")
    path = re.search(r'value="http://lab\.test(/invite/\w+/)"', page.text)[1]
    stranger = Client().get(path, headers={"Host": "other.test"})
    assert stranger.status_code == 400
    assert "is set up for http://lab.test/" in stranger.text
    for host in ("lab.test", "testserver"):
        browser = Browser()
        browser.defaults["HTTP_HOST"] = host
        page = browser.form(path, "Start judging").send(origin=f"http://{host}")
        assert page.wsgi_request.path == reverse("judge", args=["shore"])


def test_a_reset_link_ends_after_three_days(monkeypatch):
    link = reset_path(Account.objects.create_user("user1", password=PASSWORD))
    for days, works in ((2.9, True), (3.1, False)):
        later = datetime.now() + timedelta(days=days)
        monkeypatch.setattr(default_token_generator, "_now", lambda later=later: later)
        assert ("Save the password" in Client().get(link, follow=True).text) is works
