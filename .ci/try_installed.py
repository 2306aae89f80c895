"""Install Tagpool outside the checkout, from a built wheel and from a git URL, and use its demo as
a newcomer would.
"""

import os
import re
import subprocess
import sys
import tempfile
import threading
import urllib.request
from html import unescape
from pathlib import Path
from urllib.parse import urljoin

ROOT = Path(__file__).resolve().parent.parent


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


def try_demo(source, folder):
    subprocess.run([folder / "venv/bin/pip", "install", "--quiet", source], check=True)
    env = {**os.environ, "TAGPOOL_DATA_DIR": tempfile.mkdtemp(dir=folder), "PYTHONPATH": ""}
    command = [folder / "venv/bin/tagpool", "demo", "--port", "0", "--no-browser"]
    with subprocess.Popen(
        command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True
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
    subprocess.run(
        [folder / "venv/bin/pip", "uninstall", "--quiet", "--yes", "tagpool"], check=True
    )
    print(f"The demo works from {source}", flush=True)


with tempfile.TemporaryDirectory() as scratch:
    subprocess.run([sys.executable, "-m", "venv", Path(scratch, "venv")], check=True)
    # By way of the sdist, since the wheel's forced files do not heed .gitignore.
    subprocess.run(
        [sys.executable, "-m", "build", "--outdir", scratch, ROOT],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    try_demo(next(Path(scratch).glob("*.whl")), Path(scratch))
    try_demo(f"git+{ROOT.as_uri()}", Path(scratch))
