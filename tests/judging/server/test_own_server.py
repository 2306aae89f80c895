"""`judging.wsgi:application` under another WSGI server, with `tagpool worker` beside it."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.judging.server.visitors import upload, wait_for
from tests.servers import MANAGE, Server, Visitor

pytestmark = [
    pytest.mark.either_database,
    pytest.mark.slow,
    pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM"),
]

OWN_SERVER = """
import sys, tempfile
from wsgiref.simple_server import make_server
from judging.wsgi import application

server = make_server("127.0.0.1", int(sys.argv[1]), application)
print("Temporary files go to", tempfile.gettempdir())
server.serve_forever()
"""


@contextmanager
def running(server, *arguments, until):
    with server.log_path.open("ab") as log:
        line = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(line, env=server.env, cwd=MANAGE.parent, stdout=log, stderr=log)
    try:
        wait_for(lambda: until in server.log or process.poll() is not None)
        assert until in server.log
        yield process
    finally:
        process.kill()
        process.wait()


def test_a_study_under_a_sub_path(tmp_path):
    with Server(tmp_path) as server:
        server.env["TAGPOOL_PUBLIC_URL"] = f"{server.url}/lab"
        temporary = f"Temporary files go to {server.data_dir / 'tmp'}"
        with running(server, "-c", OWN_SERVER, server.port, until=temporary):
            server.run("create_study", "shore")
            admin = Visitor(server.invite("shore", "admin-1", "--role", "admin"))
            assessor = Visitor(server.invite("shore", "assessor-1"))
            for path in ("/lab/studies/shore/", "/studies/shore/"):
                status, page = admin.request("GET", path)
                assert status == 200
                assert b'href="/lab/studies/shore/photos/"' in page

            server.run("backup", tmp_path / "b.zip")
            refused = server.run("restore", tmp_path / "b.zip", "--replace", check=False)
            assert "is running on this machine" in refused.stderr

            photos = b"id,tags\np1,sea\np2,sun\n" + b"\n" * 300_000
            status, page = upload(assessor, "/lab/studies/shore/photos/", "p.csv", photos)
            assert status == 413
            assert 'href="/lab/static/' in page
            status, job = upload(admin, "/lab/studies/shore/photos/", "p.csv", photos)
            assert status == 302

            with running(server, MANAGE, "worker", until="Running jobs") as worker:
                wait_for(lambda: b"Nothing is stored yet" in admin.request("GET", job)[1])
                worker.terminate()
                assert worker.wait(60) == 0
        assert f"{server.url}/lab/setup/" in server.log
        assert "Traceback" not in server.log
