import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db.migrations.recorder import MigrationRecorder

from scoring.errors import InputError
from tests.cast import command
from tests.servers import Server


@pytest.mark.parametrize(
    "arguments", [["create_study", "x"], ["migrate"], ["serve"], ["backup", "unused.zip"]]
)
def test_a_newer_database_is_refused(db, arguments):
    MigrationRecorder.Migration.objects.create(app="judging", name="0999_later")
    with pytest.raises(InputError, match=r"newer release.*0999_later"):
        command(*arguments)


@pytest.mark.slow
def test_processes_that_start_together_migrate_once(tmp_path):
    with Server(tmp_path) as server, ThreadPoolExecutor(3) as pool:
        # As release 0.1 left it.
        with closing(sqlite3.connect(server.data_dir / "tagpool.sqlite3.lock")) as lock:
            lock.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
        runs = list(pool.map(lambda n: server.run("create_study", f"s{n}"), range(3)))
        assert [run.stderr for run in runs] == [""] * 3
        assert not list(server.data_dir.glob("*before*"))


@pytest.mark.slow
def test_sqlite_is_copied_before_it_is_migrated(tmp_path):
    def read(path, query):
        with closing(sqlite3.connect(path)) as database:
            return database.execute(query).fetchall()

    with Server(tmp_path, postgres="") as server:
        server.run("create_study", "precious")
        server.run("migrate", "sessions", "zero")
        assert "is kept as" in server.run("create_study", "later").stderr
        first, second = sorted(server.data_dir.glob("tagpool-before-migration-*.sqlite3"))
    sessions = "SELECT count(*) FROM sqlite_master WHERE name = 'django_session'"
    assert [
        read(path, sessions) for path in (first, second, server.data_dir / "tagpool.sqlite3")
    ] == [
        [(1,)],
        [(0,)],
        [(1,)],
    ]
    assert read(second, "SELECT slug FROM judging_study") == [("precious",)]
