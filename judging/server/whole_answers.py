"""No page or route shows half of a large change. See `judging.db.changes`."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponseBase

from judging.db.bulk import select
from judging.db.changes import wait_for_change
from judging.web.prefixes import is_for_assessors, is_for_jobs


class WholeAnswersMiddleware:
    """Answers a GET about a study anew, if a change was under way while it was answered.

    The first answer has then checked the visitor, so that nobody else is kept waiting. Assessors
    see one photo at a time, and a job's page shows the change's progress, so neither waits.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return self.get_response(request)

    def process_view(
        self, request: HttpRequest, view: Callable[..., HttpResponseBase], args: Any, kwargs: Any
    ) -> HttpResponseBase | None:
        path = request.path_info
        if request.method != "GET" or "slug" not in kwargs:
            return None
        if is_for_assessors(path) or is_for_jobs(path):
            return None
        while before := _state(kwargs["slug"]):
            study_id, _, steps_left = before
            response = view(request, *args, **kwargs)
            if response.status_code in (401, 403, 404):
                return response
            if not steps_left and _state(kwargs["slug"]) == before:
                return response
            wait_for_change(study_id)
        return None


def _state(slug: str) -> tuple[Any, ...]:
    rows = select("SELECT id, change, steps_left FROM judging_study WHERE slug = %s", [slug])
    return rows[0] if rows else ()
