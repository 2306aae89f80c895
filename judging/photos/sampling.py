"""Drawing a study's photos from a larger set, or from those that it has."""

from collections.abc import Mapping, Sequence
from typing import Any

from judging.db.changes import refresh_whole
from judging.jobs.summary import Summary
from judging.models import GradeChange, Study
from judging.photos.importing import import_photos, undoes_hold_out
from judging.photos.options import SampleOptions
from judging.photos.removal import remove_photos
from scoring.core.records import PhotoRecord, Reading
from scoring.errors import InputError, counted, quoted, some
from scoring.support.progress import Progress, silent
from scoring.systems.sampling import Sample, sample


def draw(photos: Reading[PhotoRecord], options: SampleOptions, normalize: str = "") -> Sample:
    return sample(
        photos.records,
        options.size,
        train=options.train,
        topics=options.topics,
        hold_out=options.hold_out,
        seed=options.seed,
        normalize=normalize,
        uniform=options.uniform,
    )


def sample_summary(drawn: Sample) -> Summary:
    available = sum(row.available for row in drawn.classes)
    train, test = sum(row.train for row in drawn.classes), sum(row.test for row in drawn.classes)
    topics = sum(1 for topic, number in drawn.topics.items() if topic and number)
    source = f" from {counted(topics, 'topic')}" if topics else ""
    table = [["Class", "Available", "Train", "Test"]]
    for name, *numbers in [*drawn.classes, ("All", available, train, test)]:
        table.append([name, *(f"{number:,}" for number in numbers)])
    classes = {
        row.tag_class: {"available": row.available, "train": row.train, "test": row.test}
        for row in drawn.classes
    }
    return Summary(
        f"{counted(train + test, 'photo')} drawn{source}: {train:,} train, {test:,} test.",
        notes=list(drawn.notes),
        warnings=list(drawn.warnings),
        table=table,
        data={
            "photos": train + test,
            "train": train,
            "test": test,
            "classes": classes,
            "topics": drawn.topics,
        },
    )


def sample_photos(
    *,
    study: Study,
    photos: Reading[PhotoRecord] | None = None,
    options: SampleOptions,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Summary:
    """Import a sample of `photos`; without them, draw from the study's own.

    The study's other photos lose their split, unless the options have them removed.
    """
    refresh_whole(study)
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
    drawn = draw(photos, options, study.normalize)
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
    if moved and not options.replace:
        summary.confirmations["replace"] = (
            f"Change the present split of {counted(len(moved), 'photo')} ({some(moved)})"
        )
    if not dry_run:
        summary.require_confirmations()
    imported = import_photos(
        study=study,
        photos=Reading(records, photos.notes, photos.warnings),
        skip_broken=options.skip_broken,
        replace_images=options.replace_images,
        dry_run=dry_run,
        progress=progress,
    )
    summary.notes[:0] = imported.notes
    summary.warnings += imported.warnings
    summary.problems = imported.problems
    summary.confirmations |= imported.confirmations

    rest = counted(len(others), "other photo")
    if others and not options.remove_others:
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
        if undoes_hold_out(photo, known[photo.id]):
            raise InputError(
                f"This draw would show tags of photo {quoted(photo.id)} that the study holds out "
                "as gold tags. Hold tags out again, or draw the sample into a new study. Nothing "
                "was stored."
            )
    tuned = [system for system, provenance in runs.items() if provenance.get("tuned_on")]
    leaves_training = any(
        known[photo.id]["split"] == "train" and photo.split != "train" for photo in photos
    )
    if tuned and leaves_training:
        raise InputError(
            f"This draw moves photos out of the train split, on which {some(tuned)} had their "
            "parameters tuned. Remove the tuned runs first. Nothing was stored."
        )
    taught = [system for system, provenance in runs.items() if provenance.get("learnt_from")]
    if taught and leaves_training:
        raise InputError(
            f"This draw moves photos out of the train split, whose tags {some(taught)} made use "
            "of. Remove those runs first, and make them again afterwards. Nothing was stored."
        )
