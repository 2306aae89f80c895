"""A real server loses its database, or its disk fills up."""

import json
import shlex
import subprocess

import pytest

from judging.people.members import invite
from judging.people.options import Invitation
from tests.cast import command
from tests.judging.server.visitors import claim, headers_of, send_grades, upload, wait_for
from tests.servers import Server, Visitor, on_postgres

pytestmark = pytest.mark.slow

RUN = json.dumps({"p1": ["sea"]}).encode()


def assert_refused_in_one_line(done, cause):
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr
    assert done.stderr.count("\n") == 1


def serve_a_copy(server, study, folder):
    """Start with what the test database holds, and return an assessor and an admin."""
    paths = [
        invite(study=study, invitation=Invitation(names=[f"{role}-1"], role=role))[0][1]
        for role in ("assessor", "admin")
    ]
    command("backup", folder / "study.zip")
    server.run("restore", folder / "study.zip")
    server.start()
    return [Visitor(server.url + path) for path in paths]


def grades_given(server):
    query = "GradeChange.objects.order_by('pk').values_list('grade', flat=True)"
    return server.python(f"from judging.models import GradeChange; print(*{query})").split()


def assert_jobs_run(admin):
    _, job = upload(admin, "/studies/shore/runs/", "late.json", RUN)
    wait_for(lambda: b"Nothing is stored yet" in admin.request("GET", job)[1])


def test_the_database_goes_away_and_comes_back(transactional_db, study, tmp_path, postgres):
    with Server(tmp_path, postgres=postgres) as server:
        cluster, name = postgres, server._database
        person, admin = serve_a_copy(server, study, tmp_path)
        assignment = claim(person)
        try:
            on_postgres(cluster, f'ALTER DATABASE "{name}" ALLOW_CONNECTIONS false')
            on_postgres(
                cluster,
                "SELECT pg_terminate_backend(pid, "
                f"9000) FROM pg_stat_activity WHERE datname = '{name}'",
            )
            for _ in range(12):
                status, answer = send_grades(person, assignment)
                assert (status, answer["detail"][:29]) == (503, "The database is not available")
            for path in ("/", "/studies/shore/", "/health"):
                status, page = admin.request("GET", path)
                assert status == 503
                assert b"The database is not available" in page
            assert_refused_in_one_line(
                server.run("pool", "shore", check=False), "TAGPOOL_DATABASE_URL"
            )
        finally:
            on_postgres(cluster, f'ALTER DATABASE "{name}" ALLOW_CONNECTIONS true')

        # More often than the server has threads, each with a connection of its own.
        assert [send_grades(person, assignment, "very_good")[0] for _ in range(12)] == [200] * 12
        assert set(grades_given(server)) == {"very_good"}
        assert_jobs_run(admin)
        assert "Traceback" not in server.log


@pytest.fixture
def on_a_small_disk(tmp_path):
    """A SQLite installation whose data folder is a 16 MB file system that only its own processes
    see.
    """
    with Server(tmp_path / "server", postgres="") as server:
        mount = (
            "mount -t tmpfs -o size=16m,mode=700 tmpfs "
            f"{shlex.quote(str(server.data_dir))} && echo && read end"
        )
        try:
            holder = subprocess.Popen(["unshare", "-rm", "sh", "-c", mount], stdin=-1, stdout=-1)
        except FileNotFoundError:
            pytest.skip("no small disk to fill: that needs Linux's unshare")
        with holder:
            if not holder.stdout.readline():
                pytest.skip("no small disk to fill: user namespaces are not allowed here")
            server.wrapper = [
                "nsenter",
                f"--target={holder.pid}",
                "--user",
                "--mount",
                "--preserve-credentials",
            ]
            yield server


def test_the_disk_fills_up_and_is_cleared(transactional_db, study, tmp_path, on_a_small_disk):
    server = on_a_small_disk
    person, admin = serve_a_copy(server, study, tmp_path)
    assignment, filler = claim(person), server.data_dir / "filler"

    admin.connection.request(
        "POST",
        "/studies/shore/photos/",
        headers={
            **headers_of(admin),
            "Content-Length": "9000000",
            "Content-Type": "multipart/form-data; boundary=x",
        },
    )
    assert b"no room for this upload" in admin.connection.getresponse().read()
    # The body that it announced will not follow.
    admin.connection.close()

    subprocess.run(
        [*server.wrapper, "dd", "if=/dev/zero", f"of={filler}", "bs=4k"], capture_output=True
    )
    acknowledged = []
    # SQLite goes on for as long as its log file has room that it can use again.
    for grade in ["good", "not_good"] * 500:
        status, answer = send_grades(person, assignment, grade)
        if status != 200:
            break
        acknowledged += [grade] * 5
    assert (status, answer["detail"][:25]) == (503, "The server’s disk is full")
    assert admin.request("GET", "/health")[0] == 503
    assert admin.request("GET", "/studies/shore/runs/")[0] == 200
    assert upload(admin, "/studies/shore/runs/", "late.json", RUN)[0] == 503
    assert_refused_in_one_line(server.run("create_study", "more", check=False), "disk is full")
    assert_refused_in_one_line(
        server.run("backup", server.data_dir / "b.zip", check=False), "No space left"
    )

    subprocess.run([*server.wrapper, "rm", filler], check=True)
    assert send_grades(person, assignment, "very_good")[0] == 200
    assert admin.request("GET", "/health")[0] == 200
    assert_jobs_run(admin)
    assert grades_given(server) == acknowledged + ["very_good"] * 5
    assert "Traceback" not in server.log
