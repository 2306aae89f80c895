"""Reading out what a publication holds beside the report and the qrels."""

from sys import intern
from typing import Any

from judging.models import Prediction, Ranking, Study
from judging.models.studies import DEFAULT_INSTRUCTIONS
from judging.queue.snapshot import judgment_rows
from judging.studies.options import PUBLISHED_SETTINGS
from scoring.core.judgment_rows import as_record
from scoring.core.records import PhotoRecord
from scoring.core.sample import Draw
from scoring.export.pseudonyms import withhold_contacts
from scoring.read.publication.model import (
    TAG_LISTS,
    TEXTS,
    Pool,
    PublishedPhoto,
    PublishedStudy,
    System,
)

_CHUNK = 2000


def published_study(study: Study) -> PublishedStudy:
    """As stored. Needs `reading`."""
    study = Study.objects.get(pk=study.pk)
    runs = {run.pk: run for run in study.runs.order_by("pk")}
    photos = {}
    stored = study.photos.order_by("pk").values("pk", "key", "image_url", *TEXTS, *TAG_LISTS)
    for row in stored.iterator(_CHUNK):
        pk, key = row.pop("pk"), row.pop("key")
        photos[pk] = PublishedPhoto(PhotoRecord(key, **row))
    rankings = Ranking.objects.filter(run__study=study).values_list("photo", "run", "tags")
    for pk, run_id, tags in rankings.iterator(_CHUNK):
        photos[pk].rankings[runs[run_id].system] = _shared(tags)
    pools = study.pools.values_list("pk", "rankings", "retired", "overlap", "position", "draw")
    for pk, pooled, retired, overlap, position, draw in pools.iterator(_CHUNK):
        drawn = _in_order(draw) if draw and study.budget else None
        photos[pk].pool = Pool(list(map(_shared, pooled)), retired, overlap, position, drawn)
    predictions = Prediction.objects.filter(predictor__study=study)
    for pk, name, scores in predictions.values_list("photo", "predictor__name", "scores"):
        photos[pk].predictions[name] = scores
    settings = {name: getattr(study, name) for name in PUBLISHED_SETTINGS}
    published = PublishedStudy(
        name=study.slug,
        settings={name: value for name, value in settings.items() if value is not None},
        sample_closed=study.drawing == Study.Drawing.CLOSED,
        systems=[System(run.system, run.pooled, run.provenance) for run in runs.values()],
        simulated_photos=study.simulated,
        pool_outdated=study.pool_outdated,
        workers={
            each.name: each.left_out_for or [] for each in study.members.filter(is_worker=True)
        },
        check_kinds=study.check_kinds,
        workers_deleted=study.workers_deleted,
        photos={photo.record.id: photo for photo in photos.values()},
    )
    for grade in map(as_record, judgment_rows(study)):
        grade.tag = intern(grade.tag)
        published.photos[grade.photo_id].grades.append(grade)
    if study.instructions != DEFAULT_INSTRUCTIONS:
        names = list(study.members.values_list("name", flat=True))
        withhold_contacts(published, names)
    return published


def _shared(tags: list[str]) -> list[str]:
    """Equal tags as one object, which saves most of a large study's memory."""
    return list(map(intern, tags))


def _in_order(stored: dict[str, Any]) -> Draw:
    """PostgreSQL returns a stored object's keys in an order of its own."""
    return Draw(dict(sorted(stored["chances"].items())), stored["drawn"], stored["known"])
