"""The `tagpool` command in a process of its own, with the streams that Windows would give it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.either_database]


@pytest.fixture(scope="module")
def tagpool(tmp_path_factory):
    environment = {name: value for name, value in os.environ.items() if "TAGPOOL" not in name}
    environment["TAGPOOL_DATA_DIR"] = str(tmp_path_factory.mktemp("data"))
    environment["PYTHONIOENCODING"] = "cp1252"

    def run(*arguments, stdout=subprocess.PIPE):
        command = [sys.executable, Path(__file__).parents[2] / "manage.py", *arguments]
        return subprocess.run(command, env=environment, stdout=stdout, stderr=subprocess.PIPE)

    assert run("create_study", "s").returncode == 0
    return run


def test_names_outside_the_code_page_get_their_links(tagpool):
    done = tagpool("invite", "s", "Anna", "Łucja", "Bo")
    assert (done.returncode, done.stdout.count(b"/invite/")) == (0, 3)
    assert "Łucja" in done.stdout.decode()


@pytest.mark.parametrize("command", [("report", "Łódź"), ("score", "Łódź", "run")])
def test_errors_are_utf8_too(tagpool, command):
    done = tagpool(*command)
    assert done.returncode == 1
    assert "Łódź" in done.stderr.decode()


@pytest.mark.parametrize("command", [("help",), ("invite", "s", "Cy")])
def test_a_closed_pipe_ends_quietly(tagpool, command):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as closed:
        done = tagpool(*command, stdout=closed)
    assert done.returncode == 1
    assert b"Error" not in done.stderr


def test_the_imports_expand_patterns_themselves(tagpool, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f"photo_id,title\n{name},A title\n")
        (tmp_path / f"{name}.run").write_text(f"a Q0 sea 1 1 {name}\nb Q0 sky 1 1 {name}\n")
    assert b"2 photos imported" in tagpool("import_photos", "s", tmp_path / "*.csv").stdout
    assert b"2 runs imported" in tagpool("import_runs", "s", tmp_path / "?.run").stdout
