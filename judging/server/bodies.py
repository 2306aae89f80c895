"""How large a request may be.

Waitress stores a whole body before Django sees the request, so the limit is chosen as soon as the
headers are in.
"""

import copy
import logging
import shutil

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error as DatabaseFailure
from django.db import connection
from django.db.models import Q
from django.http import HttpResponse, parse_cookie
from django.urls import is_valid_path
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error, RequestEntityTooLarge

from judging.db.outages import DATABASE_DOWN, DISK_FAILED, outage
from judging.models import Account, Role
from judging.models.tokens import hash_token
from judging.server.middleware import CONTENT_SECURITY_POLICY
from judging.web.errors import error_response, unavailable

logger = logging.getLogger(__name__)

#: Room for a zip of 5,000 camera photos of 20 MB each.
MAX_UPLOAD_BYTES = 100 * 10**9
#: For anyone who may not upload. The longest form, a study's instructions, stays below it in any
#: script.
MAX_OTHER_BYTES = 256_000


class Refusal(Error):
    """One of our error responses, in the form in which waitress sends its own."""

    def __init__(self, response: HttpResponse) -> None:
        self.response = response

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:  # type: ignore[override]
        headers = [*self.response.items(), ("Content-Security-Policy", CONTENT_SECURITY_POLICY)]
        return (
            f"{self.response.status_code} {self.response.reason_phrase}",
            headers,
            self.response.content,
        )


class LimitingParser(HTTPRequestParser):
    """Starts from `MAX_OTHER_BYTES`, the server's own limit, and raises it for those who may
    upload.
    """

    path: str
    trouble = ""

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.chunked or self.content_length > MAX_OTHER_BYTES:
            self.adj = copy.copy(self.adj)
            self.adj.max_request_body_size = self._limit() + 1

    def received(self, data: bytes) -> int:
        try:
            consumed = super().received(data)
        except OSError as error:
            self.trouble = found.cause if (found := outage(error)) else DISK_FAILED
            self.error, self.completed, consumed = RequestEntityTooLarge(""), True, len(data)
        if isinstance(self.error, RequestEntityTooLarge):
            self.error, self.expect_continue = Refusal(self._refusal()), False
            # What follows is the rest of the body, not another request.
            return len(data)
        return consumed

    @property
    def route(self) -> str:
        return "/" + self.path.removeprefix(f"{settings.PUBLIC.prefix}/").lstrip("/")

    def _limit(self) -> int:
        try:
            if not (
                str(self.command) in ("POST", "PUT", "PATCH")
                and is_valid_path(self.route)
                and self._may_upload()
            ):
                return MAX_OTHER_BYTES
        except DatabaseFailure:
            self.trouble = DATABASE_DOWN
            return MAX_OTHER_BYTES
        finally:
            connection.close()
        if not self.headers.get("CONTENT_TYPE", "").lower().startswith("multipart/form-data"):
            return int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        # For a moment it is on the disk twice: as it was sent, and as files.
        if shutil.disk_usage(settings.TEMP_DIR).free / 2 < self.content_length <= MAX_UPLOAD_BYTES:
            self.trouble = "The server’s disk has no room for this upload"
            return MAX_OTHER_BYTES
        return MAX_UPLOAD_BYTES

    def _may_upload(self) -> bool:
        """Whether the sender is an admin or researcher anywhere. The view checks the rest."""
        if token := self.headers.get("AUTHORIZATION", "").partition(" ")[2].strip():
            sender = Q(tokens__token_hash=hash_token(token))
        else:
            sender = Q(pk__in=[])
        key = parse_cookie(self.headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME, "")
        if key.isalnum() and (account_id := SessionStore(key).get(SESSION_KEY)):
            sender |= Q(pk=account_id)
        uploader = Q(is_superuser=True) | Q(memberships__role__in=[Role.ADMIN, Role.RESEARCHER])
        return Account.objects.filter(sender, uploader, is_active=True).exists()

    def _refusal(self) -> HttpResponse:
        logger.warning(
            "Refused the body of %s %r: %s", self.command, self.path, self.trouble or "too large"
        )
        if self.trouble:
            return unavailable(self.route, self.trouble)
        text = (
            f"Admins and researchers who are signed in can upload {MAX_UPLOAD_BYTES // 10**9} GB "
            f"of files at a time. This request was allowed {self.adj.max_request_body_size - 1:,} "
            "bytes. Nothing was stored."
        )
        return error_response(self.route, 413, "That is too large", text)
