"""What `tagpool check --deploy` adds to Django's checks.

Django names settings; these name the variable to set.
"""

import os
import secrets
from typing import Any

from django.conf import settings
from django.core import checks
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from judging.db.outages import outage


def check_deployment(**kwargs: Any) -> list[checks.CheckMessage]:
    found: list[checks.CheckMessage] = []
    if settings.PUBLIC.scheme != "https":
        found.append(
            checks.Warning(
                "TAGPOOL_PUBLIC_URL is not an https address, "
                "so passwords and links travel unencrypted.",
                hint="Put a proxy with TLS in front, and set TAGPOOL_PUBLIC_URL to its address. "
                "That also settles Django's warnings about cookies, HSTS and redirects.",
                id="tagpool.W001",
            )
        )
    if os.environ.get("TAGPOOL_STORAGE_URL") and not os.environ.get("TAGPOOL_SECRET_KEY"):
        found.append(
            checks.Warning(
                "The storage is shared but the secret is not, "
                "so a sign-in on one machine would not count on another.",
                hint="Set TAGPOOL_SECRET_KEY to the same random text on every machine.",
                id="tagpool.W002",
            )
        )
    if os.name == "posix" and settings.DATA_DIR.stat().st_mode & 0o007:
        found.append(
            checks.Warning(
                "Every user of this machine can look into the data folder.",
                hint=f"chmod o-rwx {settings.DATA_DIR}",
                id="tagpool.W003",
            )
        )
    for number, attempt in enumerate([connection.ensure_connection, _store_a_file], 1):
        try:
            attempt()
        except Exception as error:
            found.append(checks.Error(str(outage(error) or error), id=f"tagpool.E{number:03}"))
    return found


def _store_a_file() -> None:
    name = default_storage.save(f"check-{secrets.token_hex(8)}", ContentFile(b"check"))
    default_storage.delete(name)
