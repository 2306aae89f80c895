"""A study's people, and their links."""

from urllib.parse import urlsplit

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache

from judging.models import Member, Role
from judging.people import members
from judging.people.access import may_reset_password, member_for
from judging.people.accounts import reset_path
from judging.people.forms import InviteForm, LinkForm, MemberForm
from judging.people.options import Invitation, MemberChange
from judging.people.topics import study_topics, topic_gaps
from judging.web.links import absolute_url
from judging.web.pages import paged, refusal_shown, study_page


@never_cache
def member_list(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    study = member.study
    form = InviteForm(request.POST or None, topics=study_topics(study))
    if form.is_valid():
        with refusal_shown(form):
            links = members.invite(study=study, invitation=form.options(), only_new=True)
            return _links(request, member, links)
    page = paged(request, study.members.select_related("account").order_by("removed", "name"))
    return study_page(request, member, "people/list", form=form, page=page, gaps=topic_gaps(study))


@never_cache
def person(request: HttpRequest, slug: str, handle: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    person = get_object_or_404(member.study.members.select_related("account"), handle=handle)
    action = request.POST.get("action")
    form = MemberForm(
        request.POST if action == "save" else None,
        topics=study_topics(member.study),
        initial={"role": person.role, "topics": person.topics},
    )
    link_form = LinkForm(request.POST if action == "link" else None)
    may_reset = may_reset_password(request.user, person)
    with refusal_shown(request):
        if link_form.is_valid():
            invitation = Invitation(names=[person.name], **link_form.cleaned_data)
            links = members.invite(study=member.study, invitation=invitation)
            return _links(request, member, links)
        if action == "reset" and may_reset and person.account:
            return _links(request, member, [(person, reset_path(person.account))], reset=True)
        if done := _change(person, action, form):
            messages.success(request, done)
            may_have_left = person == member and action != "save"
            return redirect("home") if may_have_left else redirect("people", slug)
    context = {
        "form": form,
        "link_form": link_form,
        "may_reset": may_reset,
        "grades": person.judgment_set.count(),
    }
    return study_page(request, member, "people/person", person=person, **context)


def _change(person: Member, action: str | None, form: MemberForm) -> str | None:
    """Carry out the action, and say what was done."""
    if form.is_valid():
        members.update_member(member=person, change=form.options())
        return f"Saved the role and topics of {person}."
    if action == "exclude":
        members.update_member(member=person, change=MemberChange(excluded=True))
        return f"The grades of {person} are left out of the results."
    if action == "include":
        members.update_member(member=person, change=MemberChange(excluded=False))
        return f"The grades of {person} count again."
    if action == "revoke":
        members.revoke_link(member=person)
        return f"The link of {person} no longer works."
    if action == "remove":
        members.remove_member(member=person)
        return f"{person} is removed. Their judgments are kept."
    return None


def _links(
    request: HttpRequest, member: Member, paths: list[tuple[Member, str]], reset: bool = False
) -> HttpResponse:
    # Shown in the answer to the form, since a redirect would have to store the links somewhere.
    links = [(person, absolute_url(path, request)) for person, path in paths]
    local = urlsplit(links[0][1]).hostname in ("127.0.0.1", "localhost", "::1")
    return study_page(request, member, "people/links", links=links, reset=reset, local=local)
