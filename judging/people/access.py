"""Who may reach a study. Pages and the API both ask here."""

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404

from judging.db.rows import find
from judging.models import Account, Member, Role, Study
from judging.people.members import admit_admin

Visitor = AbstractBaseUser | AnonymousUser


def account_of(user: Visitor) -> Account:
    if not isinstance(user, Account):
        raise PermissionDenied("Sign in first.")
    return user


def member_for(user: Visitor, slug: str, role: Role | None) -> Member:
    """The visitor as a member of the study, with `.study` loaded.

    `role` is the one needed; None admits any.

    An outsider gets 404, and so cannot tell which studies exist. A member with another role gets
    403.
    """
    account = account_of(user)
    study = find(Study, "slug = %s", [slug])
    member = (
        find(Member, "study_id = %s AND account_id = %s", [study.pk, account.pk]) if study else None
    )
    if study and member:
        member.study = study
    if study and account.is_superuser and not (member and member.is_admin):
        member = admit_admin(study=study, account=account)
    if member is None:
        raise Http404("No such study.")
    if role is not None and not member.may(role):
        raise PermissionDenied(
            f"Your role in this study is {member.role}, which does not allow this."
        )
    return member


def study_for(user: Visitor, slug: str, role: Role | None) -> Study:
    return member_for(user, slug, role).study


def studies_for(user: Visitor, role: Role | None = None) -> QuerySet[Study]:
    """The studies for which `study_for` would let the visitor in, by name."""
    account = account_of(user)
    studies = Study.objects.order_by("slug")
    if account.is_superuser:
        return studies
    return studies.filter(
        members__account=account, members__role__in=[role, Role.ADMIN] if role else Role.values
    )


def may_create_studies(user: Visitor) -> bool:
    """Site admins may, and so may a study's admin with a password.

    A link reaches one study only.
    """
    account = account_of(user)
    return account.is_superuser or (
        account.has_usable_password() and studies_for(account, Role.ADMIN).exists()
    )
