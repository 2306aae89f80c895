from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test import Client

from judging.models import Account, SignInAttempt
from judging.server import throttling
from judging.server.environment import PublicUrl

PASSWORD = "a long enough phrase"
ROOM, ELSEWHERE = "192.0.2.1", "192.0.2.2"


@pytest.fixture(autouse=True)
def accounts(db, _own_storage):
    return [Account.objects.create_user(name, password=PASSWORD) for name in ("admin-1", "admin-2")]


def attempt(name, password=PASSWORD, address=ROOM, **meta):
    return Client().post(
        "/sign-in/", {"username": name, "password": password}, REMOTE_ADDR=address, **meta
    )


def test_one_persons_typos_lock_out_neither_the_room_nor_their_other_devices():
    assert [attempt("admin-1", "typo").status_code for _ in range(120)] == [200] * 5 + [429] * 115
    refused = attempt("admin-1")
    assert refused.status_code == 429
    assert "Try again in 15 minutes" in refused.text
    assert attempt("admin-2").status_code == 302
    assert attempt("admin-1", address=ELSEWHERE).status_code == 302


def test_the_wait_ends():
    for _ in range(5):
        attempt("admin-1", "typo")
    SignInAttempt.objects.update(at=F("at") - timedelta(minutes=14))
    assert "Try again in 1 minute." in attempt("admin-1").text
    SignInAttempt.objects.update(at=F("at") - timedelta(minutes=1))
    assert attempt("admin-1").status_code == 302
    assert not SignInAttempt.objects.exists()


def test_an_unknown_name_is_treated_like_a_known_one_and_not_stored():
    assert [attempt("my password", "x").status_code for _ in range(6)] == [200] * 5 + [429]
    assert "my password" not in str(list(SignInAttempt.objects.values()))


def test_guesses_from_many_addresses_and_at_many_names_are_limited(monkeypatch):
    monkeypatch.setattr(throttling, "PER_NAME", 7)
    monkeypatch.setattr(throttling, "PER_ADDRESS", 8)
    assert [attempt("admin-1", "x", f"198.51.100.{n}").status_code for n in range(8)] == [
        200
    ] * 7 + [429]
    assert [attempt(f"name-{n}", "x").status_code for n in range(9)] == [200] * 8 + [429]


@pytest.mark.django_db(transaction=True)
def test_parallel_guesses_are_counted():
    def guess(_):
        try:
            return attempt("admin-1", "guess").status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(guess, range(16))) == [200] * 5 + [429] * 11


@pytest.mark.parametrize(
    ("scheme", "peer", "forwarded", "expected"),
    [
        ("", ROOM, ELSEWHERE, ROOM),
        ("http", ROOM, ELSEWHERE, ROOM),
        ("", "127.0.0.1", f"{ROOM}, {ELSEWHERE}", ELSEWHERE),
        ("https", "10.0.0.1", ELSEWHERE, ELSEWHERE),
        ("https", "10.0.0.1", "nonsense", "10.0.0.1"),
        ("", "2001:db8:1:2:3:4:5:6", "", "2001:db8:1:2::/64"),
        ("", f"::ffff:{ROOM}", "", ROOM),
    ],
)
def test_a_forwarded_address_is_believed_only_from_a_proxy(
    rf, settings, scheme, peer, forwarded, expected
):
    settings.PUBLIC = PublicUrl(scheme)
    assert (
        throttling.client_address(rf.get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded))
        == expected
    )


def test_djangos_admin_is_no_other_way_in(accounts):
    Account.objects.update(is_staff=True, is_superuser=True)
    for _ in range(5):
        attempt("admin-1", "typo", "127.0.0.1")
    client = Client()
    for path in ("/admin/", "/admin/login/"):
        client.post(path, {"username": "admin-1", "password": PASSWORD}, follow=True)
    assert "_auth_user_id" not in client.session
