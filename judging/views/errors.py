"""Error pages."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string


def error_page(status: int, title: str, text: str) -> HttpResponse:
    # Rendered without the request: reading the session could fail for the same reason as the page did.
    return HttpResponse(render_to_string("judging/error.html", {"title": title, "text": text}), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(400, "That request could not be read", "Nothing was changed.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(403, "Not allowed", str(exception) or "Your role does not allow this.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(404, "Not found", "There is no such page, or it belongs to a study that you are not in.")


def server_error(request: HttpRequest) -> HttpResponse:
    return error_page(500, "Something went wrong", "The server’s log has the details.")
