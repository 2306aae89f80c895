"""The export page and its downloads."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_safe

from judging.models import Role
from judging.people.access import member_for
from judging.queue.snapshot import study_data
from judging.results.downloads import send
from judging.results.exports import export_download
from judging.results.forms import ExportForm
from judging.web.pages import refusal_shown, study_page
from scoring.errors import InputError
from scoring.export.files import Export, Exporter


def _offer(make: Callable[[], Export]) -> dict[str, Any]:
    """What an export would hold, or why there is none. Its files are not made."""
    try:
        return {"export": make()}
    except InputError as error:
        return {"refusal": str(error)}


@require_safe
def exports(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.RESEARCHER)
    form, has_photos = ExportForm(member.study, request.GET), member.study.photos.exists()
    context: dict[str, Any] = {}
    if form.is_valid() and has_photos:
        with refusal_shown(form):
            data, unjudged = study_data(member.study), form.cleaned_data["unjudged"]
            exporter = Exporter(data, **form.scope, unjudged=unjudged)
            offers = {
                "qrels": _offer(exporter.qrels),
                "runs": _offer(exporter.runs),
                "pool": _offer(exporter.pool),
            }
            offers |= {"judgments": {}, "publication": {}}
            for kind, offer in offers.items():
                offer["url"] = reverse("export_file", args=[slug, kind]) + form.query()
            warnings = (
                warning
                for offer in offers.values()
                if "export" in offer
                for warning in offer["export"].warnings
            )
            context = {
                **offers,
                "warnings": list(dict.fromkeys(warnings)),
                "publishable": "export" in offers["qrels"]
                and bool(exporter.selection.averaged(unjudged or "skip")),
            }
    return study_page(
        request, member, "results/exports", form=form, has_photos=has_photos, **context
    )


@require_safe
def export_file(request: HttpRequest, slug: str, kind: str) -> HttpResponse:
    member = member_for(
        request.user, slug, Role.ADMIN if kind == "publication" else Role.RESEARCHER
    )
    form, graded = (
        ExportForm(member.study, request.GET),
        request.GET.get("graded", "") not in ("", "0", "false"),
    )
    return send(
        request,
        member,
        form,
        lambda: export_download(
            member.study, kind, graded=graded, unjudged=form.cleaned_data["unjudged"], **form.scope
        ),
    )
