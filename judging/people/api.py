"""A study's members and their links."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers as s
from rest_framework.views import APIView

from judging import models
from judging.models import Role
from judging.people import members, options
from judging.people.access import ADMINS
from judging.web.api.option_fields import OptionsInput
from judging.web.api.paging import Paging, narrowed, page_of, paged
from judging.web.api.parsing import text
from judging.web.api.routes import Output, StudyCall, route
from judging.web.links import absolute_url

TOPICS = "The topics that they know. Empty for all."


class Member(Output):
    id = s.CharField(source="handle")
    name = s.CharField()
    role = s.ChoiceField(Role.values)
    topics = s.ListField(child=s.CharField(), help_text=TOPICS)
    excluded = s.BooleanField(help_text="Their grades are left out of the results.")
    unblinded = s.BooleanField(help_text="Has, or once had, a role that shows the systems.")
    removed = s.BooleanField()
    has_access = s.BooleanField(help_text="Is signed in somewhere, or can sign in.")
    link_expires_at = s.DateTimeField(allow_null=True)
    link_revoked = s.BooleanField(help_text="Their last link was revoked.")
    joined_at = s.DateTimeField(allow_null=True)


class Invited(Output):
    member = Member()
    link = s.CharField(help_text="To pass on. It cannot be shown again.")


class Invitations(Output):
    results = Invited(many=True)


class MemberFilter(Paging):
    name = text()


class MemberChange(OptionsInput):
    declaration = options.MemberChange


class Invitation(OptionsInput):
    declaration = options.Invitation


class Link(Invitation):
    only = ("days",)


def _member(call: StudyCall, handle: str) -> models.Member:
    return get_object_or_404(call.study.members, handle=handle)


def _with_link(call: StudyCall, member: models.Member, path: str) -> dict[str, Any]:
    return {"member": member, "link": absolute_url(path, call.request)}


class Members(APIView):
    @route("list_members", "People", ADMINS, query=MemberFilter, answer=page_of(Member))
    def get(self, call: StudyCall) -> Any:
        """List the members, with those who were removed or came with imported grades."""
        people = call.study.members.filter(place__tried_by=None).order_by("pk")
        return paged(call, narrowed(call, people, name="name"))

    @route("invite", "People", ADMINS, body=Invitation, answer=Invitations, status=201)
    def post(self, call: StudyCall) -> Any:
        """Invite people, by default as assessors, and get a link for each.

        Tagpool sends no mail. Nobody is invited if one of the names has access already or, without
        `same_person`, has grades or runs in the study.
        """
        invitation = options.Invitation(**call.body)
        invited = members.invite(study=call.study, invitation=invitation, only_new=True)
        return {"results": [_with_link(call, member, path) for member, path in invited]}


class OneMember(APIView):
    @route("get_member", "People", ADMINS, answer=Member)
    def get(self, call: StudyCall, id: str) -> Any:
        """Read one member."""
        return _member(call, id)

    @route("update_member", "People", ADMINS, body=MemberChange, answer=Member)
    def patch(self, call: StudyCall, id: str) -> Any:
        """Change a member’s role or topics, or leave them out of the results."""
        return members.update_member(
            member=_member(call, id), change=options.MemberChange(**call.body)
        )

    @route("remove_member", "People", ADMINS)
    def delete(self, call: StudyCall, id: str) -> None:
        """End a member’s access. Their judgments stay, and go on counting."""
        members.remove_member(member=_member(call, id))


class MemberLink(APIView):
    @route("reissue_link", "People", ADMINS, body=Link, answer=Invited, status=201)
    def post(self, call: StudyCall, id: str) -> Any:
        """Make a new link, which ends the earlier one. It brings back someone who was removed."""
        return _with_link(call, *members.renew_link(member=_member(call, id), **call.body))

    @route("revoke_link", "People", ADMINS)
    def delete(self, call: StudyCall, id: str) -> None:
        """End a member’s link, and sign out whoever came in through it."""
        members.revoke_link(member=_member(call, id))
