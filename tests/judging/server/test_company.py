"""What else goes on beside a server neither holds up its saves nor loses them."""

import io
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from wsgiref.util import setup_testing_defaults

import pytest
from django.core.files.storage import default_storage
from django.http import HttpResponse

from judging.models import Judgment
from judging.server import application
from tests.cast import command
from tests.judging.server.visitors import claim, headers_of, send_grades, visitor
from tests.servers import Server


@pytest.mark.slow
def test_slow_downloads_and_a_restore(transactional_db, study, tmp_path):
    command("backup", tmp_path / "b.zip")
    for name in set(study.photos.values_list("image", flat=True)):
        with default_storage.open(name, "wb") as file:
            # More than the system's buffers take.
            file.truncate(30_000_000)
    with Server.on_test_database(tmp_path / "server") as server, ExitStack() as stack:
        server.start()
        person = visitor(server, study, "assessor-1")
        assignment = claim(person)
        image, cookie = assignment["photo"]["image"], headers_of(person)["Cookie"]
        for _ in range(sum(application.THREADS.values()) + 1):
            slow = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 30))
            slow.sendall(
                f"GET {image} HTTP/1.1\r\nHost: localhost\r\nCookie: {cookie}\r\n\r\n".encode()
            )
            assert slow.recv(12) == b"HTTP/1.1 200"
        assert send_grades(person, assignment)[1]["refusals"] == [None] * 5

        refused = server.run("restore", tmp_path / "b.zip", "--replace", check=False)
        assert refused.returncode == 1
        assert "server or worker is running on this machine" in refused.stderr
        assert Judgment.objects.count() == 5


@pytest.mark.once
@pytest.mark.parametrize("slow_path", ["/studies/shore/report/", "/images/abc"])
def test_slow_requests_take_no_thread_that_a_save_needs(monkeypatch, slow_path):
    released = threading.Event()

    def django(environ, start_response):
        assert environ["PATH_INFO"] != slow_path or released.wait(30)
        start_response("200 OK", [])
        return HttpResponse(json.dumps(released.is_set()))

    def ask(path):
        environ = {"PATH_INFO": path, "wsgi.input": io.BytesIO()}
        setup_testing_defaults(environ)
        return json.loads(b"".join(served(environ, lambda *head: None)))

    monkeypatch.setattr(application, "use_temp_folder", lambda: None)
    monkeypatch.setattr(HttpResponse, "close", lambda response: None)
    served = application.Application()
    served.django = django
    with ThreadPoolExecutor(30) as visitors:
        waiting = visitors.map(ask, [slow_path] * 30)
        try:
            assert ask("/api/v1/studies/shore/judging/grades/") is False
        finally:
            released.set()
        assert all(waiting)
