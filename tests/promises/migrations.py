"""The checksums of Tagpool's migrations."""

import hashlib
from pathlib import Path

from django.apps import apps


def migration_checksums():
    """By file name. Git may change line ends on Windows, so those do not count."""
    folder = Path(apps.get_app_config("judging").path, "migrations")
    return {
        path.name: hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
        for path in sorted(folder.glob("[0-9]*.py"))
    }
