"""Every refusal is `{"detail": "…"}`, with a sentence that is fit to show."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.settings import api_settings
from rest_framework.views import exception_handler

from scoring.errors import InputError

MAX_DETAIL = 2000


def refusal(error: Exception, context: dict[str, Any]) -> Response | None:
    """None leaves the error to the middleware, which answers 503 for the database and the disk."""
    response = exception_handler(_as_api_error(error), context)
    if response is not None and isinstance(error, exceptions.ValidationError):
        response.data = {"detail": " ".join(_sentences(error.detail))[:MAX_DETAIL]}
    return response


def _as_api_error(error: Exception) -> Exception:
    match error:
        case InputError():
            return exceptions.ParseError(str(error))
        case RequestDataTooBig():
            return exceptions.ParseError(
                f"The request is over {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes of text."
            )
        case TooManyFieldsSent():
            return exceptions.ParseError(
                f"The request has over {settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields."
            )
        case TooManyFilesSent():
            return exceptions.ParseError(
                f"That is over {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files. Send a zip."
            )
        case exceptions.NotAuthenticated():
            error.detail = "Sign in, or send an API token as `Authorization: Bearer TOKEN`."  # type: ignore[assignment]
    return error


def _sentences(detail: Any, place: str = "") -> Iterator[str]:
    """`grades[2].tag: This field is required.` for each fault in a serializer's nested errors."""
    if isinstance(detail, str):
        yield f"{place}: {detail}" if place else detail
        return
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        if key == api_settings.NON_FIELD_ERRORS_KEY or (
            isinstance(detail, list) and isinstance(inner, str)
        ):
            yield from _sentences(inner, place)
        else:
            yield from _sentences(
                inner, f"{place}[{key}]" if isinstance(key, int) else f"{place}.{key}".lstrip(".")
            )
