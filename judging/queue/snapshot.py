"""Reading a study out of the database, as it is at one moment."""

import sys
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from judging.db.transactions import reading
from judging.models import Adjudication, Judgment, Photo, Ranking, Study
from judging.queue.votes import load_votes, stored_pools
from scoring.core.grades import Grade
from scoring.core.pooling import cut_ranking
from scoring.core.records import JudgmentRecord
from scoring.core.study import StudyData, StudyPhoto, StudyRun
from scoring.core.tags import normalizer

CHUNK = 5000


def ranking_cutter(study: Study) -> Callable[[Sequence[str], Container[str]], list[str]]:
    """The study's rule from a stored ranking, and its photo's normalised tags, to the ranking that
    counts.
    """
    # The cache also makes equal tags one object, which saves most of a large study's memory.
    normalize, drop = cache(normalizer(study.normalize)), study.own_tags == Study.OwnTags.DROP
    return lambda ranking, own: cut_ranking(
        ranking, study.depth, normalize=normalize, drop=own if drop else ()
    )


def study_data(
    study: Study, *, with_runs: bool = True, only: QuerySet[Any, Any] | None = None
) -> StudyData:
    """Photos come in the order of their import, and runs by name. Neither depends on the database.

    `only` is a query for the primary keys of the photos to read.
    """
    with reading():
        study = Study.objects.get(pk=study.pk)
        chosen = study.photos.all() if only is None else study.photos.filter(pk__in=only)
        photos = _photos(study, chosen)
        voters = list(study.members.filter(Exists(Judgment.objects.filter(member=OuterRef("pk")))))
        return StudyData(
            name=study.slug,
            photos=list(photos.values()),
            runs=_runs(study, photos) if with_runs else [],
            depth=study.depth,
            overlap=study.overlap,
            overlap_share=study.overlap_share,
            normalize=study.normalize,
            drop_own_tags=study.own_tags == Study.OwnTags.DROP,
            economy=study.economy,
            shown_fields=study.shown_fields,
            simulated_photos=study.simulated,
            unblinded=sorted(m.name for m in voters if m.unblinded and not m.excluded),
            excluded=sorted(m.name for m in voters if m.excluded),
            unpooled_votes=sum(
                not vote.excluded for photo in photos.values() for _, vote in photo.uncounted
            ),
        )


def _photos(study: Study, chosen: QuerySet[Photo]) -> dict[int, StudyPhoto]:
    """By primary key, with their votes."""
    normalize = cache(normalizer(study.normalize))
    photos: dict[int, StudyPhoto] = {}
    columns = ["pk", "key", "tags", "gold_tags", "topic", "split"]
    columns += ["pool__overlap", "pool__tags", "pool__retired"]
    if study.economy:
        columns.append("pool__rankings")
    for row in chosen.order_by("pk").values(*columns).iterator(CHUNK):
        photos[row["pk"]] = StudyPhoto(
            id=row["key"],
            tags=list(dict.fromkeys(map(normalize, row["tags"]))),
            gold_tags=list(dict.fromkeys(map(normalize, row["gold_tags"]))),
            topic=row["topic"],
            split=row["split"],
            overlap=row["pool__overlap"] or study.overlap,
            pool=list(map(sys.intern, row["pool__tags"] or ())),
            retired=row["pool__retired"] or (),
            pool_rankings=row.get("pool__rankings"),
        )
    load_votes(photos)
    for photo in photos.values():
        # The databases give rows in different orders.
        photo.votes = dict(sorted(photo.votes.items()))
        photo.adjudications = dict(sorted(photo.adjudications.items()))
    return photos


def _runs(study: Study, photos: dict[int, StudyPhoto]) -> list[StudyRun]:
    cut, runs = ranking_cutter(study), sorted(study.runs.all(), key=lambda run: run.system)
    rankings: dict[int, dict[str, list[str]]] = {run.pk: {} for run in runs}
    rows = (
        Ranking.objects.filter(run__study=study)
        .order_by("run", "photo")
        .values_list("run", "photo", "tags")
    )
    for run_id, pk, tags in rows.iterator(CHUNK):
        if photo := photos.get(pk):
            rankings[run_id][photo.id] = cut(tags, photo.tags)
    return [StudyRun(run.system, rankings[run.pk], run.pooled, run.provenance) for run in runs]


def judgment_records(study: Study) -> Iterator[JudgmentRecord]:
    """Every stored vote and adjudication, counted or not.

    They come by photo in the order of import, then by tag and name.
    """
    with reading():
        keys: dict[int, str] = dict(study.photos.values_list("pk", "key"))
        members = study.members.in_bulk()
        pools = stored_pools(study)
        columns = ("photo", "tag", "member", "grade", "imported", "simulated", "judged_at")
        votes = Judgment.objects.filter(photo__study=study).values_list(
            *columns, "late", "milliseconds"
        )
        rulings = Adjudication.objects.filter(photo__study=study).values_list(*columns)
        rows: list[tuple[Any, ...]] = [(False, *row) for row in votes.iterator(CHUNK)]
        rows += [(True, *row, False, None) for row in rulings]
    rows.sort(key=lambda row: (row[1], row[2], row[0], members[row[3]].name))
    for adjudication, pk, tag, member_id, grade, imported, simulated, when, late, taken in rows:
        member = members[member_id]
        yield JudgmentRecord(
            photo_id=keys[pk],
            tag=tag,
            grade=Grade(grade),
            assessor=member.name,
            adjudication=adjudication,
            excluded=member.excluded,
            unblinded=member.unblinded,
            simulated=simulated,
            imported=imported,
            late=late,
            judged_at=when,
            milliseconds=taken,
            unpooled=not pools[pk].was_pooled(tag),
        )
