"""How each worker has worked: their places, their conduct, and the checks that they missed."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from judging.assessing.checks import Check, read_checks
from judging.db.bulk import stream
from judging.db.changes import reading_whole
from judging.models import Assignment, Place, Study, Worker
from scoring.stats.workers import Answer, Conduct, Work, review

State = Assignment.State
_OF_WORKERS = (
    "FROM judging_assignment"
    " WHERE member_id IN (SELECT member_id FROM judging_worker WHERE study_id = %s)"
)


class MissedCheck(NamedTuple):
    photo_id: int
    tag: str
    check: Check


@dataclass
class WorkerReview:
    worker: Worker
    conduct: Conduct
    #: By call.
    places: list[Place] = field(default_factory=list)
    passed: int = 0
    missed: list[MissedCheck] = field(default_factory=list)

    @property
    def reasons(self) -> list[str]:
        return list(self.conduct.doubts.values())


def review_workers(study: Study) -> list[WorkerReview]:
    """In the order of their coming."""
    with reading_whole(study):
        workers = list(study.workers.select_related("member").order_by("pk"))
        work = {worker.pk: Work(left_out=worker.member.excluded) for worker in workers}
        missed, other_votes = _read_work(study, work)
        places = Place.objects.filter(call__study=study, tried_by=None).select_related("call")
        by_worker: defaultdict[int, list[Place]] = defaultdict(list)
        for place in places.order_by("call__number"):
            by_worker[place.member_id].append(place)
    conduct = review(work, other_votes)
    return [
        WorkerReview(w, conduct[w.pk], by_worker[w.pk], work[w.pk].passed, missed[w.pk])
        for w in workers
    ]


def review_worker(worker: Worker) -> WorkerReview:
    """All are reviewed, since flags rest on the others' work."""
    return next(each for each in review_workers(worker.study) if each.worker == worker)


def _read_work(
    study: Study, work: dict[int, Work]
) -> tuple[defaultdict[int, list[MissedCheck]], list[tuple[tuple[int, str], str]]]:
    """Fill in `work`. Returns the missed checks, and other assessors' votes on workers' photos."""
    votes: dict[tuple[int, int, str], Answer] = {}
    other_votes = []
    for member_id, photo_id, tag, grade, taken, excluded in _rows(
        "SELECT member_id, photo_id, tag, grade, milliseconds, excluded"
        " FROM judging_judgment JOIN judging_member m ON m.id = member_id"
        f" WHERE photo_id IN (SELECT photo_id {_OF_WORKERS})",
        study,
    ):
        if member_id in work:
            votes[member_id, photo_id, tag] = Answer((photo_id, tag), grade, taken)
        elif not excluded:
            other_votes.append(((photo_id, tag), grade))
    missed: defaultdict[int, list[MissedCheck]] = defaultdict(list)
    query = f"SELECT member_id, photo_id, state, tags, checks {_OF_WORKERS} ORDER BY id"
    for member_id, photo_id, state, tags, stored in _rows(query, study):
        own, checks = work[member_id], read_checks(json.loads(stored or "null"))
        own.photos += state == State.DONE
        own.passed += state in (State.PASSED, State.BROKEN)
        for tag in json.loads(tags):
            if (check := checks.get(tag)) and check.grade:
                own.answers.append(Answer(None, check.grade, check.milliseconds, check.good))
                if own.answers[-1].is_missed_check:
                    missed[member_id].append(MissedCheck(photo_id, tag, check))
            elif vote := votes.pop((member_id, photo_id, tag), None):
                own.answers.append(vote)
    return missed, other_votes


def _rows(query: str, study: Study) -> Iterator[tuple[Any, ...]]:
    return chain.from_iterable(stream(query, [study.pk]))
