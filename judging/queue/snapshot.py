"""Reading a study out of the database. Call these inside `reading`, to see it at one moment."""

import json
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import Any

import numpy as np

from judging.db.bulk import MAX_PARAMETERS, batches, marks, select_columns, stream
from judging.models import Adjudication, Judgment, Study
from scoring.core.assembly import Assembly
from scoring.core.pooling import cut_ranking
from scoring.core.records import JudgmentRecord
from scoring.core.study import StudyData
from scoring.core.taglists import Ints
from scoring.core.tags import normalizer
from scoring.core.tally import GRADES, Assessor, Grades, joined
from scoring.core.votes import PhotoVotes

_GRADE_CODES = {grade.value: code for code, grade in enumerate(GRADES)}


def ranking_cutter(study: Study) -> Callable[[Sequence[str], Container[str]], list[str]]:
    """The study's rule from a stored ranking, and its photo's normalised tags, to the ranking that
    counts.
    """
    # The cache also makes equal tags one object, which saves most of a large study's memory.
    normalize, drop = cache(normalizer(study.normalize)), study.own_tags == Study.OwnTags.DROP
    return lambda ranking, own: cut_ranking(
        ranking, study.depth, normalize=normalize, drop=own if drop else ()
    )


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A study's arrays, and which stored rows they stand for."""

    data: StudyData
    #: The primary keys of photos and members, ascending.
    photo_keys: Ints
    member_keys: Ints
    #: For each of `photo_keys`, the photo's place in `data`.
    places: Ints

    def regraded(self, photo_keys: Sequence[int]) -> "Snapshot":
        """With the grades of these photos read anew."""
        changed = np.zeros(len(self.places), bool)
        changed[self._places(photo_keys)] = True
        parts = [self.data.grades.only(~changed[self.data.grades.photos])]
        for batch in batches(photo_keys, MAX_PARAMETERS):
            parts += [self._grades(model, batch) for model in (Judgment, Adjudication)]
        return replace(self, data=replace(self.data, grades=joined(parts)))

    def _places(self, photo_keys: Sequence[int]) -> Ints:
        return self.places[self.photo_keys.searchsorted(photo_keys)]

    def _grades(self, model: type[Judgment | Adjudication], photo_keys: list[int]) -> Grades:
        photos, tags, members, grades, imported, simulated = select_columns(
            ["photo_id", "tag", "member_id", "grade", "imported", "simulated"],
            f"{model._meta.db_table} WHERE photo_id IN {marks(photo_keys)}",
            photo_keys,
        )
        places, pairs = self._places(photos), self.data.pairs
        return Grades(
            photos=places,
            pairs=pairs.find(places, pairs.codes(tags)),
            assessors=self.member_keys.searchsorted(members).astype(np.int32),
            grades=np.fromiter(map(_GRADE_CODES.__getitem__, grades), np.int8),
            adjudication=np.full(len(places), model is Adjudication),
            imported=np.array(imported, bool),
            simulated=np.array(simulated, bool),
        )


def read_study(study: Study) -> Snapshot:
    """Nothing in it depends on the database, or on the order of storage."""
    assembly = Assembly()
    photos = dict(_add_photos(study, assembly))
    cut = ranking_cutter(study)
    for run in study.runs.all():
        stored = _decoded(
            "SELECT photo_id, tags FROM judging_ranking WHERE run_id = %s", run.pk, first_json=1
        )
        rankings = ((photos[pk][0], cut(tags, photos[pk][1])) for pk, tags in stored)
        assembly.add_run(run.system, rankings, pooled=run.pooled, provenance=run.provenance)
    photo_keys = sorted(photos)
    numbers = [photos.pop(pk)[0] for pk in photo_keys]
    members = list(study.members.order_by("pk"))
    data, places = assembly.finish(
        name=study.slug,
        assessors=[Assessor(each.name, each.excluded, each.unblinded) for each in members],
        depth=study.depth,
        overlap=study.overlap,
        overlap_share=study.overlap_share,
        normalize=study.normalize,
        drop_own_tags=study.own_tags == Study.OwnTags.DROP,
        economy=study.economy,
        shown_fields=study.shown_fields,
        simulated_photos=study.simulated,
    )
    member_keys = np.array([each.pk for each in members], np.int64)
    snapshot = Snapshot(data, np.array(photo_keys, np.int64), member_keys, places[numbers])
    return snapshot.regraded(photo_keys)


def _decoded(sql: str, parameter: int, *, first_json: int) -> Iterator[tuple[Any, ...]]:
    """The rows of a query whose columns from `first_json` on are JSON, and empty lists if NULL."""
    for rows in stream(sql, [parameter]):
        columns: list[Sequence[Any]] = list(zip(*rows, strict=True))
        for place in range(first_json, len(columns)):
            columns[place] = json.loads(f"[{','.join([text or '[]' for text in columns[place]])}]")
        yield from zip(*columns, strict=True)


def _add_photos(
    study: Study, assembly: Assembly
) -> Iterator[tuple[int, tuple[int, tuple[str, ...]]]]:
    """Yields each photo's primary key, with its number in `assembly` and its own tags."""
    normalize = cache(normalizer(study.normalize))
    rows = _decoded(
        'SELECT id, "key", topic, split, overlap, position, p.tags, gold_tags, o.tags, retired,'
        f" {'rankings' if study.economy else 'NULL'} FROM judging_photo p"
        " LEFT JOIN judging_photopool o ON photo_id = id WHERE p.study_id = %s",
        study.pk,
        first_json=6,
    )
    for pk, key, topic, split, overlap, position, tags, gold, pool, retired, rankings in rows:
        own = tuple(map(normalize, tags))
        number = assembly.add_photo(
            key,
            tags=own,
            gold_tags=map(normalize, gold),
            topic=topic,
            split=split,
            overlap=overlap or study.overlap,
            position=-1 if position is None else position,
            pool=pool,
            retired=retired,
            pool_rankings=rankings,
        )
        yield pk, (number, own)


def judgment_records(study: Study) -> Iterator[JudgmentRecord]:
    """Every stored vote and adjudication, counted or not, read as they are asked for.

    They come by photo in the order of import, then by tag and name.
    """
    members = study.members.in_bulk()
    photos = _decoded(
        'SELECT id, "key", o.tags, retired FROM judging_photo p'
        " LEFT JOIN judging_photopool o ON photo_id = id WHERE p.study_id = %s ORDER BY id",
        study.pk,
        first_json=2,
    )
    for batch in batches(photos, 250):
        keys = {pk: key for pk, key, _, _ in batch}
        pools = {pk: PhotoVotes(pool=tags, retired=retired) for pk, _, tags, retired in batch}
        rows: list[tuple[Any, ...]] = [
            (pk, tag, model is Adjudication, members[member].name, members[member], *rest)
            for model in (Judgment, Adjudication)
            for pk, tag, member, *rest in _stored_grades(model, list(keys))
        ]
        rows.sort()
        for pk, tag, ruling, name, member, grade, imported, simulated, when, late, taken in rows:
            time = datetime.fromisoformat(when)
            yield JudgmentRecord(
                photo_id=keys[pk],
                tag=tag,
                grade=GRADES[_GRADE_CODES[grade]],
                assessor=name,
                adjudication=ruling,
                excluded=member.excluded,
                unblinded=member.unblinded,
                simulated=bool(simulated),
                imported=bool(imported),
                late=bool(late),
                judged_at=time if time.tzinfo else time.replace(tzinfo=UTC),
                milliseconds=taken,
                unpooled=not pools[pk].was_pooled(tag),
            )


def _stored_grades(
    model: type[Judgment | Adjudication], photo_keys: list[int]
) -> Iterable[tuple[Any, ...]]:
    """Times are text, in UTC: with the zone from PostgreSQL, and without it from SQLite."""
    columns = ["photo_id", "tag", "member_id", "grade", "imported", "simulated", "judged_at"]
    columns += ["late", "milliseconds"] if model is Judgment else ["false", "CAST(NULL AS integer)"]
    source = f"{model._meta.db_table} WHERE photo_id IN {marks(photo_keys)}"
    return zip(*select_columns(columns, source, photo_keys), strict=True)
