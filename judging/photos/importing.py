"""Adding and updating a study's photos."""

import hashlib
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef

from judging.db.bulk import as_json, insert
from judging.db.changes import later, refresh_whole, revising, steps
from judging.jobs.summary import PREVIEW_PHOTOS, PREVIEW_TAGS, Summary, tracked
from judging.models import GradeChange, Photo, Study
from judging.models.handles import new_handle
from judging.models.studies import has_image
from judging.photos.pairing import Row, has_own_file, pair_images
from judging.photos.stored_images import delete_unused_images, images_changed, store_image
from judging.photos.topics import follow_topics, topic_changes
from judging.queue import workload
from scoring.core.records import PhotoRecord, Reading
from scoring.errors import InputError, counted, quoted, some
from scoring.read.images import display_copy
from scoring.support.progress import Progress, silent

TEXTS = ("title", "description", "owner", "page_url", "licence", "topic", "split", "image_name")
LISTS = ("tags", "shown_tags", "gold_tags")
IMAGE = ("image", "image_digest", "image_url")
COLUMNS = ("key", "handle", *TEXTS, *LISTS, *IMAGE)
BLANK: Row = {**dict.fromkeys(TEXTS + IMAGE, ""), **{name: [] for name in LISTS}}


@dataclass
class _Images:
    """The local images of an import: for each photo id, its values for `IMAGE`."""

    values: dict[str, Row] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    stored: list[str] = field(default_factory=list)


def import_photos(
    *,
    study: Study,
    photos: Reading[PhotoRecord],
    skip_broken: bool = False,
    replace_images: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Summary:
    """Add new photos and update known ones, all or nothing."""
    refresh_whole(study)
    known = {row["key"]: row for row in study.photos.values("id", *COLUMNS)}
    graded = _graded(study)
    pairing = pair_images(photos.records, known, graded)
    for key, old_key in pairing.takes_over.items():
        known[key] = known.pop(old_key)
    topics = topic_changes(pairing.records, known)
    notes = [*pairing.notes(photos.notes), *topics.notes]
    photos = replace(photos, records=topics.records, notes=notes)
    # A photo with only gold tags, as HARRISON gives them, holds nothing out.
    tagged = {key for key, row in known.items() if row["tags"]}
    images = _Images()
    try:
        _read_images(study, photos.records, known, images, store=not dry_run, progress=progress)
        held_out = {
            r.id for r in photos.records if r.id in tagged and undoes_hold_out(r, known[r.id])
        }
        records = (
            replace(r, tags=None, shown_tags=None) if r.id in held_out else r
            for r in photos.records
        )
        rows = [
            _merged(record, known.get(record.id), images.values.get(record.id))
            for record in records
        ]
        changed = [row for row in rows if row != known.get(row["key"])]
        updated = [(known[row["key"]], row) for row in changed if "id" in row]
        swapped = [old for old, new in updated if old["handle"] != new["handle"]]
        summary = _summary(
            photos, rows, len(changed) - len(updated), len(updated), images.problems, dry_run
        )
        if held_out:
            summary.warnings.append(
                f"Kept the present tags of {counted(len(held_out), 'photo')} "
                f"({some(sorted(held_out))}), since the file would bring back tags that are held "
                "out as gold. To change them, give gold_tags too."
            )
        drops = study.own_tags == Study.OwnTags.DROP and study.pools.exists()
        if recut := drops and any(old["tags"] != new["tags"] for old, new in updated):
            summary.warnings.append(
                "The study drops photos’ own tags from the runs, "
                "so new tags change rankings and scores. Pool again."
            )
        if not skip_broken and images.problems:
            summary.confirmations["skip_broken"] = (
                f"Go on without {counted(len(images.problems), 'image')}"
            )
        if not replace_images and (question := _replacing(swapped, graded, pairing.by_name)):
            summary.confirmations["replace_images"] = question
        if dry_run or not (changed or summary.confirmations):
            return summary
        summary.require_confirmations()

        shown = tracked(changed, "Storing photos", progress)
        values = ([row[column] for column in COLUMNS] for row in shown)
        moved = [old["id"] for old, new in updated if old["topic"] != new["topic"]]
        size = workload.photos_per_step(study)
        renamed = [(known[key]["id"], key) for key in pairing.takes_over]
        planned = chain(
            steps(_rename, renamed, workload.BATCH), steps(_store, values, workload.BATCH)
        )
        with revising(study, planned, progress) as current:
            later(current, [follow_topics(topics)])
            if recut:
                current.pool_outdated = True
                current.runs.update(pooled=False)
            later(current, steps(images_changed, [old["id"] for old in swapped], size))
            later(current, steps(workload.refresh, moved, size))
    except BaseException:
        delete_unused_images(study, images.stored)
        raise
    # The replaced copies stay in storage: they are the record of what was judged.
    return summary


def _store(study: Study, photos: list[list[Any]]) -> None:
    """Each has its values for `COLUMNS`."""
    rows = (
        [study.pk, *(as_json(value) if isinstance(value, list) else value for value in values)]
        for values in photos
    )
    insert(Photo, ["study_id", *COLUMNS], rows, key=["study_id", "key"])


def _read_images(
    study: Study,
    records: list[PhotoRecord],
    known: dict[str, Row],
    images: _Images,
    *,
    store: bool,
    progress: Progress,
) -> None:
    copies = {row["image_digest"]: row["image"] for row in known.values() if row["image"]}

    def read(path: Path) -> Row | str:
        try:
            if not path.is_file():
                return "the file is missing."
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            return f"the file cannot be read ({error.strerror})."
        if digest not in copies:
            try:
                copy = display_copy(path)
            except InputError as error:
                return error.problem
            copies[digest] = store_image(study, digest, copy) if store else digest
            if store:
                images.stored.append(copies[digest])
        return {"image": copies[digest], "image_digest": digest, "image_url": ""}

    local = [(record, record.image_path) for record in records if record.image_path]
    # Pillow releases the interpreter lock. Four at once bound the memory that huge images can take.
    workers = ThreadPoolExecutor(min(4, os.cpu_count() or 1))
    try:
        results = workers.map(read, [path for _, path in local])
        for (record, path), result in zip(
            tracked(local, "Checking images", progress), results, strict=True
        ):
            if isinstance(result, str):
                images.problems.append(
                    f"{record.place or quoted(record.id)}: image {quoted(path.name, 100)}: {result}"
                )
            else:
                images.values[record.id] = result
    finally:
        workers.shutdown(cancel_futures=True)


def _merged(record: PhotoRecord, old: Row | None, image: Row | None) -> Row:
    """The photo after the import: what the file says, and otherwise what was there."""
    row = {**(old or BLANK), "key": record.id}
    if record.tags is not None and record.tags != row["tags"]:
        row["shown_tags"] = []
    row.update(
        (name, value) for name in TEXTS + LISTS if (value := getattr(record, name)) is not None
    )
    if image and image["image_digest"] != row["image_digest"]:
        row.update(image)
    # A Flickr response imported after its image file gives the address of the same picture.
    elif record.image_url and record.image_url != row["image_url"] and not has_own_file(row):
        row.update(image="", image_digest="", image_url=record.image_url)
    if not old or any(row[name] != old[name] for name in IMAGE):
        row["handle"] = new_handle()
    return row


def undoes_hold_out(record: PhotoRecord, old: Mapping[str, Any]) -> bool:
    """Whether the record would show tags that the photo holds out as gold tags."""
    held_out = set(old["gold_tags"]).difference(old["tags"])
    return record.gold_tags is None and not held_out.isdisjoint(record.tags or ())


def _has_image(row: Row) -> bool:
    return has_image(row["image"], row["image_url"])


def _graded(study: Study) -> set[int]:
    changes = GradeChange.objects.filter(photo=OuterRef("pk"))
    return set(study.photos.filter(Exists(changes)).values_list("pk", flat=True))


def _replacing(swapped: list[Row], graded: set[int], by_name: list[str]) -> str | None:
    """What someone must agree to before these photos get new images."""
    judged = [row["key"] for row in swapped if row["id"] in graded and _has_image(row)]
    unsure = {row["key"] for row in swapped if has_own_file(row)}.intersection(by_name)
    parts = []
    if judged:
        parts.append(f"{counted(len(judged), 'judged photo')} ({some(judged)}) and keep the grades")
    if others := sorted(unsure.difference(judged)):
        parts.append(f"{counted(len(others), 'photo')} ({some(others)}) by a file of the same name")
    return f"Replace the image of {', and of '.join(parts)}" if parts else None


def _rename(study: Study, ids: list[tuple[int, str]]) -> None:
    """Give photos, by primary key, their new ids."""
    with connection.cursor() as cursor:
        statement = f'UPDATE {Photo._meta.db_table} SET "key" = %s WHERE id = %s'
        cursor.executemany(statement, [(key, pk) for pk, key in ids])


def _summary(
    photos: Reading[PhotoRecord],
    rows: list[Row],
    added: int,
    updated: int,
    problems: list[str],
    dry_run: bool,
) -> Summary:
    unchanged = len(rows) - added - updated
    summary = Summary(
        f"{counted(len(rows), 'photo')} {'found' if dry_run else 'imported'}: "
        f"{added:,} new, {updated:,} updated, {unchanged:,} unchanged.",
        notes=list(photos.notes),
        warnings=list(photos.warnings),
        problems=problems,
        data={"photos": len(rows), "added": added, "updated": updated, "unchanged": unchanged},
    )
    if blank := [row["key"] for row in rows if not _has_image(row)]:
        summary.warnings.append(
            f"No image for {counted(len(blank), 'photo')} ({some(blank)}). "
            "A photo without one can be scored, but is not offered to assessors."
        )
    pairs = zip(photos.records, rows, strict=True)
    if kept := sum(1 for record, row in pairs if record.image_url and has_own_file(row)):
        summary.notes.append(
            f"Kept the local image of {counted(kept, 'photo')} for which an address was given."
        )
    if dry_run:
        header = ["Id", "Image", "Title", "Tags", "Gold tags", "Topic", "Split"]
        summary.table = [header, *map(_preview, rows[:PREVIEW_PHOTOS])]
    return summary


def _preview(row: Row) -> list[str]:
    image = "URL" if row["image_url"] else "none"
    return [
        row["key"],
        "file" if row["image"] else image,
        row["title"][:80],
        " · ".join(row["tags"][:PREVIEW_TAGS]),
        " · ".join(row["gold_tags"][:PREVIEW_TAGS]),
        row["topic"],
        row["split"],
    ]
