"""Whole addresses, for links that are printed or passed on."""

from django.conf import settings
from django.http import HttpRequest


def absolute_url(path: str, request: HttpRequest | None = None) -> str:
    """The address at which people reach `path`, a result of `reverse`."""
    if request is not None and not settings.PUBLIC_URL:
        return request.build_absolute_uri(path)
    return (settings.PUBLIC_URL or "http://127.0.0.1:8000").rstrip("/") + path
