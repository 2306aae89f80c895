"""The export page and its downloads."""

from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.views.decorators.http import require_safe

from judging.models import Member, Role
from judging.people.access import member_for
from judging.results.downloads import Download, send
from judging.results.exports import EXPORTS, export_download, export_offers
from judging.results.forms import ExportForm
from judging.web.pages import refusal_shown, study_page
from scoring.errors import InputError


def _offers(member: Member, form: ExportForm) -> dict[str, Any]:
    found = export_offers(member.study, form.options())
    offers: dict[str, dict[str, Any]] = {
        kind: {"url": reverse("export_file", args=[member.study.slug, kind]) + form.query()}
        for kind, role in EXPORTS.items()
        if member.may(role)
    }
    warnings = []
    for kind in ("qrels", "runs", "pool"):
        if isinstance(export := found[kind], InputError):
            offers[kind]["refusal"] = str(export)
        else:
            offers[kind]["export"] = export
            warnings += export.warnings
    publishable = not isinstance(found["publication"], InputError)
    return {**offers, "warnings": list(dict.fromkeys(warnings)), "publishable": publishable}


@require_safe
def exports(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.RESEARCHER)
    form, has_photos = ExportForm(member.study, request.GET), member.study.photos.exists()
    context = {}
    if form.is_valid() and has_photos:
        with refusal_shown(form):
            context = _offers(member, form)
    return study_page(
        request, member, "results/exports", form=form, has_photos=has_photos, **context
    )


@require_safe
def export_file(request: HttpRequest, slug: str, kind: str) -> HttpResponseBase:
    member = member_for(request.user, slug, EXPORTS.get(kind, Role.RESEARCHER))
    form = ExportForm(member.study, request.GET)
    graded = request.GET.get("graded", "") not in ("", "0", "false")

    def make() -> Download:
        return export_download(member.study, kind, replace(form.options(), graded=graded))

    return send(request, member, form, make)
