"""Record this checkout as a release: `.ci/with-postgres python -m tests.promises.record NAME`."""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import django

from tests.promises import answers, pages
from tests.promises.client import Client
from tests.promises.facts import write_facts
from tests.promises.files import read_files
from tests.promises.migrations import migration_checksums
from tests.promises.names import read_names
from tests.promises.recording.files import sample_files
from tests.promises.recording.installation import fill
from tests.promises.stored import unpack
from tests.servers import Server


def record(release, scratch):
    release.mkdir()
    for name, cluster in (("sqlite", ""), ("postgres", os.environ["TAGPOOL_TEST_POSTGRES"])):
        folder = release / name
        folder.mkdir()
        with Server(scratch / name, postgres=cluster) as server:
            keys = fill(server)
            _write_json(folder / "keys.json", keys)
            _store(server, folder)
            # Back on the true clock, as in the tests.
            del server.env["PYTHONPATH"]
            answers.write_answers(folder / "answers.json.gz", _answers(server.start(), keys))

    with Server(scratch / "names", postgres="") as server:
        unpack(release / "sqlite", server)
        for kind, facts in read_names(server).items():
            write_facts(release / f"{kind}.txt", facts)

    _write_zip(release / "files.zip", sample_files())
    answers.write_answers(release / "files.json.gz", read_files(release / "files.zip"))

    os.environ.update(DJANGO_SETTINGS_MODULE="judging.settings", TAGPOOL_DATA_DIR=str(scratch))
    django.setup()
    _write_json(release / "migrations.json", migration_checksums())


def _store(server, folder):
    server.run("backup", folder / "backup.zip")
    paths = [path for path in sorted(server.data_dir.rglob("*")) if path.is_file()]
    files = {path.relative_to(server.data_dir).as_posix(): path.read_bytes() for path in paths}
    _write_zip(folder / "data.zip", files)
    if url := server.env.get("TAGPOOL_DATABASE_URL"):
        command = ["pg_dump", "--no-owner", "--no-privileges", "--rows-per-insert=1000", url]
        dump = subprocess.run(command, check=True, capture_output=True).stdout
        # Only psql knows the first two, and older servers lack the setting.
        unportable = (b"\\restrict", b"\\unrestrict", b"SET transaction_timeout")
        lines = [line for line in dump.splitlines(True) if not line.startswith(unportable)]
        (folder / "database.sql.gz").write_bytes(gzip.compress(b"".join(lines), mtime=0))


def _answers(server, keys):
    script = Client(server, token=keys["token"])
    found = {
        "studies": answers.read_studies(script),
        "pages": pages.admin_pages(server, keys),
        "desk": pages.assessors_desk(Client(server, cookies=keys["cookies"]["assessor"])),
        "jobs": {state: answers.finish_jobs(script, jobs) for state, jobs in keys["jobs"].items()},
    }
    for state, ending in (("waiting", "done"), ("review", "done"), ("running", "failed")):
        assert {job["state"] for job in found["jobs"][state].values()} == {ending}, found["jobs"]
    return found


def _write_json(path, value):
    path.write_text(json.dumps(value, indent=2, sort_keys=True) + "\n", encoding="utf-8")


def _write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)


if __name__ == "__main__":
    [name] = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(__file__).parent / name, Path(scratch))
