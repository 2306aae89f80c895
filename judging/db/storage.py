"""Stored files: display copies, and uploads that wait for their job."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage, default_storage


class DurableStorage(FileSystemStorage):
    """A saved file is on the disk before the database names it. A failed one leaves nothing."""

    def _save(self, name: str, content: Any) -> str:
        try:
            name = str(super()._save(name, content))  # type: ignore[misc]
            with Path(self.path(name)).open("r+b") as file:
                os.fsync(file.fileno())
        except OSError:
            with suppress(OSError):
                self.delete(name)
            raise
        return name


def stored_files(folder: str) -> Iterator[str]:
    """The names of all files in and below a folder of the storage."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (f"{folder}/{name}" for name in sorted(files))
    for name in sorted(folders):
        yield from stored_files(f"{folder}/{name}")


def delete_folder(folder: str) -> None:
    for name in stored_files(folder):
        default_storage.delete(name)
    with suppress(OSError):
        default_storage.delete(folder)
