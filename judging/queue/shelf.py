"""One temporary file for each large study, through which processes share what they have read.

The file may be deleted at any time. One that is damaged, or is from another edition of the study or
of the code, is passed over. It is a pickle, so it is trusted as the data folder is.
"""

import hashlib
import pickle
import secrets
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings

from judging.models import Study
from scoring import core


def _path(key: int | str) -> Path:
    return Path(settings.TEMP_DIR, f"study-{key}.arrays")


@cache
def _code() -> str:
    """Changes with the code that makes the arrays."""
    folders = (Path(core.__file__).parent, Path(__file__).parent)
    sources = [path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py"))]
    return hashlib.sha256(b"".join(sources)).hexdigest()


def put(study: Study, content: object) -> None:
    """A full disk is no error here: the others then read the database."""
    draft = _path(f"{study.pk}-{secrets.token_hex(8)}")
    with suppress(OSError):
        try:
            # A zip, for its checksum.
            with (
                zipfile.ZipFile(draft, "w") as archive,
                archive.open(study.edition + _code(), "w", force_zip64=True) as file,
            ):
                pickle.dump(content, file, pickle.HIGHEST_PROTOCOL)
            draft.replace(_path(study.pk))
        finally:
            draft.unlink(missing_ok=True)


def get(study: Study) -> Any:
    """What was put there for this edition of the study, or None."""
    with (
        suppress(OSError, EOFError, KeyError, zipfile.BadZipFile),
        zipfile.ZipFile(_path(study.pk)) as archive,
        archive.open(study.edition + _code()) as file,
    ):
        if archive.testzip() is None:
            return pickle.load(file)
    return None


def clear(study_key: int | None = None) -> None:
    """Delete one study's file, or all."""
    for path in settings.TEMP_DIR.glob(_path(study_key or "*").name):
        with suppress(OSError):
            path.unlink()
