"""Template helpers."""

from datetime import timedelta
from typing import Any

from django import template
from django.core.paginator import Page
from django.urls import reverse
from django.utils.safestring import mark_safe

from judging.models import Member, Role
from judging.web.descriptions import safe_description
from scoring.errors import counted
from scoring.read.text.spreadsheet import guard

register = template.Library()
register.filter("counted", lambda number, noun: counted(number or 0, noun))
register.filter("spreadsheet_text", guard)
register.filter("safe_description", lambda description: mark_safe(safe_description(description)))

_CROWD = ("crowd", "new_call", "call", "workers", "worker", "known_answers", "known_photo")
#: Label, URL name, the role needed, and the other URL names that belong under the tab.
TABS = [
    ("Overview", "study", Role.RESEARCHER, ()),
    ("Photos", "photos", Role.ADMIN, ("sample",)),
    (
        "Runs",
        "runs",
        Role.RESEARCHER,
        ("recommend", "recommend_from_images", "tune", "predictions", "predict"),
    ),
    ("Pool", "pool", Role.ADMIN, ()),
    ("People", "people", Role.ADMIN, ("person", "new_links", *_CROWD)),
    (
        "Judging",
        "dashboard",
        Role.ADMIN,
        ("waiting", "judgments", "adjudication", "history", "broken_images"),
    ),
    ("Report", "report", Role.RESEARCHER, ("report_part", "report_photos", "report_tags")),
    ("Export", "exports", Role.RESEARCHER, ()),
    ("Settings", "settings", Role.ADMIN, ("delete_study",)),
]


@register.simple_tag(takes_context=True)
def study_tabs(context: template.RequestContext, member: Member) -> list[dict[str, Any]]:
    match = context.request.resolver_match
    here = context.get("tab") or (match and match.url_name)
    # The report and the exports share one choice of photos and systems.
    queries = dict.fromkeys(("report", "exports"), context.get("carried") or "")
    return [
        {
            "label": label,
            "url": reverse(name, args=[member.study.slug]) + queries.get(name, ""),
            "current": here in (name, *others),
        }
        for label, name, role, others in TABS
        if member.may(role)
    ]


@register.inclusion_tag("judging/web/pager.html", takes_context=True)
def pager(
    context: template.RequestContext, page: Page[Any], parameter: str = "page"
) -> dict[str, Any]:
    def link(number: int) -> str:
        query = context.request.GET.copy()
        query[parameter] = str(number)
        return f"?{query.urlencode()}"

    return {
        "page": page,
        "parameter": parameter,
        "previous": page.has_previous() and link(page.number - 1),
        "next": page.has_next() and link(page.number + 1),
    }


@register.filter
def lacks_photos(member: Member, topics: set[str]) -> bool:
    """Whether the member is held to topics of which the study has none."""
    return bool(topics and member.topics) and topics.isdisjoint(member.topics)


@register.filter
def roughly(span: timedelta) -> str:
    minutes = span / timedelta(minutes=1)
    if minutes < 90:
        return counted(max(1, round(minutes)), "minute")
    if minutes < 48 * 60:
        return counted(round(minutes / 60), "hour")
    return counted(round(minutes / 60 / 24), "day")


@register.filter
def percent(share: float | None) -> str:
    """Never rounds to 100% or 0% what is not."""
    if share is None:
        return "–"
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"
