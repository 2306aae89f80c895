"""The files from which `import_study` makes a study again."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict
from typing import Any

from scoring.core.records import PhotoRecord
from scoring.read.publication import model
from scoring.read.publication.model import PublishedStudy


def narrow(study: PublishedStudy, photo_ids: Collection[str], systems: Collection[str]) -> None:
    """Keep only these photos, and these systems if any are named."""
    study.photos = {key: photo for key, photo in study.photos.items() if key in photo_ids}
    if systems and len(systems) < len(study.systems):
        study.systems = [system for system in study.systems if system.name in systems]
        # Also without names, the pools would give away the other systems' rankings.
        study.pool_again()


def study_files(study: PublishedStudy) -> dict[str, Iterable[str]]:
    photos = study.photos.values()
    head = {
        model.VERSION_KEY: model.VERSION,
        "name": study.name,
        "provisional": study.provisional,
        "simulated_photos": study.simulated_photos,
        "simulated_grades": study.simulated_grades(),
        "selection": study.selection,
        "settings": study.settings,
        # PostgreSQL returns a stored object's keys in an order of its own.
        "systems": [json.loads(json.dumps(asdict(each), sort_keys=True)) for each in study.systems],
        "pool_outdated": study.pool_outdated,
        "counts": {
            "photos": len(photos),
            "rankings": sum(1 for _ in _rankings(study)),
            "pools": sum(photo.pool is not None for photo in photos),
            "grades": sum(len(photo.grades) for photo in photos),
        },
    }
    more = {}
    if study.settings.get("budget"):
        head |= {"sampled": study.sampled, "sample_closed": study.sample_closed}
    if study.workers or study.workers_deleted:
        head["crowd"] = {
            "workers": study.workers,
            "check_kinds": study.check_kinds,
            "workers_deleted": study.workers_deleted,
        }
    if count := sum(len(photo.predictions) for photo in photos):
        head["predictions"], more[model.PREDICTIONS_FILE] = count, _lines(_predictions(study))
    return {
        model.STUDY_FILE: [json.dumps(head, indent=2, ensure_ascii=False) + "\n"],
        model.PHOTOS_FILE: _lines(_photo(photo.record) for photo in photos),
        model.RANKINGS_FILE: _lines(_rankings(study)),
        model.POOLS_FILE: _lines(_pools(study)),
        **more,
    }


def _lines(entries: Iterable[dict[str, Any]]) -> Iterator[str]:
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    return (encode(entry) + "\n" for entry in entries)


def _photo(record: PhotoRecord) -> dict[str, Any]:
    fields = {name: getattr(record, name) for name in (*model.TEXTS, *model.TAG_LISTS)}
    return {"photo_id": record.id, "image": record.image_url, **fields}


def _rankings(study: PublishedStudy) -> Iterator[dict[str, Any]]:
    for system in study.systems:
        for key, photo in study.photos.items():
            if system.name in photo.rankings:
                yield {"system": system.name, "photo_id": key, "tags": photo.rankings[system.name]}


def _pools(study: PublishedStudy) -> Iterator[dict[str, Any]]:
    for key, photo in study.photos.items():
        if pool := photo.pool:
            yield {
                "photo_id": key,
                "queue_position": pool.position,
                "overlap": pool.overlap,
                "rankings": pool.rankings,
                "retired": pool.retired,
                **({"draw": pool.draw._asdict()} if pool.draw else {}),
            }


def _predictions(study: PublishedStudy) -> Iterator[dict[str, Any]]:
    for key, photo in study.photos.items():
        for name, scores in sorted(photo.predictions.items()):
            yield {"model": name, "photo_id": key, "scores": dict(sorted(scores.items()))}
