"""Tokens that a page can show again to the browser that asked for them, though none is stored.

They are derived from that browser's cookies and from the moment of asking. The form's answer is a
redirect to an address that holds the moment, where they are derived once more. So reloading makes
nothing, and shows the same.
"""

import time
from dataclasses import dataclass, field

from django.conf import settings
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from judging.models.tokens import TOKEN_BYTES, hash_token

SHOWN_NANOSECONDS = 3600 * 10**9


@dataclass
class FreshTokens:
    request: HttpRequest
    moment: int = field(default_factory=time.time_ns)

    def token_for(self, owner: str) -> str:
        names = (settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME)
        cookies = [self.request.COOKIES.get(name, "") for name in names]
        source = " ".join([*cookies, str(self.moment), owner])
        return salted_hmac(__name__, source, algorithm="sha256").digest()[:TOKEN_BYTES].hex()

    def shown_again(self, owner: str, stored_hash: str, prefix: str = "") -> str | None:
        """The owner's token, if it was made here within the hour and is still the stored one."""
        token = prefix + self.token_for(owner)
        is_recent = time.time_ns() - self.moment < SHOWN_NANOSECONDS
        return token if is_recent and hash_token(token) == stored_hash else None
