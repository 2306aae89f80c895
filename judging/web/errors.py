"""Error pages, and the same errors as JSON for the API."""

import logging
import sys
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import is_valid_path

from judging.db.outages import outage
from scoring.errors import quoted

logger = logging.getLogger(__name__)


def error_page(status: int, title: str, text: str) -> HttpResponse:
    # Rendered without the request: reading the session could fail for the same reason as the page
    # did.
    return HttpResponse(
        render_to_string("judging/web/error.html", {"title": title, "text": text}), status=status
    )


def error_response(path: str, status: int, title: str, text: str) -> HttpResponse:
    if path.startswith("/api/"):
        return JsonResponse({"detail": f"{title}. {' '.join(text.split())}"}, status=status)
    return error_page(status, title, text)


def unavailable(path: str, cause: str) -> HttpResponse:
    text = (
        "What you just sent may not have been stored. Everything saved before is safe. "
        "Try again in a moment."
    )
    response = error_response(path, 503, cause, text)
    response["Retry-After"] = "5"
    return response


def unreadable(path: str, reason: str) -> HttpResponse:
    text = f"{reason} Nothing was changed.".lstrip()
    return error_response(path, 400, "That request could not be read", text)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    # Django takes a session that it could not save for one that has ended.
    if found := outage(exception):
        return unavailable(request.path_info, found.cause)
    limit = ""
    if isinstance(exception, TooManyFilesSent):
        limit = (
            f"An upload can hold {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files. "
            "Put more than that in a zip."
        )
    elif isinstance(exception, RequestDataTooBig | TooManyFieldsSent):
        limit = "It holds too much text. Send large input as a file."
    return unreadable(request.path_info, limit)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(
        request.path_info, 403, "Not allowed", str(exception) or "Your role does not allow this."
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    text = "There is no such page, or it belongs to a study that you are not in."
    if request.resolver_match is None and (prefix := _unexpected_prefix(request)):
        text += (
            f"\n\nIf you run this server and the proxy serves it under {quoted(prefix)}, "
            "end TAGPOOL_PUBLIC_URL with that path and restart."
        )
    return error_response(request.path_info, 404, "Not found", text)


def _unexpected_prefix(request: HttpRequest) -> str:
    """The start of a proxied request's path, if the rest of it is a page."""
    if "HTTP_X_FORWARDED_FOR" not in request.META:
        return ""
    parts = request.path_info.split("/")
    for cut in range(2, min(len(parts), 5)):
        if is_valid_path("/" + "/".join(parts[cut:])):
            return "/".join(parts[:cut])
    return ""


def server_error(request: HttpRequest) -> HttpResponse:
    if found := outage(sys.exception()):
        return unavailable(request.path_info, found.cause)
    return error_response(
        request.path_info, 500, "Something went wrong", "The server’s log has the details."
    )


def unknown_host(request: HttpRequest) -> HttpResponse:
    return _wrong_address(request, 400, request.META.get("HTTP_HOST", ""))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    origin = request.headers.get("Origin", "")
    if origin == "null":
        text = (
            "The browser did not say which site the form came from.\n\nIf you run this server: a "
            "proxy that adds “Referrer-Policy: no-referrer” causes this. Remove that header, since "
            "Tagpool sets its own."
        )
    elif reason.startswith("Origin checking failed"):
        return _wrong_address(request, 403, origin)
    elif settings.CSRF_COOKIE_NAME not in request.COOKIES:
        text = (
            "Tagpool needs cookies to keep you signed in. "
            "Allow them for this site, go back, and reload the page."
        )
        page = urlsplit(settings.PUBLIC_URL)
        if page.scheme == "https" or page.path:
            text += (
                "\n\n"
                f"They work only under {settings.PUBLIC_URL}/, the address in TAGPOOL_PUBLIC_URL."
            )
    else:
        text = (
            "The page was out of date, perhaps because you signed in again in another tab. "
            "Go back and reload it."
        )
    return error_response(request.path_info, 403, "Nothing was changed", text)


def _wrong_address(request: HttpRequest, status: int, used: str) -> HttpResponse:
    expected = "has no public address"
    if settings.PUBLIC_URL:
        expected = f"is set up for {settings.PUBLIC_URL}/"
    text = (
        f"This request came through {quoted(used, 100)}, but Tagpool {expected}. Nothing was "
        "changed.\n\nIf you run this server, set TAGPOOL_PUBLIC_URL to the address that people "
        "open, with its https:// and any sub-path, and restart."
    )
    logger.warning("%s", " ".join(text.split()))
    return error_response(request.path_info, status, "Tagpool does not know this address", text)
