"""Uploaded files on their way to a job. They wait in storage, since another machine may run it."""

import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from judging.models import Job
from scoring.errors import InputError, quoted
from scoring.support.filenames import safe_upload_name

HintFiles = Mapping[str, "UploadedFile[bytes]"]


def keep_uploads(job: Job, files: Sequence["UploadedFile[bytes]"], hint_files: HintFiles) -> None:
    """Add them to the job's. Hint files come last, and a later one replaces one of its kind."""
    seen = set()
    for file in files:
        name = safe_upload_name(file.name or "")
        if name.casefold() in seen:
            raise InputError(
                f"Two of the files are named {quoted(name)}. Rename one, and upload them again."
            )
        seen.add(name.casefold())
    job.options["hint_files"] = [*job.hint_kinds, *hint_files]
    for file in [*files, *hint_files.values()]:
        stored_name = job.upload_name(len(job.files))
        job.files.append(safe_upload_name(file.name or ""))
        # Storage would give another name, if an attempt that failed had left this one.
        default_storage.delete(stored_name)
        default_storage.save(stored_name, file)


def lay_out_uploads(
    job: Job, folder: Path, hint_folder: Path
) -> tuple[list[Path], dict[str, Path]]:
    """The files to read, which are put in `folder`, and the hint files by their kind."""
    files = [folder / name for name in job.input_names]
    hints = [hint_folder / str(index) / name for index, name in enumerate(job.files[len(files) :])]
    for index, path in enumerate(files + hints):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(default_storage.path(job.upload_name(index)), path)
        except (NotImplementedError, OSError):
            with default_storage.open(job.upload_name(index)) as source, path.open("wb") as target:
                shutil.copyfileobj(source, target)
    return files, dict(zip(job.hint_kinds, hints, strict=True))


def delete_uploads(job: Job) -> None:
    for index in range(len(job.files)):
        default_storage.delete(job.upload_name(index))
    if job.files:
        with suppress(OSError):
            default_storage.delete(f"uploads/{job.handle}")
