import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import timedelta
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from django.db.models import F
from django_tasks_db.models import DBTaskResult

from judging.models import Job, Judgment, Ranking
from judging.models.jobs import IN_REVIEW, UNFINISHED
from judging.people.api_tokens import create_token
from judging.server import listening, serving
from judging.web import links
from scoring.errors import InputError
from tests.judging.server.visitors import claim, headers_of, send_grades, upload, visitor, wait_for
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


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def children(pid):
    found = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True)
    return [int(word) for word in found.stdout.split()]


def has_ended(pid):
    found = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return found.stdout.strip()[:1] in ("", "Z")


def half_sent_grade(server, study):
    """A connection that is in the middle of a request, and the rest of that request."""
    person = visitor(server, study, "assessor-1")
    grades = [{"assignment": claim(person)["id"], "tag": "sea", "grade": "good", "stamp": 1}]
    body = json.dumps({"grades": grades}).encode()
    headers = {
        **headers_of(person),
        "Content-Type": "application/json",
        "Content-Length": str(len(body)),
        "Expect": "100-continue",
    }
    person.connection.request("POST", "/api/v1/studies/shore/judging/grades/", body[:9], headers)
    assert person.connection.sock.recv(100).split()[1] == b"100"
    return person.connection, body[9:]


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
        client.sendall(b"ffffffff\r\n" + b"x" * 256_001)
        assert client.recv(100).split()[1] == b"413"
    assert upload(researcher, "/studies/shore/runs/", "big.csv", b"x" * 5_000_000)[0] == 302


@slow
def test_an_upload_counts_only_if_it_is_whole(server, study):
    server.start()
    person = visitor(server, study, "researcher-1", "researcher")
    part = b'--edge\r\nContent-Disposition: form-data; name="files"; filename="a.json"\r\n\r\n'
    part += b'{"p1": ["sea"]}' + b" " * 300_000 + b"\r\n"
    whole = part + part.replace(b"a.json", b"b.json") + b"--edge--\r\n"
    headers = {**headers_of(person), "Content-Type": "multipart/form-data; boundary=edge"}

    for framing, start in [
        ({"Content-Length": str(len(whole))}, b""),
        ({"Transfer-Encoding": "chunked"}, b"%x\r\n" % len(whole)),
    ]:
        refused = server.log.count("broke off")
        body = start + whole[:-500]
        person.connection.request("POST", "/studies/shore/runs/", body, headers | framing)
        person.connection.close()
        wait_for(lambda refused=refused: server.log.count("broke off") > refused)
    assert not Job.objects.exists()

    in_chunks = iter([whole[:100], whole[100:]])
    person.connection.request("POST", "/studies/shore/runs/", in_chunks, headers)
    assert person.connection.getresponse().status == 302


@slow
def test_a_refusal_reaches_one_who_sends_everything_before_reading(server):
    server.start()
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as client:
        for body in (bytes(60_000_000), iter([bytes(60_000_000)])):
            client.request("POST", "/api/v1/studies/", body)
            response = client.getresponse()
            assert response.status == 413
            assert "256,000 bytes" in json.load(response)["detail"]


@slow
def test_idle_and_slow_connections_hold_up_nobody(server):
    server.start()
    half_a_body = b"POST /sign-in/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nx"
    with ExitStack() as stack:

        def connect():
            address = ("127.0.0.1", server.port)
            return stack.enter_context(socket.create_connection(address, timeout=30))

        for _ in range(min(1200, listening.connection_limit() - 120)):
            connect()
        for _ in range(50):
            connect().sendall(b"GET /health HT")
            connect().sendall(half_a_body)
            assert ask(server, "/health")[0].status == 200


@slow
@posix
@pytest.mark.parametrize("how", ["SIGTERM", "Ctrl+C", "as on Windows"])
def test_a_stop_answers_the_request_in_hand(server, study, how):
    server.start()
    [supervisor] = children(server.process.pid)
    [worker] = children(supervisor)
    connection, rest = half_sent_grade(server, study)
    if how == "SIGTERM":
        server.process.terminate()
    elif how == "Ctrl+C":
        for pid in (server.process.pid, supervisor, worker):
            os.kill(pid, signal.SIGINT)
    else:
        server.process.terminate()
        os.kill(supervisor, signal.SIGKILL)
    wait_for(lambda: not is_listening(server.port))
    connection.send(rest)
    assert connection.getresponse().status == 200
    assert server.process.wait(30) == 0
    assert Judgment.objects.count() == 1
    wait_for(lambda: has_ended(worker))


@slow
@posix
def test_a_second_ctrl_c_does_not_wait(server, study):
    server.start()
    connection, _ = half_sent_grade(server, study)
    server.process.send_signal(signal.SIGINT)
    wait_for(lambda: "Stopping." in server.log)
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(30) == 130
    with pytest.raises(ConnectionError):
        connection.getresponse()


@slow
@posix
def test_a_stop_does_not_wait_for_ever_for_a_job(server):
    code = """
import os, signal, threading, time
from concurrent.futures import ThreadPoolExecutor
from judging.server import listening, serving

def endless_job():
    os.kill(os.getpid(), signal.SIGTERM)
    ThreadPoolExecutor().submit(time.sleep, 999).result()

def start_jobs(stop):
    thread = threading.Thread(target=endless_job, daemon=True)
    thread.start()
    return thread

serving.GRACE_SECONDS = 1
with listening.reserve("127.0.0.1", 0) as address:
    serving.serve(address, start_jobs=start_jobs)
"""
    done = server.run("shell", "--no-imports", "-c", code, timeout=90)
    assert "Stopped during a job" in done.stderr


@slow
@posix
def test_several_workers_store_each_grade_once_and_die_with_the_command(server, make_study):
    study = make_study(photos=24)
    server.start("--workers", "3")
    [supervisor] = children(server.process.pid)
    wait_for(lambda: len(children(supervisor)) == 3)
    people = [visitor(server, study, f"assessor-{n}") for n in range(6)]

    def judge(person):
        given = 0
        while assignment := claim(person):
            # The next connection may go to another worker.
            person.connection.close()
            status, answer = send_grades(person, assignment)
            assert (status, set(answer["refusals"])) == (200, {None})
            given += len(assignment["tags"])
        return given

    with ThreadPoolExecutor(len(people)) as pool:
        given = sum(pool.map(judge, people))
    assert given == Judgment.objects.count() == 24 * 5 * study.overlap

    processes = [supervisor, *children(supervisor)]
    server.kill()
    wait_for(lambda: all(map(has_ended, processes)) and not is_listening(server.port))
    assert "Traceback" not in server.start().log


@slow
@posix
def test_the_command_fails_if_a_worker_dies(server):
    server.start()
    [supervisor] = children(server.process.pid)
    os.kill(*children(supervisor), signal.SIGKILL)
    assert server.process.wait(60) == 1
    assert "The web server has ended by itself." in server.log


@slow
@posix
def test_workers_that_start_afresh_know_that_the_server_is_open(server, study, admin):
    """Windows and macOS do not fork."""
    afresh = (
        "import multiprocessing, sys; multiprocessing.set_start_method('spawn');"
        "from judging.cli import main; del sys.argv[:2]; sys.exit(main())"
    )
    server.wrapper = [sys.executable, "-c", afresh]
    server.start("--host", "0.0.0.0")
    origin = re.search(r"Tagpool is at (\S+)/", server.log)[1]
    assert "Open to the network without TLS" in server.log
    assert ask(server, "/sign-in/", headers={"Host": "lab.local"})[0].status == 200
    token = {"Authorization": f"Bearer {create_token(account=admin.account, label='test')}"}
    _, page = ask(server, "/api/v1/studies/shore/photos/?page_size=1", headers=token)
    assert json.loads(page)["next"].startswith(f"{origin}/api/")
    assert server.stop() == 0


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
    wait_for(Job.objects.filter(IN_REVIEW).exists)
    admin.request("POST", page, "", "application/x-www-form-urlencoded")
    wait_for(Job.objects.filter(UNFINISHED, stage__startswith="Storing").exists)
    server.kill()

    Job.objects.update(updated_at=F("updated_at") - timedelta(seconds=31))
    DBTaskResult.objects.update(started_at=F("started_at") - timedelta(seconds=31))
    server.start()
    wait_for(lambda: Job.objects.get().state == "failed")
    admin.connection.close()
    assert b"safe to start again" in admin.request("GET", page)[1]
    assert (study.runs.count(), Ranking.objects.count()) == (0, 0)
    wait_for(lambda: not [*server.data_dir.glob("tmp/*"), *server.data_dir.glob("files/uploads/*")])


@pytest.mark.parametrize(
    ("host", "port", "message"),
    [("192.0.2.1", 0, "not an address of this machine"), ("127.0.0.1", 70000, "65535")],
)
def test_an_address_that_cannot_be_listened_on(host, port, message):
    with pytest.raises(InputError, match=message), listening.reserve(host, port):
        pass


def test_a_port_is_taken_before_it_is_open(monkeypatch, settings, tmp_path):
    monkeypatch.setattr(links, "_serving_at", "")
    settings.DATA_DIR = tmp_path
    with listening.reserve("127.0.0.1", 0) as address:
        assert not is_listening(address.port)
        with (
            pytest.raises(InputError, match=f"Port {address.port} is in use"),
            listening.reserve("127.0.0.1", address.port),
        ):
            pass


@pytest.mark.parametrize(
    ("platform", "workers", "message"), [("linux", 0, "at least 1"), ("win32", 2, "only one")]
)
def test_a_number_of_workers_that_cannot_be_had(monkeypatch, platform, workers, message):
    monkeypatch.setattr(serving, "sys", SimpleNamespace(platform=platform))
    serving.check_workers(1)
    with pytest.raises(InputError, match=message):
        serving.check_workers(workers)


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
    links.remember_origin(listening.Address("0.0.0.0", 8123).origin)
    assert (
        links.absolute_url("/a/", rf.get("/", HTTP_HOST="localhost:8123"))
        == "http://192.168.1.23:8123/a/"
    )
    assert (
        links.absolute_url("/a/", rf.get("/", HTTP_HOST="lab.local:8123"))
        == "http://lab.local:8123/a/"
    )
