import http.client
import json
import os
import re
import socket
import time
from contextlib import ExitStack, closing
from datetime import timedelta
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from django.db.models import F

from judging.jobs.lifecycle import start_job
from judging.models import Job, Judgment, Ranking
from judging.people.api_tokens import create_token
from judging.server import listening
from judging.web import links
from scoring.errors import InputError
from tests.judging.server.visitors import claim, headers_of, upload, visitor, wait_for
from tests.servers import Server

slow = pytest.mark.slow
posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")


@pytest.fixture
def server(transactional_db, tmp_path):
    with Server.on_test_database(tmp_path / "server") as server:
        yield server


def ask(server, path, method="GET", headers=None):
    """Sends headers only, whatever body they announce."""
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)) as client:
        client.request(method, path, headers=headers or {})
        response = client.getresponse()
        return response, response.read().decode()


@slow
@posix
def test_from_the_first_start_to_a_clean_stop(tmp_path):
    with Server(tmp_path) as server:
        (server.data_dir / "tmp").mkdir()
        for name, times in [("old.upload", (0, 0)), ("new.upload", None)]:
            (server.data_dir / "tmp" / name).touch()
            os.utime(server.data_dir / "tmp" / name, times)
        del server.env["PYTHONUNBUFFERED"]
        server.start()
        assert [path.name for path in (server.data_dir / "tmp").iterdir()] == ["new.upload"]
        assert f"Tagpool is at {server.url}/\n" in server.log
        setup = re.search(rf"{server.url}(/setup/\w+/)", server.log)[1]
        response, page = ask(server, setup)
        assert "Create the admin account" in page
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert "unsafe" not in response.headers["Content-Security-Policy"]
        assert not response.headers["Set-Cookie"].strip().startswith("csrftoken")
        style, _ = ask(server, re.search(r'href="(/static/\w{10}/judging/base.css)"', page)[1])
        assert (style.status, style.headers["Cache-Control"]) == (200, "max-age=31536000, public")

        busy = server.run("serve", "--port", server.port, check=False)
        assert (busy.returncode, busy.stdout) == (1, "")
        assert busy.stderr.startswith(f"Port {server.port} is in use")
        link = server.python(
            "from tests.cast import command; command('create_study', 'x'); print(command('invite', "
            "'x', 'a')[0])"
        ).strip()
        assert link.startswith(f"{server.url}/invite/")
        assert ask(server, urlsplit(link).path, "POST")[0].status == 403

        assert server.stop() == 0
        assert "/invite/[hidden]" in server.log
        assert link.split("/")[-2] not in server.log
        assert server.log.endswith("Stopped.\n")


@slow
def test_only_those_who_may_upload_can_send_much(server, study, admin):
    server.start()
    assessor, researcher = (
        visitor(server, study, "assessor-1"),
        visitor(server, study, "researcher-1", "researcher"),
    )
    token = {"Authorization": f"Bearer {create_token(account=admin.account, label='test')}"}

    def first_answer(
        headers,
        size,
        path="/studies/shore/runs/",
        kind="multipart/form-data; boundary=x",
        method="POST",
    ):
        lines = {
            **headers,
            "Host": "localhost",
            "Content-Length": size,
            "Content-Type": kind,
            "Expect": "100-continue",
        }
        head = f"{method} {path} HTTP/1.1\r\n" + "".join(
            f"{name}: {value}\r\n" for name, value in lines.items()
        )
        with socket.create_connection(("127.0.0.1", server.port), timeout=30) as client:
            client.sendall(f"{head}\r\n".encode())
            return int(client.recv(100).split()[1])

    for stranger in ({}, {"Authorization": "Bearer 00"}, headers_of(assessor)):
        assert [first_answer(stranger, size) for size in (256_000, 256_001, 10**10)] == [
            100,
            413,
            413,
        ]
    for uploader in (headers_of(researcher), token):
        assert [first_answer(uploader, size) for size in (10**8, 10**11 + 1)] == [100, 413]
        assert [
            first_answer(uploader, size, kind="application/json") for size in (10**6, 10**7)
        ] == [100, 413]
        assert (
            first_answer(uploader, 10**7, path="/nowhere/")
            == first_answer(uploader, 10**7, method="GET")
            == 413
        )
    assert (
        "100 GB"
        in json.loads(ask(server, "/api/v1/", "POST", {"Content-Length": "999999"})[1])["detail"]
    )

    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as client:
        client.sendall(
            b"POST /sign-in/ HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
        )
        client.sendall(b"ffffffff\r\n" + b"x" * 256_000)
        assert client.recv(100).split()[1] == b"413"
    assert upload(researcher, "/studies/shore/runs/", "big.csv", b"x" * 5_000_000)[0] == 302


@slow
def test_the_connections_of_200_browsers(server):
    server.start()
    with ExitStack() as stack:
        for _ in range(min(1200, listening.connection_limit() - 20)):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=30))
        assert ask(server, "/health")[0].status == 200


@slow
@posix
def test_a_stop_answers_the_request_in_hand(server, study):
    server.start()
    person = visitor(server, study, "assessor-1")
    assignment = claim(person)
    grades = [{"assignment": assignment["id"], "tag": "sea", "grade": "good", "stamp": 1}]
    body = json.dumps({"grades": grades}).encode()
    headers = {
        **headers_of(person),
        "Content-Type": "application/json",
        "Content-Length": str(len(body)),
    }
    person.connection.request("POST", "/api/v1/studies/shore/judging/grades/", body[:9], headers)
    server.process.terminate()
    wait_for(lambda: "Stopping." in server.log)
    time.sleep(0.3)
    person.connection.send(body[9:])
    assert person.connection.getresponse().status == 200
    assert server.process.wait(30) == 0
    assert Judgment.objects.count() == 1


@slow
@posix
def test_a_stop_does_not_wait_for_ever_for_a_job(server, admin):
    start_job(member=admin, kind="pool")
    code = """
import os, signal, time
from concurrent.futures import ThreadPoolExecutor
from judging.jobs import setup
from judging.server import serving
serving.GRACE_SECONDS = 1
setup.pool = lambda job: (
    os.kill(os.getpid(), signal.SIGTERM), ThreadPoolExecutor().submit(time.sleep, 999).result()
)
serving.serve(port=0)
"""
    assert (
        "Stopped during a job" in server.run("shell", "--no-imports", "-c", code, timeout=90).stderr
    )


@slow
def test_a_job_that_is_killed_fails_with_nothing_imported(server, make_study):
    study = make_study(photos=500, runs=None)
    server.start()
    admin = visitor(server, study, "admin-1", "admin")
    rows = (f"s{system},p{photo},sea sun car\n" for system in range(60) for photo in range(1, 501))
    _, page = upload(
        admin,
        "/studies/shore/runs/",
        "runs.csv",
        "".join(["system,photo_id,tags\n", *rows]).encode(),
    )
    wait_for(Job.objects.filter(state="review").exists)
    admin.request("POST", page, "", "application/x-www-form-urlencoded")
    wait_for(Job.objects.filter(state="running", stage__startswith="Storing").exists)
    server.kill()

    Job.objects.update(updated_at=F("updated_at") - timedelta(seconds=31))
    server.start()
    wait_for(Job.objects.filter(state="failed").exists)
    admin.connection.close()
    assert b"safe to start again" in admin.request("GET", page)[1]
    assert (study.runs.count(), Ranking.objects.count()) == (0, 0)
    wait_for(lambda: not [*server.data_dir.glob("tmp/*"), *server.data_dir.glob("files/uploads/*")])


@pytest.mark.parametrize(
    ("host", "port", "message"),
    [("192.0.2.1", 0, "not an address of this machine"), ("127.0.0.1", 70000, "65535")],
)
def test_an_address_that_cannot_be_listened_on(host, port, message):
    with pytest.raises(InputError, match=message):
        listening.listen(host, port)


def test_a_server_open_to_the_network_gives_links_that_work_on_a_phone(
    monkeypatch, settings, tmp_path, rf
):
    cards = {
        "lo": "127.0.0.1",
        "docker0": "172.17.0.1",
        "eth1": "169.254.3.4",
        "wlan0": "192.168.1.23",
    }
    adapters = [
        SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=ip)]) for name, ip in cards.items()
    ]
    monkeypatch.setattr(listening.ifaddr, "get_adapters", lambda: adapters)
    monkeypatch.setattr(links, "_serving_at", "")
    settings.DATA_DIR, settings.ALLOWED_HOSTS = tmp_path, ["*"]
    links.remember_origin(
        listening.origin_of(SimpleNamespace(getsockname=lambda: ("0.0.0.0", 8123)))
    )
    assert (
        links.absolute_url("/a/", rf.get("/", HTTP_HOST="localhost:8123"))
        == "http://192.168.1.23:8123/a/"
    )
    assert (
        links.absolute_url("/a/", rf.get("/", HTTP_HOST="lab.local:8123"))
        == "http://lab.local:8123/a/"
    )
