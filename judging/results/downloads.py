"""A file that a page, a route or the admin sends."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from judging.models import Member
from judging.web.pages import refusal_shown, study_page

CONTENT_TYPES = {
    "txt": "text/plain; charset=utf-8",
    "tex": "application/x-tex; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "json": "application/json",
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "zip": "application/zip",
}


class Download(NamedTuple):
    #: Holds no user's text but the study's slug.
    name: str
    content: bytes
    warnings: Sequence[str] = ()

    @property
    def content_type(self) -> str:
        return CONTENT_TYPES[self.name.rpartition(".")[2]]


def attachment(download: Download) -> HttpResponse:
    disposition = content_disposition_header(True, download.name) or ""
    headers = {"Content-Disposition": disposition, "Cache-Control": "private, no-store"}
    return HttpResponse(download.content, download.content_type, headers=headers)


def send(
    request: HttpRequest, member: Member, form: BaseForm, make: Callable[[], Download]
) -> HttpResponse:
    """A refusal has status 400, so that no script saves the page as its file."""
    if form.is_valid():
        with refusal_shown(form):
            return attachment(make())
    response = study_page(request, member, "results/refused", form=form)
    response.status_code = 400
    return response
