"""Making a study from a publication."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DatabaseError

from judging.jobs.summary import Summary
from judging.models import Study
from judging.people.names import valid_name
from judging.publication.drafts import delete_draft, delete_old_drafts, empty_draft, new_draft
from judging.publication.storing import assessors, fill_draft
from judging.studies.editing import check_new_name, name_study, update_study
from judging.studies.options import PUBLISHED_SETTINGS, StudySettings
from scoring.errors import InputError, counted, quoted, some
from scoring.read.publication.folder import REMEDY
from scoring.read.publication.model import PublishedStudy
from scoring.read.publication.opening import open_publication
from scoring.support.options import declared
from scoring.support.progress import Progress, silent


def import_study(
    *,
    path: Path,
    source: str,
    name: str | None = None,
    draft: Study | None = None,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Summary:
    """Make the study that the zip at `path` holds, whole or not at all.

    `source` is what messages call the zip. A job brings its own `draft`, which outlives a failure.
    """
    if name:
        check_new_name(name)
    scratch = path.parent if draft else settings.TEMP_DIR
    with open_publication(path, name=source, scratch=scratch, progress=progress) as publication:
        published = publication.study
        name = name or _own_name(published, "" if draft else " The option is --name.")
        _check(published, source)
        publication.read_contents()
    for assessor in assessors(published):
        valid_name(assessor)
    summary = _summary(published, name, dry_run)
    if not dry_run:
        _store(published, name, draft, progress)
    return summary


def _own_name(published: PublishedStudy, hint: str) -> str:
    try:
        check_new_name(published.name)
    except InputError as error:
        raise InputError(f"{error}{hint}") from None
    return published.name


def _check(published: PublishedStudy, source: str) -> None:
    """What only a stored study limits."""
    options = declared(StudySettings)
    try:
        for key, value in published.settings.items():
            if key not in PUBLISHED_SETTINGS:
                raise InputError(f"this Tagpool has no setting {quoted(key)}.")
            items = value if options[key].many and isinstance(value, list) else [value]
            if options[key].many != isinstance(value, list) or any(
                type(item) is not options[key].type for item in items
            ):
                raise InputError(f"the setting {key} cannot be {quoted(str(value))}.")
        StudySettings(**published.settings)
        for system in published.systems:
            valid_name(system.name, "system’s name")
    except InputError as error:
        raise InputError(f"{error} {REMEDY}", file=source) from None


def _store(published: PublishedStudy, name: str, kept: Study | None, progress: Progress) -> None:
    delete_old_drafts()
    draft = kept or new_draft()
    try:
        update_study(study=draft, **published.settings)
        fill_draft(draft, published, progress)
        is_outdated = published.pool_outdated or not all(s.pooled for s in published.systems)
        name_study(
            draft=draft, slug=name, simulated=published.simulated_photos, pool_outdated=is_outdated
        )
    except BaseException:
        # If the database has failed, that is the error to report. The draft goes when it is old.
        with suppress(DatabaseError):
            (empty_draft if kept else delete_draft)(draft)
        raise


def _summary(published: PublishedStudy, name: str, dry_run: bool) -> Summary:
    photos, people = published.photos.values(), assessors(published)
    data: dict[str, Any] = {
        "study": name,
        "format": published.version,
        "photos": len(photos),
        "systems": [system.name for system in published.systems],
        "grades": sum(len(photo.grades) for photo in photos),
        "assessors": len(people),
        "simulated_grades": published.simulated_grades(),
        "provisional": published.provisional,
        "photos_without_image": sum(not photo.record.image_url for photo in photos),
    }
    return Summary(
        f"{'Found' if dry_run else 'Imported'} the study {quoted(name)}: "
        f"{counted(data['photos'], 'photo')}, {counted(len(data['systems']), 'system')}, and "
        f"{counted(data['grades'], 'grade')} by {counted(len(people), 'assessor')}.",
        notes=list(_notes(published, data, list(people))),
        warnings=[*_cautions(published, data), *published.warnings],
        data=data,
    )


def _notes(published: PublishedStudy, data: dict[str, Any], people: list[str]) -> Iterator[str]:
    selection = published.selection
    for part in ("split", "topic"):
        if selection[part]:
            yield f"The zip holds only the {part} {quoted(selection[part])} of its study."
    if published.provisional and selection["unjudged"] == "not-good":
        yield "The zip’s report counts unjudged tags as not good. Choose that to get its scores."
    unpooled = {system.name for system in published.systems if not system.pooled}
    if named := sorted(unpooled.intersection(selection["systems"])):
        yield (
            f"The zip’s report includes {some(named, 10)}, which is not pooled. "
            "Choose the systems to get its scores."
        )
    lacking = data["photos_without_image"]
    images = f" For that, add the images of {counted(lacking, 'photo')}." if lacking else ""
    yield (
        "To score another system, add its run, pool again and invite assessors. "
        f"Only its new tags will need judging.{images}"
    )
    if people:
        yield (
            f"The study’s assessors are {some(people)}. Invite yours under other names, "
            "so that their grades stay apart."
        )


def _cautions(published: PublishedStudy, data: dict[str, Any]) -> Iterator[str]:
    if published.simulated_photos:
        yield "The photos are simulated."
    if data["simulated_grades"]:
        yield f"Simulated, not given by people: {counted(data['simulated_grades'], 'grade')}."
    if published.sampled:
        yield (
            "The study has a budget, and only a sample of its tags is judged. After pooling a "
            "new system, raise the budget."
        )
    if published.provisional:
        yield "Provisional: judging was not complete when the zip was made."
