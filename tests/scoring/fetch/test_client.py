import gzip
import shutil
import socket
import ssl
import subprocess
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from scoring.fetch import client
from scoring.fetch.addresses import is_public
from scoring.fetch.client import Client, FetchError
from scoring.fetch.images import fetch_images
from tests.loopback import loopback_server


def get(url, **options):
    return Client(**{"max_bytes": 1000, "seconds": 20, "allow_private": True} | options).get(
        url, lambda body, _: body
    )


def resolve(monkeypatch, *addresses):
    """Replaces the resolver by one that gives `addresses` for any name, and returns the names asked
    for.
    """
    asked = []

    def getaddrinfo(host, port, *arguments, **options):
        asked.append(host)
        return [
            (socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, port)) for address in addresses
        ]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return asked


def pass_once_as_public(monkeypatch):
    first = iter([True])
    monkeypatch.setattr(
        client, "is_public", lambda address: next(first, False) or is_public(address)
    )


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "127.9.9.9",
        "0.0.0.0",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.1.1",
        "100.64.0.1",
        "192.0.0.100",
        "198.18.0.1",
        "224.0.0.1",
        "255.255.255.255",
        "::",
        "::1",
        "fe80::1%1",
        "fc00::1",
        "fec0::1",
        "ff0e::1",
        "::ffff:127.0.0.1",
        "::10.0.0.1",
        "64:ff9b::10.0.0.1",
        "2002:7f00:1::",
        "2001::1",
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize(
    "address", ["13.1.2.3", "172.32.0.1", "2600::1", "::ffff:13.1.2.3", "64:ff9b::13.1.2.3"]
)
def test_addresses_that_are_public(address):
    assert is_public(address)


def test_loopback_is_refused_unless_allowed(server):
    server.answers["/a"] = [b"ok"]
    with pytest.raises(FetchError, match=r"private or loopback.*--allow-private"):
        get(f"{server.url}/a", allow_private=False)
    assert server.requests == []
    assert get(f"{server.url}/a") == b"ok"


def test_a_name_with_one_private_address_is_refused(server, monkeypatch):
    resolve(monkeypatch, "127.0.0.1", "127.0.0.1")
    pass_once_as_public(monkeypatch)
    with pytest.raises(FetchError, match="private or loopback"):
        get(f"http://images.test:{server.server_port}/a", allow_private=False)
    assert server.requests == []


def test_a_redirect_is_checked_too(server, monkeypatch):
    pass_once_as_public(monkeypatch)
    with loopback_server() as inner:
        server.answers["/a"] = [(302, {"Location": f"{inner.url}/b"})]
        with pytest.raises(FetchError, match="private or loopback"):
            get(f"{server.url}/a", allow_private=False)
    assert (len(server.requests), len(inner.requests)) == (1, 0)


def test_a_name_is_looked_up_once_so_it_cannot_be_rebound(server, monkeypatch):
    asked = resolve(monkeypatch, "127.0.0.1")
    pass_once_as_public(monkeypatch)
    server.answers["/a"] = [b"ok"]
    assert get(f"http://images.test:{server.server_port}/a", allow_private=False) == b"ok"
    assert asked == ["images.test"]
    assert server.requests[0].headers["Host"] == f"images.test:{server.server_port}"


def test_only_http_and_https_are_fetched_also_after_a_redirect(server, tmp_path):
    (tmp_path / "a").write_text("own")
    for url in ((tmp_path / "a").as_uri(), server.url.replace("http", "ftp")):
        server.answers["/a"] = [(301, {"Location": url})]
        for start in (url, f"{server.url}/a"):
            with pytest.raises(FetchError, match="only http and https"):
                get(start)


def test_https_checks_the_certificate_against_the_name(tmp_path, monkeypatch):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl to make a certificate")
    options = (
        "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=x -addext "
        "subjectAltName=DNS:a.test"
    )
    subprocess.run(["openssl", *options.split()], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
    with loopback_server(tls) as server:
        resolve(monkeypatch, "127.0.0.1")
        server.answers = {"/a": [b"ok"], "/slow": [drip(b"HTTP/1.0 200 OK\r\n\r\n")]}
        assert get(f"https://a.test:{server.server_port}/a") == b"ok"
        with pytest.raises(FetchError, match="certificate is not valid"):
            get(f"https://b.test:{server.server_port}/a")
        with pytest.raises(FetchError, match="took more than"):
            get(f"https://a.test:{server.server_port}/slow", seconds=0.3)


def test_redirects_are_followed_so_far(server):
    server.answers = {
        "/%C3%A9": [(302, {"Location": "b c"})],
        "/b%20c": [b"ok"],
        "/loop": [(307, {"Location": "loop"})],
    }
    assert get(f"{server.url}/é") == b"ok"
    with pytest.raises(FetchError, match="redirects more than 5 times"):
        get(f"{server.url}/loop")


def test_backs_off_on_429_and_5xx_as_long_as_asked(server, waits):
    later = formatdate(time.time() + 100, usegmt=True)
    server.answers["/a"] = [
        500,
        503,
        (429, {"Retry-After": "30"}),
        (429, {"Retry-After": later}),
        b"ok",
    ]
    assert get(f"{server.url}/a") == b"ok"
    assert waits[:3] == [1, 2, 30]
    assert 80 < waits[3] <= 100


def test_a_rate_limit_with_no_stated_wait_gets_minutes(server, waits, caplog):
    server.answers["/a"] = [429]
    shared = Client(max_bytes=9, seconds=20, allow_private=True)
    for message in ("HTTP 429, in 5 attempts", "not tried"):
        with pytest.raises(FetchError, match=message):
            shared.get(f"{server.url}/a", print)
    assert (waits, len(server.requests)) == ([30, 60, 120, 240], 5)
    assert "Waiting 240 s" in caplog.text


def test_images_are_fetched_at_the_given_pace_by_all_threads_together(server):
    server.answers["/a"] = [b"ok"]
    urls = [f"{server.url}/a?{number}" for number in range(9)]
    start = time.monotonic()
    results = dict(fetch_images(urls, Path.read_bytes, per_second=20, allow_private=True))
    assert results == dict.fromkeys(urls, b"ok")
    assert time.monotonic() - start >= 8 / 20


def test_waiting_is_real(server):
    server.answers["/a"] = [503, b"ok"]
    start = time.monotonic()
    assert get(f"{server.url}/a") == b"ok"
    assert time.monotonic() - start > 0.9


@pytest.mark.parametrize(
    ("answer", "message", "requests"),
    [
        (404, r"HTTP 404 \(Not Found\)", 1),
        (503, "HTTP 503, in 5 attempts", 5),
        ((429, {"Retry-After": "3600"}), "wait of 60 minutes", 1),
        ((200, {"Content-Length": "1001"}), "larger than", 1),
        ((200, {"Content-Length": "9"}), "connection failed", 5),
        (
            lambda request: request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + bytes(100_000)),
            "larger than",
            1,
        ),
        ((503, {"Retry-After": "soon"}), "HTTP 503, in 5 attempts", 5),
        ((302, {}), r"HTTP 302 \(Found\)", 1),
        (lambda request: request.wfile.write(b"nonsense"), "connection failed", 5),
    ],
)
def test_failures(server, waits, answer, message, requests):
    server.answers["/a"] = [answer]
    with pytest.raises(FetchError, match=message):
        get(f"{server.url}/a")
    assert len(server.requests) == requests


@pytest.mark.parametrize(
    ("answer", "seconds", "most"), [(503, 20, 25), (lambda request: time.sleep(1), 0.1, 5)]
)
def test_a_host_that_keeps_failing_is_left_alone(server, waits, answer, seconds, most):
    server.answers["/a"] = [answer]
    shared = Client(max_bytes=9, seconds=seconds, allow_private=True)
    for _ in range(8):
        with pytest.raises(FetchError) as error:
            shared.get(f"{server.url}/a", print)
    assert "not tried" in str(error.value)
    assert len(server.requests) <= most


def test_a_faulty_header_puts_no_key_in_the_log(server, caplog):
    answer = b"HTTP/1.0 200 OK\r\nno colon\r\n\r\nok"
    server.answers["/a"] = [lambda request: request.wfile.write(answer)]
    assert get(f"{server.url}/a?key=secret") == b"ok"
    assert "secret" not in caplog.text


def test_a_body_is_not_unpacked_past_the_limit(server):
    packed = gzip.compress(bytes(100_000))
    server.answers["/a"] = [lambda r: r.answer(200, packed, {"Content-Encoding": "gzip"})]
    assert get(f"{server.url}/a") == packed


def drip(start):
    def answer(request):
        request.wfile.write(start)
        while True:
            request.wfile.write(b"x")
            time.sleep(0.05)

    return answer


@pytest.mark.parametrize(
    "start", [b"HTTP/1.0 200 OK\r\nX: ", b"HTTP/1.0 200 OK\r\n\r\n"], ids=["headers", "body"]
)
def test_an_endless_drip_is_cut_off(server, start):
    server.answers["/a"] = [drip(start)]
    with pytest.raises(FetchError, match=r"took more than 0\.3 seconds"):
        get(f"{server.url}/a", seconds=0.3)
