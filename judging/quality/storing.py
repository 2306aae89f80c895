"""Storing imported grades."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import chain
from typing import Any

from django.utils import timezone

from judging.assessing.grades import GRADED, ONE_VOTE
from judging.db.bulk import as_time, insert, marks, select
from judging.db.changes import STEP_ROWS, Planned, revising, step, steps
from judging.jobs.summary import tracked
from judging.models import Adjudication, GradeChange, Judgment, Study
from judging.queue import workload
from judging.queue.claims import drop_lost_claims
from scoring.core.records import JudgmentRecord
from scoring.support.progress import Progress

#: Photo, tag and voter. An adjudication has no voter in its key, since a tag has only one.
Key = tuple[int, str, str | None]


def store_grades(
    study: Study, records: Mapping[Key, JudgmentRecord], left_out: set[str], progress: Progress
) -> None:
    """All or nothing, with a member for each new name."""
    people = {record.assessor or "": record for record in records.values()}
    marked = [(name, name in left_out, record.unblinded) for name, record in people.items()]
    planned = chain(steps(_add_members, marked, 20), _planned(study, records, progress))
    with revising(study, planned, progress):
        pass


def _add_members(study: Study, people: list[tuple[str, bool, bool]]) -> None:
    for name, excluded, unblinded in people:
        member = study.members.get_or_create(name=name)[0]
        member.excluded |= excluded
        member.unblinded |= unblinded
        member.save()
        drop_lost_claims(member)


def _planned(
    study: Study, records: Mapping[Key, JudgmentRecord], progress: Progress
) -> Iterator[Planned]:
    """A photo's grades go in one step, so that no assessor is asked for the rest of them."""
    now, most_photos = timezone.now().isoformat(), workload.photos_per_step(study)
    rows: list[tuple[object, ...]] = []
    photos: set[int] = set()
    for key in tracked(sorted(records, key=lambda key: key[0]), "Storing judgments", progress):
        if key[0] not in photos and (len(rows) >= STEP_ROWS or len(photos) >= most_photos):
            yield step(_store, rows, now)
            rows, photos = [], set()
        r = records[key]
        photos.add(key[0])
        time = r.judged_at.isoformat() if r.judged_at else now
        rows.append((*key, r.assessor, r.grade, r.simulated, time, r.late, r.milliseconds))
    yield step(_store, rows, now)


def _store(study: Study, rows: list[list[Any]], now: str) -> None:
    photo_ids = sorted({row[0] for row in rows})
    # Someone may have graded the same tag in the study since the file was checked.
    given = _given_in_the_study(photo_ids)
    members = dict(select("SELECT name, id FROM judging_member WHERE study_id = %s", [study.pk]))
    times = {text: as_time(datetime.fromisoformat(text)) for text in {now, *(r[6] for r in rows)}}
    votes, rulings, history = [], [], []
    for pk, tag, voter, name, grade, simulated, time, late, milliseconds in rows:
        if (pk, tag, voter) in given:
            continue
        graded = (pk, members[name], tag, grade, True, simulated)
        history.append((*graded, times[now], voter is None, 0))
        if voter is None:
            rulings.append((*graded, times[time]))
        else:
            votes.append((*graded, times[time], late, milliseconds))
    insert(Judgment, [*GRADED, "late", "milliseconds"], votes, key=ONE_VOTE)
    insert(Adjudication, GRADED, rulings, key=["photo_id", "tag"])
    insert(GradeChange, [*GRADED, "adjudication", "stamp"], history)
    workload.refresh(study, photo_ids)


def _given_in_the_study(photo_ids: list[int]) -> set[tuple[Any, ...]]:
    """The `Key`s of the photos' grades that were not imported."""
    given: set[tuple[Any, ...]] = set()
    for model, voter in ((Judgment, "name"), (Adjudication, "NULL")):
        query = (
            f"SELECT photo_id, tag, {voter} FROM {model._meta.db_table}"
            " JOIN judging_member m ON m.id = member_id"
            f" WHERE photo_id IN {marks(photo_ids)} AND NOT imported"
        )
        given.update(select(query, photo_ids))
    return given
