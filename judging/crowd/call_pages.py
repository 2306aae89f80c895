"""The admin's pages for a study's calls."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from judging.crowd import outlook
from judging.crowd.calls import call_link, open_call, prolific_link, update_call
from judging.crowd.forms import CallForm, NewCallForm
from judging.crowd.options import CHANGEABLE, CallOptions
from judging.crowd.practice import practice_photos
from judging.db.seen import Outdated
from judging.models import Role, Study
from judging.people.access import member_for
from judging.queue.places import place_counts
from judging.web.pages import refusal_shown, study_page
from scoring.errors import counted

SUGGESTED_QUOTA = 20


def _outlook(study: Study, quota: int, checks: int) -> dict[str, Any]:
    return {
        "quota": quota,
        "estimate": outlook.estimate(study, quota, checks),
        "about_checks": outlook.about_checks(study, quota, checks),
        "practice": practice_photos(study).count(),
    }


@require_safe
def calls(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    newest_first = member.study.calls.order_by("-number").prefetch_related("given_places")
    rows = [(call, place_counts(call)) for call in newest_first]
    return study_page(request, member, "crowd/calls", calls=rows)


def new_call(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    study, options = member.study, CallOptions(quota=SUGGESTED_QUOTA, places=1)
    needed = outlook.estimate(study, options.quota, options.check_count).places_needed
    form = NewCallForm(request.POST or None, initial={"quota": options.quota, "places": needed})
    if form.is_valid():
        with refusal_shown(form):
            options = form.options()
            if "estimate" not in request.POST:
                return redirect(open_call(study=study, options=options))
    context = _outlook(study, options.quota, options.check_count)
    warnings = outlook.call_warnings(study, request)
    return study_page(request, member, "crowd/new_call", form=form, warnings=warnings, **context)


@never_cache
def one_call(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    call = get_object_or_404(member.study.calls, number=number)
    present = {name: getattr(call, name) for name in CHANGEABLE}
    form = CallForm(request.POST or None, present=present)
    if form.is_valid():
        with refusal_shown(form):
            try:
                call = update_call(call=call, **form.cleaned_data)
                said = f"Saved. The call is {call.state}, with {counted(call.places, 'place')}."
                messages.success(request, said)
                return redirect(call)
            except Outdated as error:
                messages.error(request, str(error))
                form = CallForm(present=present, edits=error.edits)
    return study_page(
        request,
        member,
        "crowd/call",
        call=call,
        form=form,
        counts=place_counts(call),
        link=call_link(call, request),
        prolific_link=prolific_link(call, request),
        warnings=outlook.call_warnings(member.study, request),
        **_outlook(member.study, call.quota, call.checks),
    )
