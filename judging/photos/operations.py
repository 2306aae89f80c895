"""Importing photos and drawing a sample, from files."""

from typing import Any

from judging.jobs.operations import Operation, Work
from judging.jobs.summary import Summary
from judging.models import Role
from judging.photos.importing import import_photos
from judging.photos.options import ImportOptions, SampleOptions
from judging.photos.sampling import sample_photos
from scoring.core.records import PhotoRecord, Reading
from scoring.read.given.options import PHOTO_ROLES
from scoring.read.photos import read_photos


def _read(work: Work[Any]) -> Reading[PhotoRecord]:
    paths = [work.folder] if work.folder else work.files
    photos = read_photos(paths, root=work.folder, hints=work.hints, progress=work.progress)
    photos.warnings += work.hints.unused()
    return photos


def _import(work: Work[ImportOptions]) -> Summary:
    return import_photos(
        study=work.study,
        photos=_read(work),
        skip_broken=work.options.skip_broken,
        replace_images=work.options.replace_images,
        dry_run=work.dry_run,
        progress=work.progress,
    )


def _sample(work: Work[SampleOptions]) -> Summary:
    return sample_photos(
        study=work.study,
        photos=_read(work) if work.files else None,
        options=work.options,
        dry_run=work.dry_run,
        progress=work.progress,
    )


IMPORT_PHOTOS = Operation(
    name="import_photos",
    title="Import photos",
    role=Role.ADMIN,
    options=ImportOptions,
    run=_import,
    page="photos",
    confirm="Import these photos",
    hint_files=("vocabulary",),
    column_roles=PHOTO_ROLES,
)
SAMPLE = Operation(
    name="sample",
    title="Draw a sample",
    role=Role.ADMIN,
    options=SampleOptions,
    run=_sample,
    page="sample",
    confirm="Import this sample",
    hint_files=("vocabulary",),
    column_roles=PHOTO_ROLES,
)
