"""Two `serve` processes that share nothing but PostgreSQL, a bucket and the secret."""

import http.client
import io
import json
import secrets
import socket
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg2
import pytest

from tests.cast import RUNS, picture
from tests.judging.server.visitors import claim, send_grades, upload, wait_for
from tests.servers import Server, Visitor

pytestmark = pytest.mark.slow

PHOTOS, OVERLAP = 12, 2


def test_two_servers_are_one_installation(tmp_path, postgres, s3):
    shared = {"TAGPOOL_STORAGE_URL": s3.url, "TAGPOOL_SECRET_KEY": secrets.token_hex(32)}
    with (
        Server(tmp_path / "a", env=shared, postgres=postgres) as a,
        Server(tmp_path / "b", env=shared, postgres="") as b,
    ):
        database = b.env["TAGPOOL_DATABASE_URL"] = a.env["TAGPOOL_DATABASE_URL"]

        def rows(query):
            with closing(psycopg2.connect(database)) as connection, connection.cursor() as cursor:
                cursor.execute(query)
                return cursor.fetchall()

        def at(server, person):
            person.connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)
            return person

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(Server.start, [a, b]))
        assert not rows("SELECT 1 FROM django_migrations GROUP BY app, name HAVING count(*) > 1")
        printed = a.python(f"""
from tests.cast import command
command("create_study", "shore", "--overlap", {OVERLAP})
print(command("invite", "shore", "admin-1", "--role", "admin")[0])
print(command("invite", "shore", *"abcdef")[0])""")
        admin, *assessors = [Visitor(word) for word in printed.split() if word.startswith("http")]

        def run_job(page):
            """Reviewed through one server, and confirmed through the other."""
            wait_for(lambda: b"Nothing is stored yet" in admin.request("GET", page)[1])
            at(b, admin).request("POST", page, "", "application/x-www-form-urlencoded")
            wait_for(lambda: b"notice success" in admin.request("GET", page)[1])
            at(a, admin)

        with zipfile.ZipFile(images := io.BytesIO(), "w") as archive:
            for n in range(PHOTOS):
                archive.write(picture(tmp_path / f"p{n}.png", (20 * n, 0, 0)), f"p{n}.png")
        run_job(upload(admin, "/studies/shore/photos/", "photos.zip", images.getvalue())[1])
        keys = [key for (key,) in rows("SELECT key FROM judging_photo")]
        files = [
            (f"{name}.json", json.dumps(dict.fromkeys(keys, tags)).encode())
            for name, tags in RUNS.items()
        ]
        for file in files:
            run_job(upload(admin, "/studies/shore/runs/", *file)[1])
        b.run("pool", "shore")

        # Dry runs queue up faster than one worker takes them.
        for _ in range(10):
            upload(admin, "/studies/shore/runs/", *files[0])
        tasks = (
            "SELECT status, jsonb_array_length(worker_ids) FROM django_tasks_database_dbtaskresult"
        )
        wait_for(lambda: all(status == "SUCCESSFUL" for status, _ in rows(tasks)))
        assert rows(tasks) == [("SUCCESSFUL", 1)] * 16

        def judge(n):
            while assignment := claim(at([a, b][n % 2], assessors[n])):
                status, image = at([b, a][n % 2], assessors[n]).request(
                    "GET", assignment["photo"]["image"]
                )
                assert (status, image[:2]) == (200, b"\xff\xd8")
                assert send_grades(assessors[n], assignment)[1]["refusals"] == [None] * 5

        with ThreadPoolExecutor(len(assessors)) as pool:
            list(pool.map(judge, range(len(assessors))))
        votes = Counter(rows("SELECT photo_id, tag FROM judging_judgment"))
        assert list(votes.values()) == [OVERLAP] * (PHOTOS * 5)
        assert s3.listing().count("<Key>lab/images/") == PHOTOS
        assert not [*a.data_dir.glob("files"), *b.data_dir.glob("files")]

        assert f"{PHOTOS} images" in a.run("backup", tmp_path / "b.zip").stdout
        at(b, admin).request(
            "POST", "/studies/shore/delete/", "name=shore", "application/x-www-form-urlencoded"
        )
        assert "<Key>" not in s3.listing()
        elsewhere = {**b.env, "TAGPOOL_DATA_DIR": str(tmp_path / "third machine")}
        with Server(tmp_path / "c", postgres="", env=elsewhere) as c:
            refused = c.run("restore", tmp_path / "b.zip", check=False)
            assert f"running on {socket.gethostname()}" in refused.stderr
            assert (a.stop(), b.stop()) == (0, 0)
            c.run("restore", tmp_path / "b.zip")
        a.start()
        assert s3.listing().count("<Key>lab/images/") == PHOTOS

        admin = Visitor(printed.split()[0])
        s3.stop()
        [(handle,)] = rows("SELECT handle FROM judging_photo LIMIT 1")
        status, page = admin.request("GET", f"/images/{handle}")
        assert status == 503
        assert b"The file storage is not available" in page
        assert a.stop() == 0
        assert "Traceback" not in a.log + b.log
