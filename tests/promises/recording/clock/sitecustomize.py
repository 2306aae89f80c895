"""Moves Django's clock by CLOCK_SHIFT seconds, in a process that has this folder on PYTHONPATH."""

import os
from datetime import UTC, datetime, timedelta

from django.utils import timezone

SHIFT = timedelta(seconds=float(os.environ["CLOCK_SHIFT"]))


def now():
    return datetime.now(UTC) + SHIFT


timezone.now = now

# Only now, so that whatever it imports gets the moved clock.
from django.contrib.auth.tokens import PasswordResetTokenGenerator  # noqa: E402

PasswordResetTokenGenerator._now = lambda self: now().replace(tzinfo=None)
