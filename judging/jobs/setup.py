"""The jobs that set a study up."""

from pathlib import Path

from judging.jobs.kinds import JobInput
from judging.jobs.summary import Summary
from judging.photos.importing import import_photos
from judging.quality.importing import import_judgments
from judging.runs.importing import import_runs, read_run_files
from judging.runs.pool import build_pool
from scoring.read.judgments import read_judgments
from scoring.read.photos import read_photos


def photos(job: JobInput) -> Summary:
    separator = job.options.get("tag_separator") or None
    return import_photos(
        study=job.study,
        photos=read_photos(
            [job.folder], root=job.folder, tag_separator=separator, progress=job.progress
        ),
        skip_broken=bool(job.options.get("skip_broken")),
        replace_images=bool(job.options.get("replace_images")),
        dry_run=job.dry_run,
        progress=job.progress,
    )


def runs(job: JobInput) -> Summary:
    """With the option `with_ids`, the last file lists the photo ids for runs that are lines of
    tags.
    """
    files: list[Path] = list(job.files)
    ids = files.pop() if job.options.get("with_ids") else None
    found = read_run_files(
        [(path, path.name) for path in files],
        system=job.options.get("system") or None,
        ids=ids,
        tag_separator=job.options.get("tag_separator") or None,
        progress=job.progress,
    )
    replace = bool(job.options.get("replace"))
    return import_runs(
        study=job.study, runs=found, replace=replace, dry_run=job.dry_run, progress=job.progress
    )


def judgments(job: JobInput) -> Summary:
    [path] = job.files
    return import_judgments(
        study=job.study,
        judgments=read_judgments(path, name=path.name),
        source=path.name,
        assessor=job.options.get("assessor") or None,
        replace=bool(job.options.get("replace")),
        dry_run=job.dry_run,
        progress=job.progress,
    )


def pool(job: JobInput) -> Summary:
    return build_pool(study=job.study, dry_run=job.dry_run, progress=job.progress)
