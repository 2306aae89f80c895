"""How large a request may be. The limit is chosen from the headers, before the body is read."""

import logging
import re
import shutil
import time
from contextlib import suppress
from typing import IO
from wsgiref.types import WSGIEnvironment

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.db import Error as DatabaseFailure
from django.db import close_old_connections
from django.db.models import Q
from django.http import HttpResponse, parse_cookie
from django.urls import is_valid_path

from judging.db.outages import DATABASE_DOWN, DISK_FAILED, outage
from judging.models import Account, Role
from judging.models.tokens import hash_token
from judging.server.sessions import SessionStore
from judging.web.errors import error_response, unavailable, unreadable

logger = logging.getLogger(__name__)

#: Room for a zip of 5,000 camera photos of 20 MB each.
MAX_UPLOAD_BYTES = 100 * 10**9
#: For anyone who may not upload. The longest form, a study's instructions, stays below it in any
#: script.
MAX_OTHER_BYTES = 256_000
#: Bodies are read in pieces of this size. One that is no larger stays in memory.
BLOCK_BYTES = 2**18
#: How long a refused sender may go on sending. nginx allows the same.
DISCARD_SECONDS = 30


class Refused(Exception):
    """The body is not accepted, for the reason given."""

    def response(self, path: str) -> HttpResponse:
        logger.warning("Refused the body of a request for %r: %s", path, self)
        return self._page(path)

    def _page(self, path: str) -> HttpResponse:
        return unreadable(path, f"{self}.")


class TooLarge(Refused):
    def __init__(self, limit: int) -> None:
        super().__init__(f"This request was allowed {limit:,} bytes")

    def _page(self, path: str) -> HttpResponse:
        text = (
            f"Admins and researchers who are signed in can upload {MAX_UPLOAD_BYTES // 10**9} GB "
            f"of files at a time. {self}. Nothing was stored."
        )
        return error_response(path, 413, "That is too large", text)


class Unavailable(Refused):
    def _page(self, path: str) -> HttpResponse:
        return unavailable(path, str(self))


class Body:
    """A request's body, as it arrives."""

    def __init__(self, environ: WSGIEnvironment) -> None:
        announced = environ.get("CONTENT_LENGTH", "")
        #: None if it comes in chunks, and so is known only at the end.
        self.length: int | None = 0
        if announced.isdecimal():
            self.length = int(announced)
        elif "HTTP_TRANSFER_ENCODING" in environ:
            self.length = None
        self.received = 0
        self._input = environ["wsgi.input"]
        self._content_type = environ.get("CONTENT_TYPE", "")
        self._waits_to_be_asked = "HTTP_EXPECT" in environ

    def copy_to(self, file: IO[bytes], limit: int) -> None:
        """Receive all of it, and leave `file` at its start."""
        if (self.length or 0) > limit:
            raise TooLarge(limit)
        try:
            # One byte past the limit is enough to know.
            while block := self._read(limit + 1 - self.received):
                file.write(block)
            file.seek(max(0, self.received - 1000))
            tail = file.read()
            file.seek(0)
        except OSError as error:
            found = outage(error)
            # Closing tries the write again, and fails again.
            with suppress(OSError):
                file.close()
            raise Unavailable(found.cause if found else DISK_FAILED) from error
        if self.received > limit:
            raise TooLarge(limit)
        if not self._is_whole(tail):
            raise Refused("It broke off")

    def discard(self) -> None:
        """Let the sender of a refused body go on until it reads the answer.

        To close with data unread resets the connection. The answer is then lost, and a proxy
        reports 502 instead.
        """
        if self._waits_to_be_asked and not self.received:
            return
        deadline = time.monotonic() + DISCARD_SECONDS
        with suppress(Refused):
            while time.monotonic() < deadline and self._read(BLOCK_BYTES):
                pass

    def _is_whole(self, tail: bytes) -> bool:
        if self.length is not None:
            return self.received == self.length
        # To granian, chunks that break off have ended. JSON then fails to parse, but an upload
        # would just lack files.
        boundary = re.search(r'boundary="?([^";]+)', self._content_type, re.IGNORECASE)
        return not boundary or f"--{boundary[1]}--".encode() in tail

    def _read(self, most: int) -> bytes:
        size = min(most, BLOCK_BYTES)
        if self.length is not None:
            size = min(size, self.length - self.received)
        try:
            block: bytes = self._input.read(size) if size else b""
        except Exception as error:
            # Each server has exceptions of its own for a sender that has gone.
            raise Refused("It broke off") from error
        self.received += len(block)
        return block


def limit_for(environ: WSGIEnvironment, length: int) -> int:
    """The bytes that this request may send. It has announced `length` of them."""
    has_a_use = environ["REQUEST_METHOD"] in ("POST", "PUT", "PATCH")
    try:
        if not (has_a_use and is_valid_path(environ["PATH_INFO"]) and _may_upload(environ)):
            return MAX_OTHER_BYTES
    except DatabaseFailure as error:
        raise Unavailable(DATABASE_DOWN) from error
    if not environ.get("CONTENT_TYPE", "").lower().startswith("multipart/form-data"):
        return int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
    # For a moment it is on the disk twice: as it was sent, and as files.
    room = shutil.disk_usage(settings.TEMP_DIR).free / 2
    if room < length <= MAX_UPLOAD_BYTES:
        raise Unavailable("The server’s disk has no room for this upload")
    return MAX_UPLOAD_BYTES


def _may_upload(environ: WSGIEnvironment) -> bool:
    """Whether the sender is an admin or researcher anywhere. The view checks the rest."""
    # As Django does before each request, to replace a connection that has been lost.
    close_old_connections()
    sender = Q(pk__in=[])
    if token := environ.get("HTTP_AUTHORIZATION", "").partition(" ")[2].strip():
        sender |= Q(tokens__token_hash=hash_token(token))
    key = parse_cookie(environ.get("HTTP_COOKIE", "")).get(settings.SESSION_COOKIE_NAME, "")
    if key.isalnum() and (account_id := SessionStore(key).get(SESSION_KEY)):
        sender |= Q(pk=account_id)
    uploader = Q(is_superuser=True) | Q(memberships__role__in=[Role.ADMIN, Role.RESEARCHER])
    return Account.objects.filter(sender, uploader, is_active=True).exists()
