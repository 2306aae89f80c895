"""Uploaded files on their way to a job. They wait in storage, since another machine may run it."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from judging.models import Job
from scoring.errors import InputError, quoted
from scoring.support.filenames import safe_upload_name


def keep_uploads(job: Job, files: Sequence["UploadedFile[bytes]"]) -> None:
    job.files = [safe_upload_name(file.name or "") for file in files]
    seen = set()
    for name in job.files:
        if name.casefold() in seen:
            raise InputError(
                f"Two of the files are named {quoted(name)}. Rename one, and upload them again."
            )
        seen.add(name.casefold())
    for index, file in enumerate(files):
        default_storage.save(job.upload_name(index), file)


def lay_out_uploads(job: Job, folder: Path) -> list[Path]:
    paths = [folder / name for name in job.files]
    for index, path in enumerate(paths):
        try:
            os.link(default_storage.path(job.upload_name(index)), path)
        except (NotImplementedError, OSError):
            with default_storage.open(job.upload_name(index)) as source, path.open("wb") as target:
                shutil.copyfileobj(source, target)
    return paths


def delete_uploads(job: Job) -> None:
    for index in range(len(job.files)):
        default_storage.delete(job.upload_name(index))
    if job.files:
        with suppress(OSError):
            default_storage.delete(f"uploads/{job.handle}")
