"""The export page and its downloads."""

from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.views.decorators.http import require_safe

from judging.models import Member, Role
from judging.people.access import member_for
from judging.results.downloads import Download, send
from judging.results.exports import EXPORTS, export_download, export_offer
from judging.results.forms import SELECTION, ChoiceForm, ExportForm, is_on
from judging.results.options import ExportOptions
from judging.web.pages import refusal_shown, study_page
from scoring.errors import InputError


def _offers(member: Member, form: ChoiceForm) -> dict[str, Any]:
    """What each download would hold, or why there is none. No file is made."""
    chosen = ExportOptions.of(form.cleaned_data | {"unjudged": form.options().unjudged})
    so_far = replace(chosen, unjudged=None)

    def offer(kind: str, options: ExportOptions) -> dict[str, Any]:
        export = export_offer(member.study, kind, options)
        if isinstance(export, InputError):
            return {"holds": str(export)}
        extra = {"graded": "1"} if options.graded else {}
        query = form.query(SELECTION, unjudged=options.unjudged or "", **extra)
        return {
            "holds": export.summary,
            "url": reverse("export_file", args=[form.slug, kind]) + query,
            "name": options.export_name(form.slug, kind, sampled=export.sampled),
            "warnings": export.warnings,
        }

    allowed = [kind for kind, role in EXPORTS.items() if member.may(role)]
    offers = {kind: offer(kind, chosen.for_kind(kind)) for kind in allowed}
    offers["graded"] = offer("qrels", replace(chosen, graded=True))
    for kind in ("qrels", "runs"):
        other = offer(kind, so_far)
        if "url" in other and other["holds"] != offers[kind]["holds"]:
            offers[f"{kind}_so_far"] = other
            if "url" not in offers[kind]:
                offers[kind]["holds"] = "No photo is fully judged yet. What there is comes below."
    return offers


@require_safe
def exports(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.RESEARCHER)
    form, has_photos = ChoiceForm(member.study, request.GET), member.study.photos.exists()
    context = {"form": form, "carried": form.query(), "has_photos": has_photos}
    if form.is_valid() and has_photos:
        with refusal_shown(form):
            context |= _offers(member, form)
    return study_page(request, member, "results/exports", **context)


@require_safe
def export_file(request: HttpRequest, slug: str, kind: str) -> HttpResponseBase:
    member = member_for(request.user, slug, EXPORTS.get(kind, Role.RESEARCHER))
    form = ExportForm(member.study, request.GET)
    graded = is_on(request.GET, "graded")

    def make() -> Download:
        return export_download(member.study, kind, replace(form.options(), graded=graded))

    return send(request, member, form, make)
