"""API tokens. A token may do what its account may do, and only its hash is stored."""

from contextlib import suppress
from datetime import timedelta

from django.db import DatabaseError
from django.utils import timezone

from judging.db.transactions import atomic_write
from judging.models import Account, ApiToken, Role
from judging.models.tokens import hash_token, new_token
from judging.people.names import valid_name
from scoring.errors import InputError, quoted

#: Lets people and secret scanners tell what a stray token is.
PREFIX = "tagpool_"
#: How stale a token's time of last use may be, so that reading does not mean writing.
USE_PRECISION = timedelta(minutes=1)


def may_have_tokens(account: Account) -> bool:
    if account.is_superuser or account.may_replace_study:
        return True
    return account.memberships.exclude(role=Role.ASSESSOR).exists()


def create_token(*, account: Account, label: str, secret: str | None = None) -> str:
    """Return the new token, which is not stored. Without a `secret` it is random."""
    if not may_have_tokens(account):
        raise InputError(
            f"{quoted(account.username)} is no admin or researcher of any study, "
            "and so needs no token."
        )
    token = PREFIX + (secret or new_token())
    with atomic_write():
        account.tokens.create(
            label=valid_name(label, "token’s label"), token_hash=hash_token(token)
        )
    return token


def revoke_token(*, token: ApiToken) -> None:
    with atomic_write():
        token.delete()


def use_token(*, token: str) -> Account | None:
    """The account that the token signs in to, if any."""
    tokens = ApiToken.objects.filter(token_hash=hash_token(token))
    found = tokens.filter(account__is_active=True).select_related("account").first()
    now = timezone.now()
    if found is None:
        return None
    if found.used_at is None or found.used_at < now - USE_PRECISION:
        # A full disk must not stop a script from fetching the results.
        with suppress(DatabaseError), atomic_write():
            tokens.update(used_at=now)
    return found.account
