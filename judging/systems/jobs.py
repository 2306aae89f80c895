"""The jobs that make baseline runs, tune them, and draw a sample.

Options are the services' arguments, by name.
"""

from typing import Any

from judging.jobs.kinds import JobInput
from judging.jobs.summary import Summary
from judging.photos.sampling import sample_photos
from judging.systems.recommending import CorpusFile, recommend_runs, tune_runs
from scoring.read.photos import read_photos

_SHARED = ("strategies", "once_per_owner", "prefix", "replace")


def recommend(job: JobInput) -> Summary:
    return recommend_runs(**_arguments(job, *_SHARED, "parameters"), corpus=_corpus(job))


def tune(job: JobInput) -> Summary:
    own = ("grid", "measures", "ignore_judgments", "hide", "seed", "all_settings", "store")
    return tune_runs(**_arguments(job, *_SHARED, *own), corpus=_corpus(job))


def sample(job: JobInput) -> Summary:
    photos = None
    if job.files:
        separator = job.options.get("tag_separator") or None
        photos = read_photos(
            [job.folder], root=job.folder, tag_separator=separator, progress=job.progress
        )
    return sample_photos(
        **_arguments(job, "remove_others", "replace", "skip_broken", "replace_images"),
        design=_given(job, "size", "train", "topics", "hold_out", "seed"),
        photos=photos,
    )


def _given(job: JobInput, *names: str) -> dict[str, Any]:
    return {name: job.options[name] for name in names if job.options.get(name) is not None}


def _arguments(job: JobInput, *names: str) -> dict[str, Any]:
    return {
        "study": job.study,
        "dry_run": job.dry_run,
        "progress": job.progress,
        **_given(job, *names),
    }


def _corpus(job: JobInput) -> CorpusFile | None:
    if not job.files:
        return None
    names = sorted(path.name for path in job.files)
    name = (
        " and ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1:,} other files"
    )
    path = job.files[0] if len(names) == 1 else job.folder
    return CorpusFile(path, name, job.options.get("tag_separator") or None, root=job.folder)
