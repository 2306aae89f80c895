"""Filling a draft with a published study."""

import secrets
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime

from judging.assessing.grades import GRADED
from judging.db.bulk import as_json, as_time, insert
from judging.db.transactions import in_turns, writing
from judging.models import Adjudication, GradeChange, Judgment, Photo, Ranking, Study
from judging.models.handles import new_handle
from judging.people.members import free_name
from judging.people.names import valid_name
from judging.queue import workload
from judging.queue.overlap import position_with_overlap
from judging.queue.sample import set_drawing, store_draw
from judging.runs.importing import rankings_digest
from judging.runs.pool import store_pools
from judging.runs.predictions import store_predictions
from scoring.core.records import JudgmentRecord
from scoring.export.pseudonyms import number_in
from scoring.read.publication.model import TAG_LISTS, TEXTS, Pool, PublishedPhoto, PublishedStudy
from scoring.support.progress import Progress

#: Grades and rankings that one transaction takes: about a tenth of a second.
_ROWS_AT_ONCE = 3000


def fill_draft(draft: Study, published: PublishedStudy, progress: Progress) -> None:
    """The draft must have the study's settings already."""
    runs, members = _add_runs(draft, published), _add_assessors(draft, published)
    models = _add_predictors(draft, published)
    done = 0
    for batch in _batches(published):
        with in_turns(), writing(draft) as current:
            photos = _add_photos(current, batch)
            rankings = (
                (runs[system], pk, as_json(tags))
                for pk, photo in photos.items()
                for system, tags in photo.rankings.items()
            )
            insert(Ranking, ["run_id", "photo_id", "tags"], rankings)
            for name in models:
                rows = [(pk, photo.predictions.get(name)) for pk, photo in photos.items()]
                store_predictions(current, rows, name)
            _add_grades(photos, members, current.created_at)
            _add_pools(current, {pk: photo.pool for pk, photo in photos.items() if photo.pool})
        done += len(batch)
        progress("Storing the study", done, len(published.photos))
    with writing(draft) as current:
        current.check_kinds = published.check_kinds
        current.workers_deleted = published.workers_deleted
        current.save(update_fields=["check_kinds", "workers_deleted"])
        if current.budget and current.pools.exists():
            drawing = Study.Drawing.CLOSED if published.sample_closed else Study.Drawing.WAITING
            set_drawing(current, drawing, published.grades_drawn())


def _add_predictors(draft: Study, published: PublishedStudy) -> list[str]:
    counts: Counter[str] = Counter()
    for photo in published.photos.values():
        counts.update({name: len(scores) for name, scores in photo.predictions.items()})
    with writing(draft):
        for name, count in counts.items():
            draft.predictors.create(name=valid_name(name, "model’s name"), tag_count=count)
    return list(counts)


def assessors(published: PublishedStudy) -> dict[str, JudgmentRecord]:
    """One grade of each, by name, in the order of their numbers."""
    found = {grade.assessor or "": grade for grade in published.grades()}
    return {name: found[name] for name in sorted(found, key=number_in)}


def _batches(published: PublishedStudy) -> Iterator[list[PublishedPhoto]]:
    batch, rows = [], 0
    for photo in published.photos.values():
        batch.append(photo)
        rows += len(photo.grades) + len(photo.rankings)
        if rows >= _ROWS_AT_ONCE or len(batch) == workload.BATCH:
            yield batch
            batch, rows = [], 0
    if batch:
        yield batch


def _add_runs(draft: Study, published: PublishedStudy) -> dict[str, int]:
    runs = {}
    for system in published.systems:
        rankings = {
            key: photo.rankings[system.name]
            for key, photo in published.photos.items()
            if system.name in photo.rankings
        }
        digest = rankings_digest(rankings)
        with writing(draft):
            runs[system.name] = draft.runs.create(
                system=system.name,
                digest=digest,
                photo_count=len(rankings),
                pooled=system.pooled,
                provenance=system.provenance,
            ).pk
    return runs


def _add_assessors(draft: Study, published: PublishedStudy) -> dict[str, int]:
    """Without accounts or links. The importing admin gives way, if a pseudonym is their name."""
    people = assessors(published)
    with writing(draft):
        admins = list(draft.members.all())
        draft.members.update(name=new_handle())
        members = {
            name: draft.members.create(
                name=name,
                excluded=grade.excluded,
                unblinded=grade.unblinded,
                is_worker=name in published.workers,
                left_out_for=published.workers.get(name),
            ).pk
            for name, grade in people.items()
        }
        for admin in admins:
            admin.name = free_name(draft, admin.name)
            admin.save()
    return members


def _add_photos(study: Study, batch: list[PublishedPhoto]) -> dict[int, PublishedPhoto]:
    """Returns them by primary key."""
    columns = ["study_id", "key", "handle", "image", "image_digest", "image_url"]
    rows = []
    for record in (photo.record for photo in batch):
        texts = [getattr(record, name) or "" for name in TEXTS]
        lists = [as_json(getattr(record, name) or []) for name in TAG_LISTS]
        rows.append(
            (study.pk, record.id, new_handle(), "", "", record.image_url or "", *texts, *lists)
        )
    insert(Photo, [*columns, *TEXTS, *TAG_LISTS], rows)
    stored = study.photos.filter(key__in=[photo.record.id for photo in batch])
    numbers = dict(stored.values_list("key", "pk"))
    return {numbers[photo.record.id]: photo for photo in batch}


def _add_grades(
    photos: Mapping[int, PublishedPhoto], members: Mapping[str, int], time: datetime
) -> None:
    """Each stays imported or not, as it was, since a report tells which grades were blind."""
    when = as_time(time)
    votes, rulings, history = [], [], []
    for pk, photo in photos.items():
        for each in photo.grades:
            member = members[each.assessor or ""]
            row = (pk, member, each.tag, str(each.grade), each.imported, each.simulated, when)
            history.append((*row, each.adjudication, 0))
            if each.adjudication:
                rulings.append(row)
            else:
                votes.append((*row, each.late, each.milliseconds))
    insert(Judgment, [*GRADED, "late", "milliseconds"], votes)
    insert(Adjudication, GRADED, rulings)
    insert(GradeChange, [*GRADED, "adjudication", "stamp"], history)


def _add_pools(study: Study, pools: Mapping[int, Pool]) -> None:
    rows = []
    for pk, pool in pools.items():
        position = pool.position
        if position is None:
            position = position_with_overlap(secrets.randbits(52), several=pool.overlap > 1)
        rows.append((pk, pool.tags, pool.rankings, pool.retired, position, pool.overlap))
    store_pools(study, rows)
    for pk, pool in pools.items():
        if pool.draw:
            store_draw(pk, pool.draw)
    workload.refresh(study, pools)
