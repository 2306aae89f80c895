"""PostgreSQL as others run it: behind PgBouncer, for a user with few rights, or not in UTF-8."""

import os
import secrets
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit

import pytest

from tests.assessors import Assessor, served_study
from tests.judging.server.visitors import wait_for
from tests.servers import Server, free_port, on_postgres, with_database

pytestmark = pytest.mark.slow

#: Every transaction gets another of the server's connections, and none keeps a session's state.
PGBOUNCER = """
[databases]
* = host={url.hostname} port={url.port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = plain
auth_file = {folder}/users
pool_mode = transaction
server_round_robin = 1
server_reset_query_always = 1
"""


@contextmanager
def behind_pgbouncer(server):
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        pytest.skip("no PgBouncer")
    direct, port, folder = server.env["TAGPOOL_DATABASE_URL"], free_port(), server.folder
    url = urlsplit(direct)
    (folder / "users").write_text(f'"{url.username}" "{unquote(url.password or "")}"\n')
    (folder / "pgbouncer.ini").write_text(PGBOUNCER.format(url=url, port=port, folder=folder))
    # It refuses to run as root.
    user = ["--user", "nobody"] if os.getuid() == 0 else []
    process = subprocess.Popen([program, "--quiet", *user, folder / "pgbouncer.ini"])

    def is_listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_for(is_listening)
        address = f"{url.netloc.rpartition('@')[0]}@127.0.0.1:{port}"
        server.env["TAGPOOL_DATABASE_URL"] = url._replace(netloc=address).geturl()
        yield
    finally:
        process.kill()
        process.wait()


def test_a_study_behind_pgbouncer(tmp_path, postgres):
    with Server(tmp_path, postgres=postgres) as server, behind_pgbouncer(server):
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(lambda name: server.run("create_study", name), ["one", "two"]))
        [link] = served_study(server, "shore", photos=3, assessors=1)
        (tmp_path / "a.qrels").write_text("p0 0 elsewhere 1\n")
        server.run("import_judgments", "shore", tmp_path / "a.qrels")
        server.start()
        assessor = Assessor(link, "shore")
        assessor.finish(assessor.claim()["assignment"])
        assert "26 judgments" in server.run("backup", tmp_path / "b.zip").stdout
        server.run("export", "shore", "publication", "-o", tmp_path / "p.zip")
        assert server.stop() == 0
        assert "26 judgments" in server.run("restore", tmp_path / "b.zip", "--replace").stdout
        assert "Traceback" not in server.log


def refusal(server):
    done = server.run("create_study", "shore", check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    return done.stderr


def test_a_user_who_may_not_create_tables(tmp_path, postgres):
    user, password = f"tagpool_{secrets.token_hex(4)}", secrets.token_hex(16)
    on_postgres(postgres, f"CREATE USER {user} PASSWORD '{password}'")
    try:
        with Server(tmp_path, postgres=postgres) as server:
            as_owner = server.env["TAGPOOL_DATABASE_URL"]
            # As PostgreSQL does by itself from version 15 on.
            on_postgres(as_owner, "REVOKE CREATE ON SCHEMA public FROM PUBLIC")
            host = as_owner.rpartition("@")[2]
            server.env["TAGPOOL_DATABASE_URL"] = f"postgres://{user}:{password}@{host}"
            on_postgres(as_owner, refusal(server).split("`")[1])
            server.run("create_study", "shore")
            on_postgres(as_owner, f"REVOKE ALL ON django_migrations FROM {user}")
            assert "The database refuses access" in refusal(server)
    finally:
        on_postgres(postgres, f"DROP USER {user}")


def test_a_database_in_latin_1(tmp_path, postgres):
    old, new = (f"tagpool_{secrets.token_hex(4)}" for _ in range(2))
    on_postgres(postgres, f"CREATE DATABASE {old} TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'")
    try:
        env = {"TAGPOOL_DATABASE_URL": with_database(postgres, old)}
        with Server(tmp_path, postgres="", env=env) as server:
            message = refusal(server)
            assert "has the encoding LATIN1" in message
            on_postgres(postgres, message.split("`")[1].replace("tagpool_utf8", new))
            server.env["TAGPOOL_DATABASE_URL"] = with_database(postgres, new)
            server.run("create_study", "shore")
    finally:
        for name in (old, new):
            on_postgres(postgres, f"DROP DATABASE IF EXISTS {name}")
