"""Reading a study out of the database. Call these inside `reading`, to see it at one moment."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from itertools import chain, repeat
from typing import Any

import numpy as np

from judging.db.bulk import MAX_PARAMETERS, batches, marks, select_columns, stream
from judging.models import Adjudication, Judgment, Member, Study
from scoring.core.assembly import Assembly, PhotoColumns
from scoring.core.judgment_rows import JudgmentRow, Verdict
from scoring.core.patterns import narrowed
from scoring.core.pooling import cut_ranking
from scoring.core.sample import Draw, Sample
from scoring.core.study import StudyData
from scoring.core.taglists import Floats, Ints
from scoring.core.tags import normalizer
from scoring.core.tally import GRADES, Assessor, Grades, joined

_PHOTOS = (
    "judging_photo p LEFT JOIN judging_photopool o ON photo_id = id"
    " WHERE p.study_id = %s ORDER BY id"
)
Graded = type[Judgment | Adjudication]


def ranking_cutter(study: Study) -> Callable[[Sequence[str], Container[str]], list[str]]:
    """The study's rule from a stored ranking, and its photo's normalised tags, to the ranking that
    counts.
    """
    normalize = cache(normalizer(study.normalize)) if study.normalize else None
    depth, drop = study.depth, study.own_tags == Study.OwnTags.DROP
    return lambda ranking, own: cut_ranking(
        ranking, depth, normalize=normalize, drop=own if drop else ()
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
        changed[self.places_of(photo_keys)] = True
        parts = [self.data.grades.only(~changed[self.data.grades.photos])]
        for batch in batches(photo_keys, MAX_PARAMETERS):
            parts += [self._grades(model, batch) for model in (Judgment, Adjudication)]
        return replace(self, data=replace(self.data, grades=joined(parts)))

    def with_newcomers(self, study: Study) -> "Snapshot":
        """With the members who have joined since, whose primary keys are the highest."""
        new = list(study.members.filter(pk__gt=self.member_keys.max(initial=0)).order_by("pk"))
        data = replace(self.data, assessors=[*self.data.assessors, *map(_assessor, new)])
        keys = np.array([*self.member_keys, *(each.pk for each in new)], np.int64)
        return replace(self, data=data, member_keys=keys)

    def places_of(self, photo_keys: Sequence[int]) -> Ints:
        return self.places[self.photo_keys.searchsorted(photo_keys)]

    def _grades(self, model: Graded, photo_keys: list[int]) -> Grades:
        photos, tags, kinds = _stored(model, photo_keys)
        members, grades, imported, simulated = _unpacked(np.array(kinds, np.int64))
        places, pairs = self.places_of(photos), self.data.pairs
        return Grades(
            photos=places,
            pairs=pairs.find(places, pairs.codes(tags)),
            assessors=narrowed(self.member_keys.searchsorted(members)),
            grades=grades.astype(np.int8),
            adjudication=np.full(len(places), model is Adjudication),
            imported=imported,
            simulated=simulated,
        )


def _stored(model: Graded, photo_keys: Sequence[int], *more: str) -> list[Any]:
    """Columns of the photos' grades: the photo, the tag, a number for `_unpacked`, and `more`."""
    grade = " ".join(f"WHEN '{grade}' THEN {code}" for code, grade in enumerate(GRADES))
    kind = (
        f"member_id * 16 + CASE grade {grade} END * 4"
        " + CAST(imported AS integer) * 2 + CAST(simulated AS integer)"
    )
    source = f"{model._meta.db_table} WHERE photo_id IN {marks(photo_keys)}"
    return select_columns(["photo_id", "tag", kind, *more], source, photo_keys)


def _unpacked(kind: Any) -> tuple[Any, Any, Any, Any]:
    """The member, the grade's place in `GRADES`, and whether it is imported and simulated.

    They travel as one number, since each column costs about as much as finding the row.
    """
    return kind // 16, kind // 4 % 4, kind // 2 % 2 == 1, kind % 2 == 1


def read_study(study: Study) -> Snapshot:
    """Nothing in it depends on the database, or on the order of storage."""
    snapshot = _without_grades(study)
    sample, predictions = _sample(study, snapshot), _predictions(study, snapshot)
    data = replace(snapshot.data, sample=sample, predictions=predictions)
    snapshot = replace(snapshot, data=data)
    return snapshot.regraded(snapshot.photo_keys.tolist())


def _without_grades(study: Study) -> Snapshot:
    assembly = Assembly()
    photo_keys, own_tags = _add_photos(study, assembly)
    _add_runs(study, assembly, photo_keys, own_tags)
    members = list(study.members.order_by("pk"))
    data, places = assembly.finish(
        name=study.slug,
        assessors=list(map(_assessor, members)),
        depth=study.depth,
        overlap=study.overlap,
        overlap_share=study.overlap_share,
        normalize=study.normalize,
        drop_own_tags=study.own_tags == Study.OwnTags.DROP,
        economy=study.economy,
        shown_fields=study.shown_fields,
        simulated_photos=study.simulated,
        check_kinds=study.check_kinds,
        workers_deleted=study.workers_deleted,
    )
    member_keys = np.array([each.pk for each in members], np.int64)
    return Snapshot(data, photo_keys, member_keys, places)


def _assessor(member: Member) -> Assessor:
    doubts = tuple(member.left_out_for or ())
    return Assessor(member.name, member.excluded, member.unblinded, member.is_worker, doubts)


def _batches(sql: str, parameter: int, *, first_json: int) -> Iterator[list[Any]]:
    """A query's columns, some rows at a time. Those from `first_json` on hold lists, as JSON."""
    for rows in stream(sql, [parameter]):
        columns: list[Any] = list(zip(*rows, strict=True))
        for place in range(first_json, len(columns)):
            columns[place] = json.loads(f"[{','.join([text or '[]' for text in columns[place]])}]")
        yield columns


def _add_photos(study: Study, assembly: Assembly) -> tuple[Ints, list[tuple[str, ...]]]:
    """Returns the photos' primary keys and own tags, in the order in which they were added."""
    normalize = cache(normalizer(study.normalize))
    query = (
        f'SELECT id, "key", topic, split, COALESCE(overlap, {study.overlap:d}),'
        " COALESCE(position, -1), p.tags, gold_tags, o.tags, retired,"
        f" {'rankings' if study.economy else 'NULL'} FROM {_PHOTOS}"
    )
    keys: list[int] = []
    own_tags: list[tuple[str, ...]] = []
    for batch, *columns in _batches(query, study.pk, first_json=6):
        photos = PhotoColumns(*columns)
        own = [tuple(map(normalize, tags)) for tags in photos.own]
        gold = [tuple(map(normalize, tags)) for tags in photos.gold]
        assembly.add_photos(photos._replace(own=own, gold=gold))
        keys += batch
        own_tags += own
    return np.array(keys, np.int64), own_tags


def _add_runs(
    study: Study, assembly: Assembly, photo_keys: Ints, own_tags: list[tuple[str, ...]]
) -> None:
    cut, runs = ranking_cutter(study), study.runs.in_bulk()
    for run in runs.values():
        assembly.add_run(run.system, pooled=run.pooled, provenance=run.provenance)
    query = (
        "SELECT run_id, photo_id, tags FROM judging_ranking"
        " WHERE run_id IN (SELECT id FROM judging_run WHERE study_id = %s) ORDER BY run_id"
    )
    for run_keys, keys, stored in _batches(query, study.pk, first_json=2):
        photos = photo_keys.searchsorted(keys).tolist()
        rankings = list(map(cut, stored, map(own_tags.__getitem__, photos)))
        for run_key in set(run_keys):
            rows = slice(bisect_left(run_keys, run_key), bisect_right(run_keys, run_key))
            assembly.add_rankings(runs[run_key].system, photos[rows], rankings[rows])


def _sample(study: Study, snapshot: Snapshot) -> Sample | None:
    if not study.budget:
        return None
    pairs, closed = snapshot.data.pairs, study.drawing == Study.Drawing.CLOSED
    sample = Sample.empty(pairs, budget=study.budget, seed=study.seed or 0, closed=closed)
    query = "SELECT photo_id, draw FROM judging_photopool WHERE study_id = %s AND draw IS NOT NULL"
    for keys, draws in _batches(query, study.pk, first_json=1):
        for photo, draw in zip(snapshot.places_of(keys).tolist(), draws, strict=True):
            sample.add(pairs, photo, Draw(**draw))
    return sample


def _predictions(study: Study, snapshot: Snapshot) -> dict[str, Floats]:
    pairs, names = snapshot.data.pairs, dict(study.predictors.values_list("pk", "name"))
    # The last place takes the tags that no run has any more.
    found = {pk: np.full(len(pairs) + 1, np.nan) for pk in names}
    query = (
        "SELECT predictor_id, photo_id, scores FROM judging_prediction"
        " WHERE predictor_id IN (SELECT id FROM judging_predictor WHERE study_id = %s)"
    )
    for models, keys, stored in _batches(query, study.pk, first_json=2):
        sizes = list(map(len, stored))
        photos, whose = snapshot.places_of(keys).repeat(sizes), np.repeat(models, sizes)
        places = pairs.find(photos, pairs.codes(chain.from_iterable(stored)))
        scores = np.array([score for each in stored for score in each.values()])
        for pk in set(models):
            found[pk][places[whose == pk]] = scores[whose == pk]
    return {names[pk]: found[pk][:-1] for pk in sorted(names, key=names.__getitem__)}


def judgment_rows(study: Study) -> Iterator[JudgmentRow]:
    """Every stored vote and adjudication, counted or not, read as they are asked for.

    They come by photo in the order of import, then by tag and name.
    """
    members = study.members.in_bulk()

    @cache
    def verdict(adjudication: bool, kind: int, late: bool) -> Verdict:
        pk, grade, imported, simulated = _unpacked(kind)
        who = members[pk]
        flags = who.excluded, who.unblinded, simulated, imported, bool(late)
        return Verdict(adjudication, who.name, GRADES[grade], *flags)

    def grades_of(keys: Sequence[int]) -> Iterator[tuple[Any, ...]]:
        photos, tags, kinds, late, *rest = _stored(
            Judgment, keys, "late", "judged_at", "milliseconds"
        )
        votes = zip(photos, tags, map(verdict, repeat(False), kinds, late), *rest, strict=True)
        photos, tags, kinds, times = _stored(Adjudication, keys, "judged_at")
        verdicts = map(verdict, repeat(True), kinds, repeat(False))
        return chain(votes, zip(photos, tags, verdicts, times, repeat(None), strict=False))

    query = f'SELECT id, "key", o.tags, retired FROM {_PHOTOS}'
    for keys, ids, pools, retired in _batches(query, study.pk, first_json=2):
        photos = {
            pk: (photo_id, {*pool, *earlier})
            for pk, photo_id, pool, earlier in zip(keys, ids, pools, retired, strict=True)
        }
        for pk, tag, given, time, taken in sorted(grades_of(keys)):
            photo_id, pooled = photos[pk]
            yield photo_id, tag, given, _iso_time(time), taken, tag not in pooled


def _iso_time(text: str) -> str:
    """Both databases give UTC. SQLite leaves out the zone, and PostgreSQL the last zeros."""
    if " " in text:
        return f"{text.replace(' ', 'T')}+00:00"
    return datetime.fromisoformat(text).isoformat()
