"""Opening a publication of any format, from someone who may not be trusted."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scoring.errors import InputError, some
from scoring.read.publication import model
from scoring.read.publication.current import CurrentFormat
from scoring.read.publication.first import FirstFormat
from scoring.read.publication.folder import Folder
from scoring.read.text import limits
from scoring.read.text.archives import unpack
from scoring.read.text.source import ZIP, Source
from scoring.support.progress import Progress, silent

_NOT_ONE = (
    "this is not a Tagpool publication. Give the zip that `tagpool export STUDY publication` or "
    "the Export tab makes."
)
_SINCE_FORMAT_2 = (model.STUDY_FILE, model.PHOTOS_FILE, model.RANKINGS_FILE, model.POOLS_FILE)


@contextmanager
def open_publication(
    path: Path, *, name: str | None = None, scratch: Path | None = None, progress: Progress = silent
) -> Iterator[CurrentFormat | FirstFormat]:
    """`path` is a zip, which is unpacked below `scratch`, or a folder that was unpacked from one.

    `name` is what messages call it.
    """
    name = name or str(path)
    with tempfile.TemporaryDirectory(dir=scratch, prefix="publication-") as unpacked:
        if not path.is_dir():
            _unpack(path, Path(unpacked, "files"), name, progress)
            path = Path(unpacked, "files")
        folder = Folder(_root(path, name), name, progress)
        is_first = not any(map(folder.has, _SINCE_FORMAT_2))
        yield FirstFormat(folder) if is_first else CurrentFormat(folder)


def _unpack(path: Path, folder: Path, name: str, progress: Progress) -> None:
    if Source(path, name).binary != ZIP and not zipfile.is_zipfile(path):
        raise InputError(_NOT_ONE, file=name)
    unpack(path, folder, name=name, progress=progress)
    # All of it is parsed, so it may grow less than a zip of images may.
    size = sum(file.stat().st_size for file in folder.rglob("*"))
    if limits.unpacking_problem(size, path.stat().st_size):
        raise InputError(
            f"the zip unpacks to {size // limits.MB:,} MB, which is more than "
            f"{limits.UNPACKED_BYTES // limits.MB:,} MB or {limits.RATIO} times its size. If you "
            "trust it, unpack it and give the folder to `tagpool import_study`.",
            file=name,
        )


def _root(top: Path, name: str) -> Path:
    """The folder of the publication's files. Zipping them again often puts them a few deep."""
    for depth in range(4):
        marks = [top.glob("*/" * depth + file) for file in (model.STUDY_FILE, "credits.csv")]
        roots = sorted({mark.parent for found in marks for mark in found})
        if len(roots) > 1:
            shown = some(root.relative_to(top).as_posix() for root in roots)
            raise InputError(f"it holds several publications ({shown}). Give one.", file=name)
        if roots:
            return roots[0]
    raise InputError(_NOT_ONE, file=name)
