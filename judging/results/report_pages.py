"""The report, its files and the photo browser."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from judging.models import Role, Study
from judging.people.access import member_for
from judging.results.downloads import send
from judging.results.forms import BrowseForm, ReportForm
from judging.results.reports import build_report, figure_download, report_download, study_selection
from judging.web.pages import paged, refusal_shown, study_page
from scoring.report.browse import browse
from scoring.report.formats.html import TEMPLATES, render_body
from scoring.report.formats.study_sections import STATES
from scoring.report.model import Report

BROWSED_PHOTOS = 20
MARKS = {
    "very_good": "✓✓",
    "good": "✓",
    "not_good": "✗",
    "dont_know": "?",
    "disputed": "±",
    "unjudged": "…",
    "repeat": "↑",
}


@require_safe
def report(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.RESEARCHER)
    form = ReportForm(member.study, request.GET, open_on_test=True)
    if form.is_valid() and form.systems:
        with refusal_shown(form):
            found = build_report(member.study, form.options())
            body = render_body(found, _links(slug, found, form))
            return study_page(
                request,
                member,
                "results/report",
                form=form,
                body=body,
                files=_files(slug, found, form),
            )
    return study_page(request, member, "results/report", form=form)


def _links(slug: str, found: Report, form: ReportForm) -> dict[str, dict[str, str]]:
    links = {
        f"figure-{figure}": {
            kind.upper(): reverse("report_figure", args=[slug, figure, kind]) + form.query()
            for kind in ("svg", "pdf")
        }
        for figure in ("scores", "curves", "classes")
    }
    leaders = sorted(
        found.systems, key=lambda system: -(found.systems[system][found.measures[0]] or 0)
    )
    pair = dict(zip("ab", leaders, strict=False)) if len(leaders) > 1 else {}
    browser = reverse("report_photos", args=[slug]) + form.query("split", "system", **pair)
    return links | {"why": {"See each system’s tags and grades, photo by photo": browser}}


def _files(slug: str, found: Report, form: ReportForm) -> dict[str, str]:
    def link(format: str, **extra: str) -> str:
        return reverse("report_file", args=[slug, format]) + form.query(**extra)

    tables = {
        "scores": True,
        "comparisons": found.comparisons,
        "groups": found.study and (found.study.by_class or found.study.by_topic),
        "curves": found.curves,
    }
    return {
        "HTML, in one file": link("html"),
        "LaTeX table": link("latex"),
        "Methods paragraph": link("methods"),
        "JSON": link("json"),
        **{f"CSV of {table}": link("csv", table=table) for table, rows in tables.items() if rows},
        "Plain text": link("table"),
    }


@require_safe
def report_file(request: HttpRequest, slug: str, format: str) -> HttpResponseBase:
    member = member_for(request.user, slug, Role.RESEARCHER)
    study, form, table = (
        member.study,
        ReportForm(member.study, request.GET),
        request.GET.get("table", "scores"),
    )
    return send(
        request,
        member,
        form,
        lambda: report_download(study, build_report(study, form.options()), format, table=table),
    )


@require_safe
def report_figure(request: HttpRequest, slug: str, figure: str, format: str) -> HttpResponseBase:
    member = member_for(request.user, slug, Role.RESEARCHER)
    study, form = member.study, ReportForm(member.study, request.GET)
    return send(
        request,
        member,
        form,
        lambda: figure_download(study, build_report(study, form.options()), figure, format),
    )


@require_safe
@cache_control(private=True, max_age=3600)
def report_style(request: HttpRequest, slug: str) -> HttpResponse:
    """The style sheet belongs to `scoring`, which also writes it into the self-contained file."""
    member_for(request.user, slug, Role.RESEARCHER)
    return HttpResponse((TEMPLATES / "report.css").read_bytes(), "text/css; charset=utf-8")


@require_safe
def report_photos(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.RESEARCHER)
    form = BrowseForm(member.study, request.GET)
    context = {}
    if form.is_valid() and form.systems:
        with refusal_shown(form):
            context = _browsed(request, member.study, form)
    return study_page(request, member, "results/photos", form=form, **context)


def _browsed(request: HttpRequest, study: Study, form: BrowseForm) -> dict[str, Any]:
    a, b = form.cleaned_data["a"], form.cleaned_data["b"]
    measure = form.cleaned_data["measure"] or "MRR"
    selection = study_selection(study, form.options())
    page = paged(request, browse(selection, measure=measure, a=a, b=b), BROWSED_PHOTOS)
    stored = study.photos.filter(key__in=[row.id for row in page])
    photos = {photo.key: photo for photo in stored}
    marks = {state: (mark, STATES.get(state, "repeated")) for state, mark in MARKS.items()}
    cards = []
    for row in page:
        systems = [
            (system, row.scores[system], [(tag, *marks[tag.state]) for tag in tags])
            for system, tags in row.ranked.items()
        ]
        cards.append({"photo": photos.get(row.id), "row": row, "systems": systems})
    simulated = any(row.simulated for row in page)
    return {
        "page": page,
        "cards": cards,
        "marks": marks,
        "a": a,
        "b": b,
        "measure": measure,
        "simulated": simulated,
    }
