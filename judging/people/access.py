"""Who may reach a study. Pages and the API both ask here."""

from functools import partial

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404

from judging.db.rows import find
from judging.models import Account, Member, Photo, Role, Study
from judging.models.studies import IS_DRAFT
from judging.people.members import admit_admin
from judging.web.api.routes import Gate
from scoring.errors import InputError

Visitor = AbstractBaseUser | AnonymousUser


class NotAllowed(InputError):
    """Input that is sound, but that this person has no right to store."""


def account_of(user: Visitor) -> Account:
    if not isinstance(user, Account):
        raise PermissionDenied("Sign in first.")
    return user


def member_for(user: Visitor, slug: str, role: Role | None) -> Member:
    """The visitor as a member of the study, with `.study` loaded.

    `role` is the one needed; None admits any. An outsider gets 404, and so cannot tell which
    studies exist. A member with another role gets 403.
    """
    account = account_of(user)
    study = find(Study, "slug = %s", [slug])
    if study is None:
        raise Http404("No such study.")
    member = find(Member, "study_id = %s AND account_id = %s", [study.pk, account.pk])
    if account.is_superuser and not (member and member.is_admin):
        member = admit_admin(study=study, account=account)
    if member is None:
        raise Http404("No such study.")
    member.study = study
    if role is not None and not member.may(role):
        raise PermissionDenied(
            f"Your role in this study is {member.role}, which does not allow this."
        )
    return member


def trial_member(admin: Member, handle: str) -> Member | None:
    """The worker as whom this admin tries out a call, without signing out."""
    if not admin.is_admin or not handle.isalnum():
        return None
    return admin.study.members.filter(handle=handle, place__tried_by=admin).first()


def gate(role: Role) -> Gate:
    """`member_for`, for an API route."""
    who = "admins" if role == Role.ADMIN else f"{role}s and admins"
    return Gate(partial(member_for, role=role), f"For the study’s {who}.")


ADMINS, RESEARCHERS = gate(Role.ADMIN), gate(Role.RESEARCHER)


def study_for(user: Visitor, slug: str, role: Role | None) -> Study:
    return member_for(user, slug, role).study


def studies_for(user: Visitor, role: Role | None = None) -> QuerySet[Study]:
    """The studies for which `study_for` would let the visitor in, by name."""
    account = account_of(user)
    studies = Study.objects.exclude(IS_DRAFT).order_by("slug")
    if account.is_superuser:
        return studies
    return studies.filter(
        members__account=account, members__role__in=[role, Role.ADMIN] if role else Role.values
    )


def may_create_studies(user: Visitor) -> bool:
    """Site admins may, and so may a study's admin with a password. A link reaches one study."""
    account = account_of(user)
    if account.is_superuser or account.may_replace_study:
        return True
    return account.has_usable_password() and studies_for(account, Role.ADMIN).exists()


def creator_of_studies(user: Visitor) -> Account:
    if not may_create_studies(user):
        raise PermissionDenied("Only admins who sign in with a password can create a study.")
    return account_of(user)


def may_see_image(member: Member, photo: Photo) -> bool:
    """An assessor sees only the photos that they have been given, to judge or to practise on."""
    if member.may(Role.RESEARCHER) or photo.assignments.filter(member=member).exists():
        return True
    return any(photo.pk in place.practice for place in member.places.all())


def may_reset_password(user: Visitor, person: Member) -> bool:
    """Only a site admin may, since a password opens the person's other studies too."""
    return account_of(user).is_superuser and person.has_password
