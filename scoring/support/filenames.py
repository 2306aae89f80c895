"""Users' text as file names that every system takes, and that stay in their folder."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from urllib.parse import quote

from pathvalidate import is_valid_filename, sanitize_filename
from pathvalidate.handler import ReservedNameHandler

#: Leaves room for an ending, within the 255 bytes of most file systems.
MAX_BYTES = 200


def safe_file_name(name: str, most_bytes: int = MAX_BYTES) -> str:
    """With `_` for each character that a name cannot hold, and before a name such as NUL."""
    safe = sanitize_filename(
        name.strip(" .") or "upload",
        "_",
        max_len=most_bytes,
        fs_encoding="utf-8",
        reserved_name_handler=ReservedNameHandler.add_leading_underscore,
    )
    return str(safe)


def safe_upload_name(name: str) -> str:
    """A name that is too long keeps its ending, by which images and archives are told."""
    whole = safe_file_name(name)
    ending = PurePosixPath(safe_file_name(name[-10:])).suffix
    if whole.endswith(ending):
        return whole
    return safe_file_name(name, MAX_BYTES - 40) + ending


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """For each name, a stem that differs from the others by more than case.

    What a file name cannot hold is percent-encoded, so that the name can still be read from it.
    """
    stems: dict[str, str] = {}
    taken = set()
    for name in names:
        stem = "".join(c if is_valid_filename(f"a{c}a") else quote(c, safe="") for c in name)
        # A shell would hide such a file, or take it for a flag.
        if stem.startswith((".", "-")):
            stem = f"%{ord(stem[0]):02X}{stem[1:]}"
        # With an ending, as it will be written: only at the very end is a dot not allowed.
        stem = safe_file_name(f"{stem}.x").removesuffix(".x")
        unique, number = stem, 1
        while unique.casefold() in taken:
            number += 1
            unique = f"{stem}-{number}"
        taken.add(unique.casefold())
        stems[name] = unique
    return stems
