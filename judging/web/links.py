"""Whole addresses, for links that are printed or passed on."""

from contextlib import suppress

from django.conf import settings
from django.http import HttpRequest

DEFAULT_ORIGIN = "http://127.0.0.1:8000"
LOOPBACK = ("127.0.0.1", "localhost", "[::1]")

_serving_at = ""


def absolute_url(path: str, request: HttpRequest | None = None) -> str:
    """The address at which people reach `path`, a result of `reverse`."""
    if settings.PUBLIC_URL:
        return f"{settings.PUBLIC.origin}{path}"
    # An admin who sits at a server that is open to the network needs links that work on other
    # devices.
    if request is None or (_open_to_network() and request.get_host().startswith(LOOPBACK)):
        return (_serving_at or _last_served()) + path
    return request.build_absolute_uri(path)


def is_local(url: str) -> bool:
    """Whether it opens only on the machine where Tagpool runs."""
    return url.partition("://")[2].startswith(LOOPBACK)


def serve_at(origin: str) -> None:
    """Note where this process serves."""
    global _serving_at
    _serving_at = origin


def remember_origin(origin: str) -> None:
    """`serve_at`, and the same for commands that print links later."""
    serve_at(origin)
    with suppress(OSError):
        (settings.DATA_DIR / "address").write_text(origin, "utf-8")


def _open_to_network() -> bool:
    return bool(_serving_at) and not _serving_at.removeprefix("http://").startswith(LOOPBACK)


def _last_served() -> str:
    try:
        return (settings.DATA_DIR / "address").read_text("utf-8").strip() or DEFAULT_ORIGIN
    except OSError:
        return DEFAULT_ORIGIN
