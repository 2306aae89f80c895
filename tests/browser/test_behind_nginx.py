"""A study from the first start to its qrels, through nginx with TLS under a sub-path, set up as the
manual says.
"""

import http.client
import io
import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.judging.server.visitors import wait_for
from tests.servers import Server, free_port

MANUAL = (Path(__file__).parents[2] / "docs" / "deployment.md").read_text("utf-8")
NGINX = shutil.which("nginx", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/sbin")

pytestmark = [
    pytest.mark.either_database,
    pytest.mark.slow,
    pytest.mark.skipif(
        not (NGINX and shutil.which("openssl")), reason="no nginx: install nginx and openssl"
    ),
]


@contextmanager
def nginx(folder, port, upstream):
    """The manual's configuration, with nothing changed but its ports, host name and file paths."""
    site = re.search(r"```nginx\n(.*?)```", MANUAL, re.S)[1]
    for printed, here in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8000": f"127.0.0.1:{upstream}",
        "/etc/letsencrypt/live/lab.example.org": str(folder),
        "/var/log/nginx": str(folder),
        "lab.example.org": "localhost",
    }.items():
        assert printed in site
        site = site.replace(printed, here)
    temporary = "".join(
        f"{kind}_temp_path {folder};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr; events {{}}\n"
        f"http {{ access_log off; {temporary}\n{site}}}"
    )
    certificate = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout "
        "privkey.pem -out fullchain.pem"
    )
    subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)

    def listening():
        assert process.poll() is None, "nginx did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(
        [NGINX, "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"]
    ) as process:
        try:
            wait_for(listening)
            yield
        finally:
            process.terminate()


def noisy_photos():
    """A zip that is larger than nginx's and Django's usual limits on a request."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in ("p1", "p2"):
            with archive.open(f"{name}.png", "w") as file:
                Image.frombytes("RGB", (900, 600), os.urandom(900 * 600 * 3)).save(file, "png")
    return buffer.getvalue()


def test_a_large_upload_with_a_bad_token_always_gets_its_answer(tmp_path):
    port, proxy = free_port(), tmp_path / "nginx"
    proxy.mkdir()
    public = {"TAGPOOL_PUBLIC_URL": f"https://localhost:{port}/tagpool"}
    headers = {"Authorization": "Bearer 00", "Content-Type": "multipart/form-data; boundary=x"}
    body = bytes(60_000_000)

    def answer():
        with closing(http.client.HTTPSConnection("localhost", port, context=trusting)) as client:
            client.request("POST", "/tagpool/api/v1/studies/shore/photos/", body, headers)
            response = client.getresponse()
            return response.status, response.read()[:30]

    with Server(tmp_path, env=public) as server, nginx(proxy, port, server.port):
        trusting = ssl.create_default_context(cafile=proxy / "fullchain.pem")
        server.start()
        # A server that hangs up on the rest of the body loses only some of its answers.
        answers = [answer() for _ in range(40)]
    assert answers == [(413, b'{"detail": "That is too large.')] * 40


def test_judging_and_exporting(tmp_path, open_page, assert_accessible):
    port, proxy = free_port(), tmp_path / "nginx"
    proxy.mkdir()
    url = re.search(r"^ *TAGPOOL_PUBLIC_URL=(\S+)", MANUAL, re.M)[1].replace(
        "lab.example.org", f"localhost:{port}"
    )
    with (
        Server(tmp_path, env={"TAGPOOL_PUBLIC_URL": url}) as server,
        nginx(proxy, port, server.port),
    ):
        server.data_dir.chmod(0o700)
        server.start()
        assert "no issues" in server.run("check", "--deploy", "--fail-level", "WARNING").stdout
        admin, assessor = (
            open_page(ignore_https_errors=True),
            open_page(phone=True, ignore_https_errors=True),
        )
        requests = []
        for page in (admin, assessor):
            page.on(
                "request",
                lambda request: requests.append((request.url, request.headers.get("referer", ""))),
            )

        setup = re.search(rf"{url}/setup/\S+", server.log)[0]
        admin.goto(setup)
        admin.get_by_label("Username").fill("owner1")
        for field in admin.locator("[type=password]").all():
            field.fill("a long enough phrase")
        admin.get_by_role("button", name="Create the account").click()
        admin.wait_for_url(f"{url}/")
        assert {(c["secure"], c["path"]) for c in admin.context.cookies()} == {(True, "/tagpool/")}

        server.run("create_study", "shore")
        run = json.dumps({"p1": ["sea", "new york"], "p2": ["sea", "new york"]}).encode()
        for kind, name, content in [
            ("photos", "photos.zip", noisy_photos()),
            ("runs", "alpha.json", run),
        ]:
            admin.goto(f"{url}/studies/shore/{kind}/")
            admin.set_input_files("[name=files]", {"name": name, "mimeType": "", "buffer": content})
            admin.locator("form:has([name=files]) button.primary").click()
            admin.get_by_role("button", name=f"Import these {kind}").click()
            expect(admin.locator(".notice.success")).to_be_visible()
        server.run("pool", "shore")

        link = server.run("invite", "shore", "assessor-1").stdout.strip()
        assessor.goto(link)
        assessor.get_by_role("button", name="Start judging").click()
        for finished in (1, 2):
            expect(assessor.locator("#frame img")).to_have_js_property("naturalWidth", 900)
            for tag, grade in {"sea": "Very good", "new york": "Not good"}.items():
                # Any sooner, a tap in a list that has scrolled is half of a double tap.
                assessor.wait_for_timeout(500)
                assessor.get_by_role("group", name=tag).get_by_role("button", name=grade).click()
            expect(assessor.locator("#finished")).to_have_text(str(finished))
            expect(assessor.locator("#saving")).to_contain_text("Saved")
            assessor.locator("#forward").click()

        call = server.run("open_crowd", "shore", "--quota", 1, "--places", 1).stdout.strip()
        assessor.goto(f"{call}?PROLIFIC_PID=worker-id")
        expect(assessor.get_by_text("No photo is left")).to_be_visible()

        admin.goto(f"{url}/studies/shore/")
        for tab in admin.locator(".tabs a").all_inner_texts():
            admin.locator(".tabs").get_by_role("link", name=tab).click()
            expect(admin.locator(".tabs [aria-current]")).to_have_text(tab)
            assert not re.findall(r' (?:href|src|action)="/(?!tagpool/)[^"]*', admin.content()), tab
        admin.locator(".tabs").get_by_role("link", name="Export").click()
        with admin.expect_download() as download:
            admin.get_by_role("link", name="Download qrels").click()
        assert sorted(download.value.path().read_text().splitlines()) == [
            "p1 0 new%20york 0",
            "p1 0 sea 1",
            "p2 0 new%20york 0",
            "p2 0 sea 1",
        ]
        for page in ("admin/", "api/v1/"):
            assert admin.goto(f"{url}/{page}").status == 200

        admin.goto(f"{url}/studies/shore/delete/")
        assert_accessible(admin)
        admin.get_by_role("button", name="Sign out").click()
        admin.goto(url)
        admin.get_by_label("Username").fill("owner1")
        admin.get_by_label("Password").fill("a long enough phrase")
        admin.get_by_role("button", name="Sign in").click()
        admin.wait_for_url(f"{url}/")
        admin.close()
        assessor.close()

    assert not [
        address for address, _ in requests if not address.startswith((url, "blob:", "data:"))
    ]
    access_log = (proxy / "tagpool.log").read_text()
    assert "POST /tagpool/invite/ 302" in access_log
    for token in (setup.split("/")[-2], link.split("/")[-2], call.split("/")[-2], "worker-id"):
        assert token not in access_log + "".join(referrer for _, referrer in requests)
