"""HTTP GET with limits on size and time, back-off, and a check of every address.

urllib3 is given a ready socket, since a second look-up of the name could give another address than
the one that was checked (DNS rebinding). Its `Retry` is driven from here and not by a pool, which
would read the body of an error without limit, and let each thread back off alone.
"""

import http.client
import logging
import socket
import ssl
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TypeVar
from urllib.parse import quote, urljoin, urlsplit

from urllib3 import BaseHTTPResponse, Retry
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError, InvalidHeader, MaxRetryError

from scoring.errors import quoted
from scoring.fetch.addresses import is_public

ATTEMPTS = 5
MAX_REDIRECTS = 5
#: Seconds. A server that asks for a longer wait is left for another time.
MAX_WAIT = 300
#: A server that answers 429 counts requests by the minute or the hour. Unless it names a wait,
#: the usual ones of 1, 2, 4 and 8 seconds are this many times as long.
RATE_LIMIT_FACTOR = 30
#: After this many addresses in a row have timed out or used up their attempts, their host is not
#: asked again.
HOST_FAILURES = 5

_RETRIES = Retry(
    total=ATTEMPTS - 1,
    status_forcelist=[429, *range(500, 600)],
    backoff_factor=1,
)
_HEADERS = {"User-Agent": "Tagpool", "Accept": "*/*", "Connection": "close"}

# Its warning about a faulty header quotes the address, which may carry a key.
logging.getLogger("urllib3.connection").setLevel(logging.ERROR)

logger = logging.getLogger(__name__)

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


class _RateLimited(Unavailable):
    pass


class _TooSlow(FetchError):
    pass


class Client:
    """Threads may share a client, and then back off from a host together."""

    def __init__(
        self, *, max_bytes: int, seconds: float, allow_private: bool = False, interval: float = 0
    ) -> None:
        """`seconds` bounds a whole request; `interval` is the least between two to one host."""
        self._max_bytes, self._seconds, self._interval = max_bytes, seconds, interval
        self._allow_private = allow_private
        self._tls = ssl.create_default_context()
        self._not_before: dict[str, float] = {}
        self._turns = threading.RLock()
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
        retries = _RETRIES
        while True:
            self._take_turn(host)
            try:
                result = read(*self._follow(url))
            except _TooSlow:
                self._failures[host] += 1
                raise
            except Unavailable as error:
                retries = self._back_off(host, retries, error)
            else:
                self._failures[host] = 0
                return result

    def _back_off(self, host: str, retries: Retry, error: Unavailable) -> Retry:
        """Hold the host, and give the retries that are left."""
        if error.wait > MAX_WAIT:
            self._failures[host] = HOST_FAILURES
            raise FetchError(f"{error}, and asks for a wait of {error.wait / 60:,.0f} minutes.")
        is_limited = isinstance(error, _RateLimited)
        self._hold(host, error.wait)
        try:
            retries = retries.increment()
        except MaxRetryError:
            self._failures[host] += HOST_FAILURES if is_limited else 1
            raise FetchError(f"{error}, in {ATTEMPTS} attempts. Try again later.") from None
        # urllib3 would make the first retry at once.
        pause = retries.get_backoff_time() or retries.backoff_factor
        if is_limited and not error.wait:
            pause *= RATE_LIMIT_FACTOR
        self._hold(host, pause)
        if is_limited:
            seconds = max(pause, error.wait)
            logger.warning("%s has had too many requests. Waiting %.0f s.", host, seconds)
        return retries

    def _take_turn(self, host: str) -> None:
        """Wait until the host may be asked. Threads go one by one."""
        while True:
            if self._failures[host] >= HOST_FAILURES:
                raise FetchError("not tried, since its server keeps failing. Try again later.")
            with self._turns:
                seconds = self._not_before.get(host, 0) - time.monotonic()
                if seconds <= 0 and not self._closed.is_set():
                    self._hold(host, self._interval)
                    return
            self._wait(seconds)

    def _hold(self, host: str, seconds: float) -> None:
        with self._turns:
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
                if _RETRIES.is_retry("GET", response.status):
                    kind = _RateLimited if response.status == 429 else Unavailable
                    raise kind(answer, _retry_after(response))
                if not (location := response.get_redirect_location()):
                    meaning = http.client.responses.get(response.status, "unknown")
                    raise FetchError(f"{answer} ({meaning}).")
                # Headers are decoded as Latin-1; this puts the server's own bytes back.
                url = urljoin(url, _escaped(location.encode("latin-1")))
        raise FetchError(f"the address redirects more than {MAX_REDIRECTS} times.")

    @contextmanager
    def _request(self, url: str) -> Iterator[BaseHTTPResponse]:
        deadline = time.monotonic() + self._seconds
        too_slow = _TooSlow(f"the download took more than {self._seconds:g} seconds.")
        try:
            parts = urlsplit(url)
            secure = parts.scheme == "https"
            host, port = _host(url), parts.port or (443 if secure else 80)
            target = _escaped((parts.path or "/") + (f"?{parts.query}" if parts.query else ""))
            kind = HTTPSConnection if secure else HTTPConnection
            with (
                self._connect(host, port) as plain,
                _cut_off(plain, deadline),
                closing(kind(host, port, timeout=self._seconds)) as connection,
            ):
                connection.sock = plain
                if secure:
                    connection.sock = self._tls.wrap_socket(plain, server_hostname=host)
                connection.request("GET", target, headers=_HEADERS, preload_content=False)
                with closing(connection.getresponse()) as response:
                    yield response
        except ssl.SSLCertVerificationError as error:
            raise FetchError(
                f"the server's certificate is not valid: {error.verify_message}"
            ) from None
        except (ValueError, http.client.InvalidURL):
            raise FetchError("the address is not valid.") from None
        except (OSError, http.client.HTTPException, HTTPError) as error:
            if time.monotonic() >= deadline:
                raise too_slow from None
            cause = getattr(error, "strerror", None) or "broken off"
            raise Unavailable(f"the connection failed ({cause})") from None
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

    def _body(self, response: BaseHTTPResponse) -> bytes:
        too_large = FetchError(f"the file is larger than {self._max_bytes / 1e6:g} MB.")
        if (response.length_remaining or 0) > self._max_bytes:
            raise too_large
        body = bytearray()
        while block := response.read(1 << 16, decode_content=False):
            body += block
            if len(body) > self._max_bytes:
                raise too_large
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


def _retry_after(response: BaseHTTPResponse) -> float:
    try:
        return _RETRIES.get_retry_after(response) or 0
    except (InvalidHeader, ValueError, OverflowError):
        return 0
