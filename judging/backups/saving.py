"""Writing a backup."""

import os
import tempfile
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files.storage import default_storage

from judging.backups.archive import ENTRY_NAME, Manifest, writing_archive
from judging.backups.tables import dump_tables, new_manifest
from judging.db.changes import reading_whole
from judging.db.storage import stored_files
from judging.jobs.summary import Summary, tracked
from judging.models import Photo, Study
from scoring.errors import InputError, counted, some
from scoring.support.progress import Progress, silent


def back_up(*, path: Path, replace: bool = False, progress: Progress = silent) -> Summary:
    """Write the database as it is at one moment, and its images.

    `path` appears only when it is complete.
    """
    if path.is_dir() or (path.exists() and not path.is_file()):
        raise InputError(
            "this is not a file. Give the archive’s own name, such as backup.zip.", file=str(path)
        )
    if path.exists() and not replace:
        raise InputError("the file exists. Choose another name, or add --replace.", file=str(path))
    draft = None
    try:
        with tempfile.NamedTemporaryFile(
            dir=path.parent, prefix=".tagpool-", suffix=".partial", delete=False
        ) as file:
            draft = Path(file.name)
            manifest, lost = _write(file, progress)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        other = f" ({error.filename})" if draft and error.filename else ""
        raise InputError(
            f"no backup was written: {error.strerror}{other}.", file=str(path)
        ) from None
    finally:
        if draft:
            draft.unlink(missing_ok=True)
    summary = Summary(f"Saved {contents(manifest)} to {path}.")
    if lost:
        summary.warnings.append(
            f"The storage has lost {counted(len(lost), 'image')} ({some(sorted(lost))})."
        )
    if not manifest.rows["study"]:
        summary.warnings.append(
            f"There are no studies here (the data folder is {settings.DATA_DIR}). "
            "Are TAGPOOL_DATA_DIR and TAGPOOL_DATABASE_URL the same as the server’s?"
        )
    return summary


def contents(manifest: Manifest) -> str:
    rows = manifest.rows
    return (
        f"{counted(rows['study'], 'study', 'studies')}, {counted(rows['photo'], 'photo')}, "
        f"{counted(rows['judgment'], 'judgment')} and {counted(len(manifest.files), 'image')}"
    )


def _write(file: IO[bytes], progress: Progress) -> tuple[Manifest, set[str]]:
    """Also returns the images that photos have, but storage has not."""
    while True:
        file.seek(0)
        file.truncate()
        with writing_archive(file, new_manifest()) as writer:
            with reading_whole():
                dump_tables(writer, progress)
                studies, needed = list(Study.objects.values_list("pk", flat=True)), _images_in_use()
            # Whole folders, since they also hold the images that were judged and later replaced.
            names = [
                n
                for pk in studies
                for n in stored_files(f"images/{pk}")
                if ENTRY_NAME.fullmatch(f"files/{n}")
            ]
            for name in tracked(names, "Saving images", progress):
                try:
                    image = default_storage.open(name)
                except FileNotFoundError:
                    continue
                with image:
                    writer.add_file(name, image)
        lost = needed - set(writer.manifest.files)
        # Otherwise photos were removed after their rows were saved, and the archive would lack
        # their images.
        if not lost or lost <= _images_in_use():
            return writer.manifest, lost


def _images_in_use() -> set[str]:
    return set(Photo.objects.exclude(image="").values_list("image", flat=True))
