"""The table by tag, sorted and a page at a time."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_safe

from judging.models import Role, Study
from judging.people.access import member_for
from judging.results.forms import TagsForm
from judging.results.report_pages import report_page
from judging.results.reports import build_report
from judging.web.pages import paged, refusal_shown
from scoring.report.formats.html import render_blocks
from scoring.report.formats.layout import Cell, Table
from scoring.report.formats.tags import (
    COLUMNS,
    TagLine,
    introduction,
    sorted_lines,
    tag_lines,
    tag_table,
    tags,
    wrong_tags,
)


@require_safe
def report_tags(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.RESEARCHER)
    form, context = TagsForm(member.study, request.GET), {}
    if form.is_valid() and form.systems:
        with refusal_shown(form):
            context = _listed(request, member.study, form)
    return report_page(request, member, form, "tags", **context)


def _listed(request: HttpRequest, study: Study, form: TagsForm) -> dict[str, Any]:
    report = build_report(study, form.options())
    if not report.photos or report.design:
        return {"body": render_blocks(report, "tags", tags(report))}
    part, system, order = (form.cleaned_data[key] for key in ("contains", "of", "sort"))
    lines = [
        line
        for line in tag_lines(report)
        if part.casefold() in line.tag.casefold() and system in (None, line.system)
    ]
    if order:
        lines = sorted_lines(lines, order.lstrip("-"), descending=order.startswith("-"))
    page = paged(request, lines)
    return {
        "page": page,
        "introduction": introduction(report),
        "body": render_blocks(report, "tags", [_linked(list(page), form)]) if lines else "",
        "wrong": render_blocks(report, "wrong", wrong_tags(report)),
    }


def _linked(lines: Sequence[TagLine], form: TagsForm) -> Table:
    """A heading sorts by its column, and a tag leads to its photos."""
    order = form.cleaned_data["sort"]

    def heading(column: str) -> Cell:
        first, second = column, f"-{column}"
        if column not in ("tag", "system"):
            first, second = second, first
        link = form.query(list(form.fields), sort=second if order == first else first)
        state = {column: "ascending", f"-{column}": "descending"}.get(order, "")
        return Cell(column.capitalize(), link=link, order=state)

    table, photos = tag_table(lines), reverse("report_photos", args=[form.slug])
    rows = [
        [Cell(line.tag, link=photos + form.query(tag=line.tag)), *row[1:]]
        for line, row in zip(lines, table.rows, strict=True)
    ]
    return table._replace(header=list(map(heading, COLUMNS)), rows=rows)
