"""Reading a study out of the database, as it is at one moment."""

import sys
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache
from typing import Any

from django.db.models import QuerySet

from judging.db.transactions import reading
from judging.models import Adjudication, Judgment, Photo, Ranking, Study
from scoring.core.grades import Grade
from scoring.core.pooling import cut_ranking
from scoring.core.records import JudgmentRecord
from scoring.core.study import StudyData, StudyPhoto, StudyRun, Vote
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
        photos, pooled = _photos(study, chosen)
        members = list(study.members.order_by("pk"))
        names = {member.pk: member.name for member in members}
        excluded = {member.pk for member in members if member.excluded}

        @cache
        def vote(member_id: int, grade: str, imported: bool, simulated: bool) -> Vote:
            return Vote(names[member_id], Grade(grade), imported, simulated)

        unpooled, voters = 0, set()
        for model in (Judgment, Adjudication):
            grades = model.objects.filter(photo__in=chosen).order_by("photo", "member", "tag")
            rows = grades.values_list("photo", "tag", "member", "grade", "imported", "simulated")
            for pk, tag, member_id, *rest in rows.iterator(CHUNK):
                if model is Judgment:
                    voters.add(member_id)
                    if member_id in excluded:
                        continue
                if tag not in pooled[pk]:
                    unpooled += 1
                elif model is Judgment:
                    photos[pk].votes.setdefault(sys.intern(tag), []).append(vote(member_id, *rest))
                else:
                    photos[pk].adjudications[tag] = vote(member_id, *rest)
        for photo in photos.values():
            # The databases sort text differently.
            photo.votes = dict(sorted(photo.votes.items()))
            photo.adjudications = dict(sorted(photo.adjudications.items()))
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
            unblinded=sorted(m.name for m in members if m.unblinded and m.pk in voters - excluded),
            excluded=sorted(names[pk] for pk in excluded & voters),
            unpooled_votes=unpooled,
        )


def _photos(
    study: Study, chosen: QuerySet[Photo]
) -> tuple[dict[int, StudyPhoto], dict[int, Sequence[str]]]:
    """By primary key: the photos, and the tags of each that are or once were pooled."""
    normalize = cache(normalizer(study.normalize))
    photos: dict[int, StudyPhoto] = {}
    pooled: dict[int, Sequence[str]] = {}
    rows = chosen.order_by("pk").values_list(
        "pk",
        "key",
        "tags",
        "gold_tags",
        "topic",
        "split",
        "pool__overlap",
        "pool__tags",
        "pool__retired",
    )
    for pk, key, tags, gold, topic, split, overlap, pool, retired in rows.iterator(CHUNK):
        own, gold = (list(dict.fromkeys(map(normalize, listed))) for listed in (tags, gold))
        pool = list(map(sys.intern, pool or ()))
        photos[pk] = StudyPhoto(key, own, gold, topic, split, overlap or study.overlap, pool)
        pooled[pk] = pool + retired if retired else pool
    return photos, pooled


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
    """Every stored vote and adjudication, counted or not: by photo in the order of import, then by
    tag and name.
    """
    with reading():
        keys: dict[int, str] = dict(study.photos.values_list("pk", "key"))
        members = study.members.in_bulk()
        columns = ("photo", "tag", "member", "grade", "imported", "simulated", "judged_at")
        votes = Judgment.objects.filter(photo__study=study).values_list(
            *columns, "late", "milliseconds"
        )
        rulings = Adjudication.objects.filter(photo__study=study).values_list(*columns)
        rows = [(False, *row) for row in votes.iterator(CHUNK)] + [
            (True, *row, False, None) for row in rulings
        ]
    rows.sort(key=lambda row: (row[1], row[2], row[0], members[row[3]].name))
    for (
        adjudication,
        pk,
        tag,
        member_id,
        grade,
        imported,
        simulated,
        judged_at,
        late,
        milliseconds,
    ) in rows:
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
            judged_at=judged_at,
            milliseconds=milliseconds,
        )
