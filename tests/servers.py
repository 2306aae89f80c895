"""A real `tagpool serve` in a process of its own, and a browser-like HTTP client for it.

Benchmarks use both too.
"""

import http.client
import json
import os
import re
import secrets
import socket
import subprocess
import sys
import time
from contextlib import closing
from http.cookies import SimpleCookie
from pathlib import Path
from urllib.parse import urlencode, urlsplit

MANAGE = Path(__file__).parent.parent / "manage.py"
#: Logged after the links have been printed.
SERVING = "Serving, with data in"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def on_postgres(url, statement):
    import psycopg2

    with closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        connection.cursor().execute(statement)


def with_database(url, name):
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}/{name}" + (f"?{parts.query}" if parts.query else "")


class Server:
    """An installation in `folder`.

    `with Server(folder) as server:` cleans up; it serves from `start()` on.

    With `postgres`, by default TAGPOOL_DATABASE_URL, it gets a fresh database on that cluster.
    `env` adds to its environment, and `server.env` may be changed between starts.
    """

    #: A command that runs the ones given after it, as `nice` does.
    wrapper = ()
    #: Another checkout's, to run that code.
    manage = MANAGE

    def __init__(self, folder, *, env=None, postgres=None):
        self.folder, self.port, self.process = Path(folder), free_port(), None
        self.data_dir, self.log_path = self.folder / "data", self.folder / "serve.log"
        self.data_dir.mkdir(parents=True, exist_ok=True)
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("TAGPOOL_", "DJANGO_"))
        }
        self.env.update(TAGPOOL_DATA_DIR=str(self.data_dir), PYTHONUNBUFFERED="1", PYTHONUTF8="1")
        self._cluster = os.environ.get("TAGPOOL_DATABASE_URL") if postgres is None else postgres
        if self._cluster:
            self._database = f"tagpool_test_{secrets.token_hex(6)}"
            on_postgres(self._cluster, f"CREATE DATABASE {self._database}")
            self.env["TAGPOOL_DATABASE_URL"] = with_database(self._cluster, self._database)
        self.env.update(env or {})

    @classmethod
    def on_test_database(cls, folder, **options):
        """A server for the database and images that a `transactional_db` test reaches through the
        ORM.
        """
        from django.conf import settings
        from django.db import connection

        server, name = cls(folder, postgres="", **options), connection.settings_dict["NAME"]
        (server.data_dir / "files").symlink_to(settings.MEDIA_ROOT, target_is_directory=True)
        if connection.vendor == "sqlite":
            (server.data_dir / "tagpool.sqlite3").symlink_to(name)
        else:
            server.env["TAGPOOL_DATABASE_URL"] = with_database(
                os.environ["TAGPOOL_DATABASE_URL"], name
            )
        return server

    def run(self, *arguments, check=True, timeout=600):
        """Run a `tagpool` command on this installation, and return the finished process."""
        command = [*self.wrapper, sys.executable, self.manage, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env, capture_output=True, encoding="utf-8", timeout=timeout
        )
        assert not (check and done.returncode), (
            f"tagpool {arguments} failed:\n{done.stdout}{done.stderr}"
        )
        return done

    def python(self, code):
        """Run code with Django set up and the database prepared, and return what it prints."""
        prepare = "from judging.db.migrate import prepare_database; prepare_database()\n"
        return self.run("shell", "--no-imports", "-c", prepare + code, timeout=3600).stdout

    def invite(self, study, name, *options):
        """The person's link, on this server's port."""
        return self.url + urlsplit(self.run("invite", study, name, *options).stdout.strip()).path

    @property
    def log(self):
        """All that the server has printed, over all its starts."""
        return self.log_path.read_text(encoding="utf-8")

    def start(self, *arguments, command="serve"):
        with self.log_path.open("ab") as log:
            earlier_starts = self.log.count(SERVING)
            line = [
                *self.wrapper,
                sys.executable,
                self.manage,
                command,
                "--port",
                str(self.port),
                *arguments,
            ]
            self.process = subprocess.Popen(
                line, env=self.env, stdout=log, stderr=log, stdin=subprocess.DEVNULL
            )
        deadline = time.monotonic() + 180
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                with closing(
                    http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
                ) as probe:
                    probe.request("GET", "/health")
                    probe.getresponse().read()
                if self.log.count(SERVING) > earlier_starts:
                    return self
            except (OSError, http.client.HTTPException):
                pass
            time.sleep(0.02)
        self.kill()
        raise AssertionError(f"The server did not start:\n{self.log}")

    def stop(self):
        """SIGTERM. Returns the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.kill()

    def kill(self):
        """SIGKILL."""
        if self.process:
            self.process.kill()
            self.process.wait()

    def restart(self):
        self.stop()
        return self.start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()
        if self._cluster:
            on_postgres(self._cluster, f"DROP DATABASE IF EXISTS {self._database} WITH (FORCE)")


class Visitor:
    """Comes in through an invitation link, and keeps cookies and one connection, as a
    browser does.
    """

    may_be_turned_away = False

    def __init__(self, link):
        self.connection = http.client.HTTPConnection(urlsplit(link).netloc, timeout=120)
        self.cookies, self.csrf = {}, ""
        self.got_in = self._come_in(urlsplit(link))
        assert self.got_in or self.may_be_turned_away, f"The link did not let in: {link}"

    def _come_in(self, link):
        page = self.request("GET", f"{link.path}?{link.query}".rstrip("?"))[1].decode()
        fields = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page))
        if not fields:
            return False
        form = urlencode(fields)
        status, _ = self.request("POST", link.path, form, "application/x-www-form-urlencoded")
        assert status in (200, 302), f"The link answered {status}"
        self.csrf = next(value for name, value in self.cookies.items() if "csrf" in name)
        return status == 302

    def request(self, method, path, body=None, content_type="application/json"):
        """The status and the body. Raises OSError or HTTPException while the server is away."""
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        headers = {"Cookie": cookies, "X-CSRFToken": self.csrf, "Content-Type": content_type}
        try:
            self.connection.request(method, path, body and body.encode(), headers)
            response = self.connection.getresponse()
            content = response.read()
        except (OSError, http.client.HTTPException):
            self.connection.close()
            raise
        for header in response.headers.get_all("Set-Cookie", ()):
            self.cookies.update(
                {name: morsel.value for name, morsel in SimpleCookie(header).items()}
            )
        return response.status, content

    def post(self, path, data):
        """The JSON answer to a JSON request that must succeed."""
        status, content = self.request("POST", path, json.dumps(data))
        assert status == 200, f"{path} answered {status}: {content[:500]!r}"
        return json.loads(content)
