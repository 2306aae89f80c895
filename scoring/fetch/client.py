"""HTTP GET with limits on size and time, back-off, and a check of every address that it connects
to.

It is built on `http.client` because that takes a ready socket. A client that looked the name up
again after the check could be given another address the second time (DNS rebinding).
"""

import http.client
import socket
import ssl
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import TypeVar
from urllib.parse import quote, urljoin, urlsplit

from scoring.errors import quoted
from scoring.fetch.addresses import is_public

ATTEMPTS = 5
MAX_REDIRECTS = 5
#: Seconds. A server that asks for a longer wait is left for another time.
MAX_WAIT = 300
#: After this many addresses in a row have timed out or used up their attempts, their host is not
#: asked again.
HOST_FAILURES = 5

_HEADERS = {"User-Agent": "Tagpool", "Accept": "*/*", "Connection": "close"}

Result = TypeVar("Result")


class FetchError(Exception):
    """Why an address gave nothing.

    The message never holds a path or a query, which may carry a key.
    """


class Unavailable(FetchError):
    """A failure that may pass, after `wait` seconds if the server has said so."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class _TooSlow(FetchError):
    pass


class Client:
    """Threads may share a client, and then back off from a host together."""

    def __init__(
        self, *, max_bytes: int, seconds: float, allow_private: bool = False, interval: float = 0
    ) -> None:
        """`seconds` bounds one request from start to end; `interval` is the least time between two
        to one host.
        """
        self._max_bytes, self._seconds, self._interval = max_bytes, seconds, interval
        self._allow_private = allow_private
        self._tls = ssl.create_default_context()
        self._not_before: dict[str, float] = {}
        self._failures: Counter[str] = Counter()
        self._closed = threading.Event()

    def close(self) -> None:
        """Ends the waiting in every thread."""
        self._closed.set()

    def get(self, url: str, read: Callable[[bytes, str], Result]) -> Result:
        """What `read` makes of the body and its final address.

        If it raises `Unavailable`, that is retried too.
        """
        host = _host(url)
        if self._failures[host] >= HOST_FAILURES:
            raise FetchError("not tried, since its server keeps failing. Try again later.")
        for attempt in range(ATTEMPTS):
            self._wait(self._not_before.get(host, 0) - time.monotonic())
            self._hold(host, self._interval)
            try:
                result = read(*self._follow(url))
            except _TooSlow:
                self._failures[host] += 1
                raise
            except Unavailable as error:
                problem = str(error)
                if error.wait > MAX_WAIT:
                    self._failures[host] = HOST_FAILURES
                    raise FetchError(
                        f"{problem}, and asks for a wait of {error.wait / 60:,.0f} minutes."
                    ) from None
                self._hold(host, max(error.wait, 2**attempt if attempt + 1 < ATTEMPTS else 0))
            else:
                self._failures[host] = 0
                return result
        self._failures[host] += 1
        raise FetchError(f"{problem}, in {ATTEMPTS} attempts. Try again later.")

    def _hold(self, host: str, seconds: float) -> None:
        self._not_before[host] = max(self._not_before.get(host, 0), time.monotonic() + seconds)

    def _wait(self, seconds: float) -> None:
        if self._closed.wait(max(seconds, 0)):
            raise FetchError("stopped.")

    def _follow(self, url: str) -> tuple[bytes, str]:
        for _ in range(MAX_REDIRECTS + 1):
            with self._request(url) as response:
                if response.status == 200:
                    return self._body(response), url
                answer = f"the server answers HTTP {response.status}"
                if response.status == 429 or response.status >= 500:
                    raise Unavailable(answer, _retry_after(response.getheader("Retry-After", "")))
                location = response.getheader("Location")
                if response.status not in (301, 302, 303, 307, 308) or not location:
                    raise FetchError(
                        f"{answer} ({http.client.responses.get(response.status, 'unknown')})."
                    )
                # http.client decodes headers as Latin-1; this puts the server's own bytes back.
                url = urljoin(url, _escaped(location.encode("latin-1")))
        raise FetchError(f"the address redirects more than {MAX_REDIRECTS} times.")

    @contextmanager
    def _request(self, url: str) -> Iterator[http.client.HTTPResponse]:
        deadline = time.monotonic() + self._seconds
        too_slow = _TooSlow(f"the download took more than {self._seconds:g} seconds.")
        try:
            parts = urlsplit(url)
            secure = parts.scheme == "https"
            host, port = _host(url), parts.port or (443 if secure else 80)
            with self._connect(host, port) as plain, _cut_off(plain, deadline):
                connection = http.client.HTTPConnection(host, port)
                connection.default_port = 443 if secure else 80
                connection.sock = (
                    self._tls.wrap_socket(plain, server_hostname=host) if secure else plain
                )
                target = _escaped((parts.path or "/") + (f"?{parts.query}" if parts.query else ""))
                with closing(connection):
                    connection.request("GET", target, headers=_HEADERS)
                    with connection.getresponse() as response:
                        yield response
        except ssl.SSLCertVerificationError as error:
            raise FetchError(
                f"the server's certificate is not valid: {error.verify_message}"
            ) from None
        except (ValueError, http.client.InvalidURL):
            raise FetchError("the address is not valid.") from None
        except (OSError, http.client.HTTPException) as error:
            if time.monotonic() >= deadline:
                raise too_slow from None
            raise Unavailable(
                f"the connection failed ({getattr(error, 'strerror', None) or 'broken off'})"
            ) from None
        # A body without a stated length just ends when it is cut off.
        if time.monotonic() >= deadline:
            raise too_slow

    def _connect(self, host: str, port: int) -> socket.socket:
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except socket.gaierror:
            raise FetchError(f"the host {quoted(host)} was not found.") from None
        if not self._allow_private and not all(is_public(str(address[0])) for *_, address in found):
            raise FetchError(
                f"{quoted(host)} is a private or loopback address. "
                "If you trust it, use --allow-private."
            )
        failure = OSError()
        candidates = sorted(found, key=lambda entry: entry[0] != socket.AF_INET)[:3]
        for family, kind, protocol, _, address in candidates:
            connection = socket.socket(family, kind, protocol)
            try:
                connection.settimeout(self._seconds / len(candidates))
                connection.connect(address)
            except OSError as error:
                connection.close()
                failure = error
            else:
                connection.settimeout(self._seconds)
                return connection
        raise failure

    def _body(self, response: http.client.HTTPResponse) -> bytes:
        too_large = FetchError(f"the file is larger than {self._max_bytes / 1e6:g} MB.")
        if (response.length or 0) > self._max_bytes:
            raise too_large
        body = bytearray()
        while block := response.read(1 << 16):
            body += block
            if len(body) > self._max_bytes:
                raise too_large
        if response.length:
            raise http.client.IncompleteRead(b"")
        return bytes(body)


@contextmanager
def _cut_off(connection: socket.socket, deadline: float) -> Iterator[None]:
    """A socket's own time-out starts again with every byte, so a slow drip would never reach it."""

    def shut() -> None:
        with suppress(OSError):
            handle.shutdown(socket.SHUT_RDWR)

    # TLS takes over the original handle.
    with connection.dup() as handle:
        timer = threading.Timer(deadline - time.monotonic(), shut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        raise FetchError("the address is not valid.") from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise FetchError("only http and https addresses are fetched.")
    return parts.hostname


def _escaped(text: str | bytes) -> str:
    return quote(text, safe="%/?#:@!$&'()*+,;=[]")


def _retry_after(header: str) -> float:
    with suppress(ValueError, OverflowError):
        return (
            float(header)
            if header.strip().isdecimal()
            else parsedate_to_datetime(header).timestamp() - time.time()
        )
    return 0
