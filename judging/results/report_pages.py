"""The parts of a report, and its files."""

from functools import partial
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from judging.models import Member, Role, Study
from judging.people.access import member_for
from judging.queue.reuse import reused
from judging.results.downloads import send
from judging.results.forms import ChoiceForm, ReportForm, is_on
from judging.results.report_files import ReportFile, figure_download, report_download
from judging.results.reports import build_report
from judging.web.pages import refusal_shown, study_page
from scoring.report.formats.html import TEMPLATES, render_blocks
from scoring.report.formats.layout import ranked, scope
from scoring.report.formats.parts import PARTS
from scoring.report.formats.summary import first_screen, small_print
from scoring.report.model import Report

#: Each with the text of its link, and what it holds.
FILES = {
    ReportFile("html"): ("Whole report", "Every part, in one HTML file that needs no server."),
    ReportFile("table"): ("Plain text", "Every table, without the figures."),
    ReportFile("latex"): ("LaTeX table", "The scores, with marks for significant leads."),
    ReportFile("methods"): ("Methods paragraph", "The paragraph above, as text."),
    ReportFile("json"): ("JSON", "The report’s numbers at full precision, for scripts."),
    ReportFile("csv"): ("Scores as CSV", "Each system’s scores and intervals."),
    ReportFile("csv", "comparisons"): ("Differences as CSV", "Each pair’s test on each measure."),
    ReportFile("csv", "groups"): ("Groups as CSV", "The scores by tag class and topic."),
    ReportFile("csv", "curves"): ("Curves as CSV", "S@k and P@k at each rank."),
    ReportFile("csv", "tags"): ("Tags as CSV", "Each system’s precision and recall on each tag."),
    ReportFile("csv", per_photo=True): ("Photos as CSV", "Each system’s scores on each photo."),
}
#: The parts that have more on their page than in the report's file.
TEMPLATED = ("summary", "photos", "tags", "methods")


def report_page(
    request: HttpRequest, member: Member, form: ChoiceForm, here: str, **context: Any
) -> HttpResponse:
    """`here` is a key of PARTS, or `photos`."""
    names = {key: part.name for key, part in PARTS.items()} | {"methods": "Methods and files"}
    links = [(key, reverse("report_part", args=[form.slug, key]), names[key]) for key in names]
    links[0] = ("summary", reverse("report", args=[form.slug]), names["summary"])
    links.insert(2, ("photos", reverse("report_photos", args=[form.slug]), "Photo by photo"))
    template = here if here in TEMPLATED else "report"
    context |= {"form": form, "carried": form.query(), "parts": links, "here": here}
    response = study_page(request, member, f"results/{template}", part=PARTS.get(here), **context)
    if form.has_error("measure"):
        response.status_code = 400
    return response


@require_safe
def report(request: HttpRequest, slug: str, part: str = "summary") -> HttpResponse:
    member = member_for(request.user, slug, Role.RESEARCHER)
    if part not in PARTS:
        raise Http404
    form, context = ChoiceForm(member.study, request.GET), {}
    if form.is_valid() and form.systems:
        with refusal_shown(form):
            key = (part, form.query(), repr(form.options()))
            context = reused(member.study, key, lambda _: _shown(member.study, form, part))
    return report_page(request, member, form, part, **context)


def _shown(study: Study, form: ChoiceForm, part: str) -> dict[str, Any]:
    found = build_report(study, form.options())
    if part == "summary":
        leaders = dict(zip("ab", ranked(found), strict=False)) if len(found.systems) > 1 else {}
        return {
            "body": render_blocks(found, part, first_screen(found)),
            "leaders": form.query(**leaders),
            "small_print": render_blocks(found, "more", small_print(found)),
        }
    body = render_blocks(found, part, PARTS[part].blocks(found), partial(_figure_link, form))
    if part == "methods":
        return {"body": body, "scope": scope(found), "files": _files(study, found, form)}
    return {"body": body}


def _figure_link(form: ChoiceForm, figure: str, format: str) -> str:
    return reverse("report_figure", args=[form.slug, figure, format]) + form.query()


def _files(study: Study, found: Report, form: ChoiceForm) -> list[dict[str, str]]:
    has_rows = {
        "comparisons": found.comparisons,
        "groups": found.study and (found.study.by_class or found.study.by_topic),
        "curves": found.curves,
        "tags": found.photos,
    }
    files = []
    for file, (label, holds) in FILES.items():
        if found.photos if file.per_photo else has_rows.get(file.table, True):
            extra = {"table": file.table} if file.format == "csv" else {}
            query = form.query(per_photo="1") if file.per_photo else form.query(**extra)
            url = reverse("report_file", args=[study.slug, file.format]) + query
            name = file.name(study, form.options())
            files.append({"label": label, "holds": holds, "url": url, "name": name})
    return files


@require_safe
def report_file(request: HttpRequest, slug: str, format: str) -> HttpResponseBase:
    member = member_for(request.user, slug, Role.RESEARCHER)
    study, form = member.study, ReportForm(member.study, request.GET)
    file = ReportFile(format, request.GET.get("table", "scores"), is_on(request.GET, "per_photo"))
    return send(request, member, form, lambda: report_download(study, form.options(), file))


@require_safe
def report_figure(request: HttpRequest, slug: str, figure: str, format: str) -> HttpResponseBase:
    member = member_for(request.user, slug, Role.RESEARCHER)
    study, form = member.study, ReportForm(member.study, request.GET)
    return send(
        request, member, form, lambda: figure_download(study, form.options(), figure, format)
    )


@require_safe
@cache_control(private=True, max_age=3600)
def report_style(request: HttpRequest, slug: str) -> HttpResponse:
    """The style sheet belongs to `scoring`, which also writes it into the self-contained file."""
    member_for(request.user, slug, Role.RESEARCHER)
    return HttpResponse((TEMPLATES / "report.css").read_bytes(), "text/css; charset=utf-8")
