"""Slowing down the guessing of passwords, and the joining of calls.

Every form that checks a password goes through this backend.
"""

import ipaddress
import logging
import math
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.core.exceptions import ValidationError
from django.db import connection
from django.db.models import Q
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from judging.db.bulk import execute
from judging.db.rows import find
from judging.db.transactions import atomic_write
from judging.models import Account, SignInAttempt
from scoring.errors import counted

logger = logging.getLogger(__name__)

WINDOW = timedelta(minutes=15)
# Refused attempts do not count, so one person uses up only the first of these, and a room can still
# sign in.
PER_NAME_AND_ADDRESS = 5
PER_NAME = 30
PER_ADDRESS = 100
#: A full lecture hall shares one address.
JOINS_PER_ADDRESS = 300
THROTTLED = "throttled"


class ThrottledBackend(ModelBackend):
    def get_user(self, user_id: int) -> Account | None:
        return find(Account, "id = %s AND is_active", [user_id])

    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **kwargs: Any,
    ) -> Any:
        name = (username or "").casefold()
        name_hash = _hashed(name)
        address = client_address(request) if request else ""
        # Counted before the slow check of the password, or parallel guesses would all get through.
        if wait := _count_attempt(name_hash, address, _guessing_limits(name_hash, address)):
            raise ValidationError(f"Too many failed attempts. Try again in {wait}.", THROTTLED)
        account = super().authenticate(request, username, password, **kwargs)
        if account:
            SignInAttempt.objects.filter(name_hash=name_hash, address=address).delete()
            logger.info("%r signed in from %s", account.get_username(), address)
        else:
            logger.warning("Failed sign-in from %s", address)
        return account


def count_joining(request: HttpRequest) -> str | None:
    """Count a new worker. Gives the time to wait instead, if their address has had too many."""
    address = _hashed(f"join {client_address(request)}")
    return _count_attempt("", address, [(Q(address=address), JOINS_PER_ADDRESS)])


def _hashed(text: str) -> str:
    return salted_hmac(__name__, text, algorithm="sha256").hexdigest()


def client_address(request: HttpRequest) -> str:
    """Who is asking.

    X-Forwarded-For is believed only where a proxy must have written its last entry.
    """
    address = _parsed(request.META.get("REMOTE_ADDR", ""))
    if settings.PUBLIC.scheme == "https" or (address and address.is_loopback):
        forwarded = request.META.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2]
        address = _parsed(forwarded) or address
    if isinstance(address, ipaddress.IPv6Address) and not address.is_loopback:
        # One connection comes with a whole /64 to choose from.
        return str(ipaddress.IPv6Network((int(address), 64), strict=False))
    return str(address or "")


def _parsed(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _guessing_limits(name_hash: str, address: str) -> list[tuple[Q, int]]:
    name, place = Q(name_hash=name_hash), Q(address=address)
    return [(name & place, PER_NAME_AND_ADDRESS), (name, PER_NAME), (place, PER_ADDRESS)]


def _count_attempt(name_hash: str, address: str, limits: list[tuple[Q, int]]) -> str | None:
    with atomic_write():
        if connection.vendor == "postgresql":
            execute(f"LOCK TABLE {SignInAttempt._meta.db_table} IN EXCLUSIVE MODE")
        now = timezone.now()
        SignInAttempt.objects.filter(at__lte=now - WINDOW).delete()
        times = SignInAttempt.objects.order_by("-at").values_list("at", flat=True)
        # Where a limit is reached, the attempt that has to leave the window first.
        blocking = [at for which, limit in limits for at in times.filter(which)[limit - 1 : limit]]
        if blocking:
            minutes = math.ceil((max(blocking) + WINDOW - now).total_seconds() / 60)
            return counted(minutes, "minute")
        SignInAttempt.objects.create(name_hash=name_hash, address=address, at=now)
        return None
