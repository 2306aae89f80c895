"""A study's people, and their links."""

from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from judging.db.seen import Outdated
from judging.models import Member, Role
from judging.people import members
from judging.people.access import may_reset_password, member_for
from judging.people.accounts import reset_path
from judging.people.forms import InviteForm, LinkForm, MemberForm
from judging.people.fresh_tokens import FreshTokens
from judging.people.options import MemberChange
from judging.people.topics import study_topics, topic_gaps
from judging.web.links import absolute_url, is_local
from judging.web.pages import paged, refusal_shown, study_page
from scoring.errors import InputError


@never_cache
def member_list(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    study, fresh = member.study, FreshTokens(request)
    topics = study_topics(study)
    form = InviteForm(request.POST or None, topics=topics)
    if form.is_valid():
        with refusal_shown(form):
            members.invite(
                study=study, invitation=form.options(), only_new=True, token_for=fresh.token_for
            )
            return redirect("new_links", slug, fresh.moment)
    people = study.members.filter(place=None).select_related("account")
    page = paged(request, people.order_by("removed", "name"))
    context = {"form": form, "page": page, "gaps": topic_gaps(study), "topics": set(topics)}
    return study_page(request, member, "people/list", **context)


@never_cache
@require_safe
def new_links(request: HttpRequest, slug: str, moment: int) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    fresh = FreshTokens(request, moment)
    paths = [
        (person, reverse("invitation", args=[token]))
        for person in member.study.members.order_by("pk")
        if (token := fresh.shown_again(person.handle, person.link_hash))
    ]
    if paths:
        return _links(request, member, paths)
    messages.warning(
        request,
        "Those links can no longer be shown. If one is lost, make a new one on that person’s page.",
    )
    return redirect("people", slug)


@never_cache
def person(request: HttpRequest, slug: str, handle: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    person = get_object_or_404(member.study.members.select_related("account"), handle=handle)
    if person.place_id:
        return redirect("worker", slug, handle)
    action, seen = request.POST.get("action"), request.POST.get("seen")
    present = {"role": person.role, "topics": person.topics}
    member_form = partial(MemberForm, topics=study_topics(member.study), present=present)
    form = member_form(request.POST if action == "save" else None)
    link_form = LinkForm(request.POST if action == "link" else None)
    may_reset = may_reset_password(request.user, person)
    try:
        if link_form.is_valid():
            fresh, days = FreshTokens(request), link_form.cleaned_data["days"]
            members.renew_link(member=person, days=days, seen=seen, token_for=fresh.token_for)
            return redirect("new_links", slug, fresh.moment)
        if action == "reset" and may_reset and person.account:
            # Nothing is stored or replaced, so a reload does no harm.
            return _links(request, member, [(person, reset_path(person.account))], reset=True)
        if done := _change(person, action, form, seen):
            messages.success(request, done)
            return redirect("home") if person == member else redirect("people", slug)
    except InputError as error:
        messages.error(request, str(error))
        if isinstance(error, Outdated):
            form = member_form(edits=error.edits)
    context = {
        "form": form,
        "link_form": link_form,
        "may_reset": may_reset,
        "grades": person.judgment_set.count(),
        "seen": members.access_fingerprint(person),
    }
    return study_page(request, member, "people/person", person=person, **context)


def _change(person: Member, action: str | None, form: MemberForm, seen: str | None) -> str | None:
    """Carry out the action, and say what was done."""
    if form.is_valid():
        members.update_member(member=person, change=form.options(), seen=form.cleaned_data["seen"])
        return f"Saved the role and topics of {person}."
    if action == "exclude":
        members.update_member(member=person, change=MemberChange(excluded=True))
        return f"The grades of {person} are left out of the results."
    if action == "include":
        members.update_member(member=person, change=MemberChange(excluded=False))
        return f"The grades of {person} count again."
    if action == "revoke":
        members.revoke_link(member=person, seen=seen)
        return f"The link of {person} no longer works."
    if action == "remove":
        members.remove_member(member=person, seen=seen)
        return f"{person} is removed. Their judgments are kept."
    return None


def _links(
    request: HttpRequest, member: Member, paths: list[tuple[Member, str]], reset: bool = False
) -> HttpResponse:
    links = [(person, absolute_url(path, request)) for person, path in paths]
    local = is_local(links[0][1])
    return study_page(request, member, "people/links", links=links, reset=reset, local=local)
