"""Drawing a study's photos from a larger set, or from those that it has."""

from collections.abc import Mapping, Sequence
from typing import Any

from judging.jobs.summary import Summary
from judging.models import GradeChange, Study
from judging.photos.importing import import_photos
from judging.photos.removal import remove_photos
from scoring.core.records import PhotoRecord, Reading
from scoring.errors import InputError, counted, quoted, some
from scoring.support.progress import Progress, silent
from scoring.systems.sampling import Sample, sample


def sample_summary(drawn: Sample) -> Summary:
    available, train, test = (
        sum(getattr(row, key) for row in drawn.classes) for key in ("available", "train", "test")
    )
    topics = sum(1 for topic, number in drawn.topics.items() if topic and number)
    source = f" from {counted(topics, 'topic')}" if topics else ""
    return Summary(
        f"{counted(train + test, 'photo')} drawn{source}: {train:,} train, {test:,} test.",
        notes=list(drawn.notes),
        warnings=list(drawn.warnings),
        table=[
            ["Class", "Available", "Train", "Test"],
            *(
                [name, *(f"{n:,}" for n in rest)]
                for name, *rest in [*drawn.classes, ("All", available, train, test)]
            ),
        ],
        data={
            "photos": train + test,
            "train": train,
            "test": test,
            "classes": {
                name: {"available": n, "train": a, "test": b} for name, n, a, b in drawn.classes
            },
            "topics": drawn.topics,
        },
    )


def sample_photos(
    *,
    study: Study,
    photos: Reading[PhotoRecord] | None = None,
    design: Mapping[str, Any],
    remove_others: bool = False,
    replace: bool = False,
    skip_broken: bool = False,
    replace_images: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Summary:
    """Import a sample of `photos`; without them, draw from the study's own.

    `design` holds the arguments of `sample`.

    The study's other photos lose their split, or with `remove_others` are removed.
    """
    study.refresh_from_db()
    columns = ("tags", "shown_tags", "gold_tags", "topic", "split")
    known = {row.pop("key"): row for row in study.photos.order_by("pk").values("key", *columns)}
    if photos is None:
        if not known:
            raise InputError(
                "The study has no photos to draw from. "
                "Give a larger set of photos, or import one first."
            )
        photos = Reading(
            [
                PhotoRecord(key, **{**row, "shown_tags": row["shown_tags"] or None})
                for key, row in known.items()
            ]
        )
    drawn = sample(photos.records, **design, normalize=study.normalize)
    ids = {photo.id for photo in drawn.photos}
    others = [key for key in known if key not in ids]
    records = [
        *drawn.photos,
        *(PhotoRecord(key, split="") for key in others if known[key]["split"]),
    ]
    present = [photo for photo in records if photo.id in known]
    _check_still_fair(study, present, known)

    summary = sample_summary(drawn)
    moved = [photo.id for photo in present if known[photo.id]["split"] not in ("", photo.split)]
    if moved and not replace:
        summary.confirmations["replace"] = (
            f"Change the present split of {counted(len(moved), 'photo')} ({some(moved)})"
        )
    if not dry_run:
        summary.require_confirmations()
    imported = import_photos(
        study=study,
        photos=Reading(records, photos.notes, photos.warnings),
        skip_broken=skip_broken,
        replace_images=replace_images,
        dry_run=dry_run,
        progress=progress,
    )
    summary.notes[:0] = imported.notes
    summary.warnings += imported.warnings
    summary.problems = imported.problems
    summary.confirmations |= imported.confirmations

    rest = counted(len(others), "other photo")
    if others and not remove_others:
        summary.warnings.append(
            f"The study keeps {rest} ({some(others)}), in neither split. Such photos are pooled "
            "and judged too, unless you draw again and have them removed (--remove-others)."
        )
    elif others and dry_run:
        summary.warnings.append(
            f"This removes the study’s {rest} ({some(others)}), except any with grades."
        )
    elif others:
        removed = remove_photos(study=study, photos=study.photos.filter(split=""))
        summary.notes.append(removed.headline)
        summary.warnings += removed.warnings
    return summary


def _check_still_fair(
    study: Study, photos: Sequence[PhotoRecord], known: Mapping[str, Mapping[str, Any]]
) -> None:
    """Refuse a draw that would let the study's runs be scored on what they have already seen."""
    runs = dict(study.runs.order_by("system").values_list("system", "provenance"))
    retagged = any(
        photo.gold_tags and photo.tags not in (None, known[photo.id]["tags"]) for photo in photos
    )
    if retagged and (runs or GradeChange.objects.filter(photo__study=study).exists()):
        raise InputError(
            "The study’s runs or grades were made with all of the photos’ tags in view, "
            "so none can be held out now. Draw the sample into a new study. Nothing was stored."
        )
    for photo in photos:
        old = known[photo.id]
        if photo.gold_tags is None and set(old["gold_tags"]).difference(old["tags"]).intersection(
            photo.tags or ()
        ):
            raise InputError(
                f"This draw would show tags of photo {quoted(photo.id)} that the study holds out "
                "as gold tags. Hold tags out again, or draw the sample into a new study. Nothing "
                "was stored."
            )
    tuned = [system for system, provenance in runs.items() if provenance.get("tuned_on")]
    if tuned and any(known[photo.id]["split"] == "train" != photo.split for photo in photos):
        raise InputError(
            f"This draw moves photos out of the train split, on which {some(tuned)} had their "
            "parameters tuned. Remove the tuned runs first. Nothing was stored."
        )
