"""The manual's page on the API."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.judging.api.script import OPERATIONS
from tests.servers import Server, Visitor

pytestmark = pytest.mark.either_database

MANUAL = (Path(__file__).parents[3] / "docs" / "rest-api.md").read_text(encoding="utf-8")


def test_the_table_lists_just_the_routes_there_are():
    table = MANUAL.partition("| Subject | Researchers")[2].partition("\n\n")[0]
    listed = {
        (method, path)
        for methods, path in re.findall(r"`((?:[A-Z]+`, `)*[A-Z]+) (\S+/)`", table)
        for method in methods.split("`, `")
    }
    paths = {(method, path.partition("{slug}/")[2]) for method, path, _ in OPERATIONS.values()}
    shown = {
        (method, re.sub(r"{(\w+)}", lambda name: name[1].upper(), path)) for method, path in paths
    }
    assert listed == {
        (method, path) for method, path in shown if path and not path.startswith("judging/")
    }


@pytest.mark.slow
def test_the_script_runs_a_study_on_a_real_server(tmp_path, reference):
    [code] = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    shutil.make_archive(tmp_path / "photos", "zip", reference / "flickr-cars")
    shutil.copytree(
        reference / "flickr-cars-runs", tmp_path / "runs", copy_function=shutil.copyfile
    )
    with Server(tmp_path) as server:
        server.python(
            "from judging.models import Account; Account.objects.create_superuser('admin-1', "
            "password='p')"
        )
        token = server.run("create_token", "admin-1").stdout.strip()
        env = os.environ | {
            "URL": server.start().url,
            "TOKEN": token,
            "NO_PROXY": "127.0.0.1",
            "PYTHONUTF8": "1",
        }
        with subprocess.Popen(
            [sys.executable, "-c", code],
            cwd=tmp_path,
            env=env,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        ) as script:
            try:
                link = next(
                    line.split()[1] for line in script.stdout if line.startswith("assessor-1 ")
                )
                assessor, base = Visitor(link), "/api/v1/studies/cars/judging/"
                while work := assessor.post(base + "next/", {})["assignment"]:
                    given = {"assignment": work["id"], "grade": "good", "stamp": 1}
                    assessor.post(
                        base + "grades/",
                        {"grades": [given | {"tag": row["tag"]} for row in work["tags"]]},
                    )
                assert script.wait(120) == 0
                scores = script.stdout.read()
            finally:
                script.kill()
        assert token not in server.log and "Traceback" not in server.log
    # Every tag is good, and each run lacks one of the 48 photos.
    assert scores.count(f"MRR {47 / 48:.4f}") == 4
    assert (tmp_path / "qrels.txt").read_text(encoding="utf-8").count(" 1\n") == 682
