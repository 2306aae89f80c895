"""Temporary files."""

import shutil
import tempfile
import time
from contextlib import suppress

from django.conf import settings

#: Anything newer may belong to another process.
LEFTOVER_SECONDS = 2 * 24 * 3600


def use_temp_folder() -> None:
    """Keep temporary files in the data folder, and delete what a crash has left there.

    The system's own folder is often in memory, and too small for an upload.
    """
    tempfile.tempdir = str(settings.TEMP_DIR)
    for path in settings.TEMP_DIR.iterdir():
        with suppress(OSError):
            if path.stat().st_mtime > time.time() - LEFTOVER_SECONDS:
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
