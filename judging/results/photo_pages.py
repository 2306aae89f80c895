"""The photo browser: each system's tags and their grades, photo by photo."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from judging.models import Role, Study
from judging.people.access import member_for
from judging.results.forms import BrowseForm
from judging.results.report_pages import report_page
from judging.results.reports import study_selection
from judging.web.pages import paged, refusal_shown
from scoring.report.browse import browse
from scoring.report.formats.layout import STATES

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
def report_photos(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.RESEARCHER)
    form, context = BrowseForm(member.study, request.GET), {}
    if form.is_valid() and form.systems:
        with refusal_shown(form):
            context = _browsed(request, member.study, form)
    return report_page(request, member, form, "photos", **context)


def _browsed(request: HttpRequest, study: Study, form: BrowseForm) -> dict[str, Any]:
    options, given = form.options(), form.cleaned_data
    measure = given["by"] or form.measures[0]
    wanted = {key: given[key] or "" for key in ("a", "b", "tag", "photo_id", "state")}
    selection = study_selection(study, options)
    rows = browse(selection, measure=measure, unjudged=options.unjudged, **wanted)
    page = paged(request, rows, BROWSED_PHOTOS)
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
        "measure": measure,
        "simulated": simulated,
    }
