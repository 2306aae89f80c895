"""Install Tagpool outside the checkout, and use it as a newcomer would.

The built wheel gets the lowest version that Tagpool allows of each requirement, and every extra but
`models`, which is gigabytes.
The install from a git URL gets no extra, and the newest versions. Run it under .ci/with-postgres.
"""

import logging
import os
import re
import subprocess
import sys
import tempfile
import threading
import urllib.request
import zipfile
from html import unescape
from pathlib import Path
from urllib.parse import urljoin

import boto3
import openpyxl
import pillow_heif
from moto.server import ThreadedMotoServer
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent

IMPORT_EVERYTHING = """
import importlib, pkgutil, judging, scoring
for package in (judging, scoring):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        if module.name not in ("scoring.systems.images.locating", "scoring.systems.images.network"):
            importlib.import_module(module.name)
"""


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


class Installation:
    """A virtual environment in `folder`, with a data folder beside it."""

    def __init__(self, folder):
        self.folder, self.venv = folder, folder / "venv"
        self.command = self.venv / "bin/tagpool"
        self.env = {**os.environ, "TAGPOOL_DATA_DIR": str(folder / "data"), "PYTHONPATH": ""}
        run(sys.executable, "-m", "venv", "--without-pip", self.venv)

    def tagpool(self, *arguments):
        return run(self.command, *arguments, cwd=self.folder, env=self.env)


def visit(link, *pages):
    """Accept an invitation, then load each page with its styles, scripts and images.

    Returns the last page.
    """
    web = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', web.open(link).read().decode())[
        1
    ]
    landing = web.open(link, f"csrfmiddlewaretoken={token}".encode()).url
    for page in pages:
        html = web.open(urljoin(landing, page)).read().decode()
        assets = re.findall(r'<(?:link|script|img)\b[^>]*\b(?:href|src)="(/[^"]+)"', html)
        assert assets, f"{page} loads no style sheet"
        for asset in assets:
            assert web.open(urljoin(landing, unescape(asset))).read(), asset
    return html


def try_demo(site):
    command = [site.command, "demo", "--port", "0", "--no-browser"]
    with subprocess.Popen(
        command, cwd=site.folder, env=site.env, stdout=subprocess.PIPE, text=True
    ) as server:
        deadline = threading.Timer(300, server.kill)
        deadline.start()
        try:
            links = {}
            for line in server.stdout:
                if found := re.search(r"(?i)(admin|assessor).*?(http\S+/invite/\S+)", line):
                    links[found[1].lower()] = found[2]
                if len(links) == 2:
                    break
            assert "Next photo" in visit(links["assessor"], "")
            assert "MRR" in visit(links["admin"], "", "judging/", "/admin/", "/api/v1/", "report/")
        finally:
            deadline.cancel()
            server.terminate()


def try_what_the_demo_leaves_out(site):
    """Every module, a figure as a file, a workbook, and text that is not UTF-8."""
    site.tagpool("shell", "--no-imports", "-c", IMPORT_EVERYTHING)
    site.tagpool("report", "demo", "--figures", "figures")
    assert (site.folder / "figures/scores.pdf").read_bytes().startswith(b"%PDF")

    (site.folder / "gold.csv").write_text("photo_id,tag\np1,café\np1,crème brûlée\n", "cp1252")
    workbook = openpyxl.Workbook()
    for row in (["photo_id", "rank", "tag"], ["p1", 1, "sea"], ["p1", 2, "café"]):
        workbook.active.append(row)
    workbook.save(site.folder / "run.xlsx")
    assert "0.5000" in site.tagpool("score", "gold.csv", "run.xlsx", "-m", "MRR")


def try_extras(site):
    """A HEIC photo goes into PostgreSQL and a bucket, and comes back in a backup."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    s3 = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    s3.start()
    try:
        address = "{}:{}".format(*s3.get_host_and_port())
        client = boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=f"http://{address}",
            aws_access_key_id="key",
            aws_secret_access_key="secret",
        )
        client.create_bucket(Bucket="tags")
        site.env["TAGPOOL_STORAGE_URL"] = f"http://key:secret@{address}/tags"
        site.env["TAGPOOL_DATABASE_URL"] = os.environ["TAGPOOL_TEST_POSTGRES"]
        pillow_heif.from_pillow(Image.new("RGB", (64, 48))).save(site.folder / "p1.heic")
        site.tagpool("create_study", "extras")
        site.tagpool("import_photos", "extras", "p1.heic")
        [stored] = client.list_objects_v2(Bucket="tags")["Contents"]
        site.tagpool("backup", "backup.zip")
    finally:
        s3.stop()
    with zipfile.ZipFile(site.folder / "backup.zip") as backup:
        [name] = [name for name in backup.namelist() if name.endswith(stored["Key"])]
        assert Image.open(backup.open(name)).size == (64, 48)


def try_wheel_on_lowest_versions(folder):
    uv, site = (sys.executable, "-m", "uv"), Installation(folder)
    # By way of the sdist, since the wheel's forced files do not heed .gitignore.
    run(*uv, "build", "--quiet", "--python", sys.executable, "--out-dir", folder, ROOT)
    # Named beside the wheel, its requirements count as direct ones.
    extras = ("--extra=heic", "--extra=parquet", "--extra=s3")
    requirements = ("--requirements", ROOT / "pyproject.toml", *extras)
    lowest = ("--resolution", "lowest-direct", "--python", site.venv)
    run(*uv, "pip", "install", "--quiet", *lowest, *requirements, *folder.glob("*.whl"))
    print(*run(*uv, "pip", "freeze", "--quiet", "--python", site.venv).split(), flush=True)
    try_demo(site)
    try_what_the_demo_leaves_out(site)
    try_extras(site)
    print("The wheel and its extras work on the lowest versions allowed.", flush=True)


def try_git_url(folder):
    site = Installation(folder)
    run(sys.executable, "-m", "pip", "--python", site.venv, "install", f"git+{ROOT.as_uri()}")
    try_demo(site)
    print("The install from a git URL works on the newest versions.", flush=True)


with tempfile.TemporaryDirectory() as scratch:
    try_wheel_on_lowest_versions(Path(scratch, "wheel"))
    try_git_url(Path(scratch, "git"))
