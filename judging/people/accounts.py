"""Signing in: invitation links, passwords, and the first admin account."""

import secrets

from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.db import IntegrityError
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from judging.db.transactions import atomic_write, writing
from judging.models import Account, Member, Role
from judging.models.tokens import hash_token
from scoring.errors import InputError, quoted, some

SETUP_LINK_SECONDS = 24 * 3600
#: Changing it would end the links that have been printed.
SETUP_SALT = "judging.services.accounts"


def invited_member(token: str) -> Member:
    """Whose link this is. Looking changes nothing, since mail scanners open links."""
    member = (
        Member.objects.select_related("study", "account")
        .filter(link_hash=hash_token(token))
        .first()
    )
    if member is None:
        raise InputError(
            "This link is not valid. "
            "It may be incomplete, or have been replaced by a newer link or by a password."
        )
    if member.link_expired:
        raise InputError("This link has expired. Your grades are safe.")
    return member


def may_join(member: Member, account: Account) -> bool:
    """Whether an invitation can be added to an existing account, rather than get one of its own."""
    others = member.study.members.exclude(pk=member.pk)
    return (
        account.has_usable_password()
        and member.role != Role.ASSESSOR
        and not others.filter(account=account).exists()
    )


def accept_invitation(*, token: str, account: Account | None = None) -> Member:
    """Return the link's member, with the account to sign in to.

    That account has no password and reaches this study alone, so whoever can make links here gains
    nothing elsewhere. Alternatively an admin or researcher adds the study to their own `account`,
    which ends the link.
    """
    with writing(invited_member(token).study_id):
        member = invited_member(token)
        previous = member.account
        if account and account.has_usable_password():
            if not may_join(member, account):
                raise InputError(
                    f"This invitation cannot be added to the account {quoted(account.username)}."
                )
            member.account, member.link_hash, member.link_expires_at = account, "", None
        elif previous is None or previous.has_usable_password():
            member.account = passwordless_account()
        member.joined_at = member.joined_at or timezone.now()
        member.save()
        if previous and previous != member.account and not previous.has_usable_password():
            previous.delete()
        return member


def passwordless_account() -> Account:
    return Account.objects.create_user(f"link-{secrets.token_hex(12)}")


def may_set_password(account: Account) -> bool:
    return (
        not account.has_usable_password()
        and account.memberships.exclude(role=Role.ASSESSOR).exists()
    )


def set_first_password(*, account: Account, username: str, password: str) -> None:
    """Turn the account behind an admin's or researcher's link into one with a password.

    The link ends.
    """
    account.username = username
    account.set_password(password)
    with writing(account.memberships.get().study_id):
        _save(account, update_fields=["username", "password"])
        account.memberships.update(link_hash="", link_expires_at=None)
        # Whoever else had the link could have made one, and the account may now join other studies.
        account.tokens.all().delete()


def setup_path() -> str | None:
    """The link for creating the site's admin account, for as long as there is none."""
    if Account.objects.filter(is_superuser=True).exists():
        return None
    return reverse(
        "setup", args=[signing.dumps(secrets.token_hex(4), salt=SETUP_SALT).encode().hex()]
    )


def check_setup_token(token: str) -> None:
    if setup_path() is None:
        raise InputError("This link has been used: the admin account exists.")
    try:
        signing.loads(bytes.fromhex(token).decode(), salt=SETUP_SALT, max_age=SETUP_LINK_SECONDS)
    except (signing.BadSignature, ValueError):
        raise InputError(
            "This link is incomplete, or over a day old. Restart the server for a new one."
        ) from None


def create_first_admin(*, token: str, username: str, password: str) -> Account:
    account = Account(username=username, is_superuser=True, is_staff=True)
    account.set_password(password)
    with atomic_write():
        check_setup_token(token)
        _save(account)
    return account


def find_account(username: str) -> Account:
    accounts = Account.objects.exclude(password__startswith="!").order_by("username")
    if account := accounts.filter(username=username).first():
        return account
    hint = "`tagpool serve` prints a link for creating the first."
    if known := some(accounts.values_list("username", flat=True), 10):
        hint = f"Those with a password are {known}."
    raise InputError(f"There is no account {quoted(username)}. {hint}")


def reset_path(account: Account) -> str:
    """A link for choosing a new password. Using it, or signing in, ends it."""
    user = urlsafe_base64_encode(str(account.pk).encode())
    return reverse("reset_password", args=[user, default_token_generator.make_token(account)])


def _save(account: Account, update_fields: list[str] | None = None) -> None:
    try:
        account.save(update_fields=update_fields)
    except IntegrityError:
        raise InputError(
            f"The username {quoted(account.username)} is taken. Choose another."
        ) from None
