"""From the paths that a user gives to the files in them, with folders walked and zips unpacked."""

import atexit
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from scoring.core.ids import IMAGE_SUFFIX
from scoring.core.records import Reading
from scoring.errors import InputError, quoted
from scoring.read.text import archives
from scoring.read.text.own import refuse_own_folder
from scoring.read.text.remarks import Remarks
from scoring.read.text.source import FOLDER, Source
from scoring.support.progress import Progress

NOT_READ = "Files that hold no photos, not read"

_LITTER = frozenset({".DS_Store", "Thumbs.db", "desktop.ini"})
_UNPACKED = ".unpacked"


class File(NamedTuple):
    path: Path
    #: What messages call it.
    name: str
    #: The folder that paths written in this file may not leave: the upload or the zip that it came
    #: in.
    fence: Path | None
    #: Whether the user named it, rather than the folder or zip that holds it.
    named: bool

    @property
    def is_image(self) -> bool:
        return is_image(self.path)

    def locate(self, text: str) -> Path:
        """The path that `text`, written in this file, stands for. Nothing need be there."""
        if not text.isprintable() and any(c < " " or "\ud800" <= c <= "\udfff" for c in text):
            raise InputError(
                f"the image path {quoted(text)} holds a line break or a broken character. "
                "Correct it."
            )
        path = self.path.parent / text.replace("\\", "/")
        # The anchor is tested first, since merely resolving \\host\share makes Windows connect to
        # that host.
        if self.fence and (PureWindowsPath(text).anchor or not is_inside(path, self.fence)):
            raise InputError(
                f"the image {quoted(text)} lies outside the upload or zip. "
                "Include the image, and give its path relative to this file."
            )
        return path


def is_inside(path: Path, folder: Path) -> bool:
    """Whether `path` is in `folder` once links are followed."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises for a name that is too long


def is_image(path: Path) -> bool:
    if path.suffix:
        return IMAGE_SUFFIX.fullmatch(path.suffix) is not None
    return _start(path).startswith((b"\xff\xd8\xff", b"\x89PNG"))


def gather(
    path: Path, name: str | None, root: Path | None, remarks: Remarks, progress: Progress
) -> Iterator[File]:
    """The files at `path`, in the order of their names."""
    if root and not is_inside(path, root):
        raise InputError(
            "this lies outside the upload. Upload the file itself.", file=name or path.name
        )
    name = _printable(name or (os.path.relpath(path, root) if root else str(path)))
    if not os.path.exists(path):  # noqa: PTH110 - as in is_file
        raise InputError("there is no such file or folder. Check the name.", file=name)
    files = _walk(path, name, root, remarks) if path.is_dir() else [File(path, name, root, True)]
    for file in files:
        if not _is_archive(file):
            yield file
            continue
        folder = _unpacked(file, root, progress)
        for inner in _walk(folder, file.name, folder, remarks):
            if _is_archive(inner):
                remarks.warn("Zips inside a zip, not read; give them directly", inner.name)
            else:
                yield inner


def files_in(source: Source, scratch: Path) -> list[File]:
    """The files of a folder, or of a zip, which is unpacked into the empty folder `scratch`."""
    if source.binary != FOLDER:
        archives.unpack(source.path, scratch, name=source.name)
    top = source.path if source.binary == FOLDER else scratch
    return _walk(top, source.name, None, Remarks(Reading()))


def _walk(top: Path, name: str, fence: Path | None, remarks: Remarks) -> list[File]:
    files = list(_files(top, name, fence, remarks))
    refuse_own_folder(name, (file.name for file in files))
    return files


def _files(top: Path, name: str, fence: Path | None, remarks: Remarks) -> Iterator[File]:
    def refuse(error: OSError) -> None:
        raise InputError(
            f"a folder in it cannot be opened ({error.strerror}). Check its permissions.", file=name
        )

    def shown(path: Path) -> str:
        return _printable(Path(name, path.relative_to(top)).as_posix())

    for parent, folders, names in os.walk(top, onerror=refuse):
        folders[:] = sorted(set(folders) - {"__MACOSX", _UNPACKED})
        for folder in [Path(parent, folder) for folder in folders]:
            if folder.is_symlink() or folder.name.startswith("."):
                remarks.warn("Hidden folders and links to folders, not read", shown(folder))
                folders.remove(folder.name)
        for path in (Path(parent, entry) for entry in sorted(names)):
            if path.name in _LITTER or path.name.startswith(("._", "~$")):
                continue
            if fence and path.is_symlink() and not is_inside(path, fence):
                raise InputError(
                    "this is a link that leaves the upload. Upload the file itself.",
                    file=shown(path),
                )
            if is_file(path):
                yield File(path, shown(path), fence, False)
            else:
                remarks.warn(NOT_READ, shown(path))


def _start(path: Path) -> bytes:
    # Reading from a pipe would take the bytes away.
    if is_file(path):
        with suppress(OSError), path.open("rb") as file:
            return file.read(4096)
    return b""


def _is_archive(file: File) -> bool:
    """Workbooks and other documents are zips too, so a file with another extension counts only if
    it was named.
    """
    suffix = Path(file.name).suffix.lower()
    if suffix == ".zip":
        return True
    start = _start(file.path) if file.named and suffix != ".xlsx" else b""
    return start.startswith(b"PK\3\4") and not start[30:].startswith(
        (b"[Content", b"_rels/", b"docProps/", b"xl/")
    )


def _unpacked(file: File, root: Path | None, progress: Progress) -> Path:
    """The zip's contents, which last as long as the upload or else the process, and are unpacked
    only once.
    """
    status = file.path.stat()
    key = hashlib.sha256(
        ascii((file.path.resolve(), status.st_size, status.st_mtime_ns)).encode()
    ).hexdigest()[:16]
    folder = (root / _UNPACKED if root else _scratch()) / key
    if not folder.is_dir():
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        archives.unpack(file.path, partial, name=file.name, progress=progress)
        partial.rename(folder)
    return folder


@cache
def _scratch() -> Path:
    folder = tempfile.mkdtemp(prefix="tagpool-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _printable(name: str) -> str:
    return "".join(c if c.isprintable() else "\ufffd" for c in name)
