"""The parts of a report, and its files."""

from functools import partial
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from judging.models import Member, Role, Study
from judging.people.access import member_for
from judging.results.downloads import send
from judging.results.forms import ChoiceForm, ReportForm
from judging.results.report_files import figure_download, report_download, report_file_name
from judging.results.reports import build_report
from judging.web.pages import refusal_shown, study_page
from scoring.report.formats.html import TEMPLATES, render_blocks
from scoring.report.formats.layout import ranked, scope
from scoring.report.formats.parts import PARTS
from scoring.report.formats.summary import first_screen, small_print
from scoring.report.model import Report

#: The format, the table if it is CSV, the text of the link, and what the file holds.
FILES = [
    ("html", "", "Whole report", "Every part, in one HTML file that needs no server."),
    ("table", "", "Plain text", "Every table, without the figures."),
    ("latex", "", "LaTeX table", "The scores, with marks for significant leads."),
    ("methods", "", "Methods paragraph", "The paragraph above, as text."),
    ("json", "", "JSON", "The report’s numbers at full precision, for scripts."),
    ("csv", "scores", "Scores as CSV", "Each system’s scores and intervals."),
    ("csv", "comparisons", "Differences as CSV", "The test of each pair on each measure."),
    ("csv", "groups", "Groups as CSV", "The scores by tag class and topic."),
    ("csv", "curves", "Curves as CSV", "S@k and P@k at each rank."),
]


def report_page(
    request: HttpRequest, member: Member, form: ChoiceForm, here: str, **context: Any
) -> HttpResponse:
    """`here` is a key of PARTS, or `photos`."""
    slug, query = form.slug, form.query()
    links = [(key, reverse("report_part", args=[slug, key]), p.name) for key, p in PARTS.items()]
    links[0] = ("summary", reverse("report", args=[slug]), "Summary")
    links.insert(2, ("photos", reverse("report_photos", args=[slug]), "Photo by photo"))
    template = here if here in ("photos", "summary", "methods") else "report"
    context |= {"form": form, "carried": query, "parts": links, "here": here}
    return study_page(request, member, f"results/{template}", part=PARTS.get(here), **context)


@require_safe
def report(request: HttpRequest, slug: str, part: str = "summary") -> HttpResponse:
    member = member_for(request.user, slug, Role.RESEARCHER)
    if part not in PARTS:
        raise Http404
    form, context = ChoiceForm(member.study, request.GET), {}
    if form.is_valid() and form.systems:
        with refusal_shown(form):
            context = _shown(member.study, form, part)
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
    }
    files = []
    for format, table, label, holds in FILES:
        if has_rows.get(table, True):
            query = form.query(table=table) if table else form.query()
            url = reverse("report_file", args=[study.slug, format]) + query
            name = report_file_name(study, form.options(), format, table)
            files.append({"label": label, "holds": holds, "url": url, "name": name})
    return files


@require_safe
def report_file(request: HttpRequest, slug: str, format: str) -> HttpResponseBase:
    member = member_for(request.user, slug, Role.RESEARCHER)
    study, form = member.study, ReportForm(member.study, request.GET)
    table = request.GET.get("table", "scores")
    return send(
        request, member, form, lambda: report_download(study, form.options(), format, table)
    )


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
