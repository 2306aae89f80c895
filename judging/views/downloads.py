"""Sending a file, or the reason why there is none."""

from collections.abc import Callable

from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from judging.models import Member
from judging.services.reports import Download
from judging.web.pages import refusal_shown, study_page


def attachment(download: Download) -> HttpResponse:
    disposition = content_disposition_header(True, download.name) or ""
    headers = {"Content-Disposition": disposition, "Cache-Control": "private, no-store"}
    return HttpResponse(download.content, download.content_type, headers=headers)


def send(request: HttpRequest, member: Member, form: BaseForm, make: Callable[[], Download]) -> HttpResponse:
    """A refusal has status 400, so that no script saves the page as its file."""
    if form.is_valid():
        with refusal_shown(form):
            return attachment(make())
    response = study_page(request, member, "reports/refused", form=form)
    response.status_code = 400
    return response
