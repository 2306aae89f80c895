"""Writing result files."""

import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from scoring.errors import InputError


def write_files(files: Mapping[Path, bytes | Iterable[bytes]]) -> None:
    """Write all or none, so that a full disk leaves no cut-off file and spoils no earlier one."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            if path.is_dir():
                raise InputError("this is a folder. Give the name of a file.", file=str(path))
            if path.is_symlink() or (path.exists() and not path.is_file()):
                # Such as /dev/stdout, which must not be replaced.
                _write(path, content)
                continue
            if path.parent.is_file():
                raise InputError(
                    "this is a file, where a folder is needed. Give another path.",
                    file=str(path.parent),
                )
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{secrets.token_hex(8)}.part")
            _write(drafts[path], content)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"cannot be written: {error.strerror}. Give another path.", file=str(path)
        ) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _write(path: Path, content: bytes | Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)
