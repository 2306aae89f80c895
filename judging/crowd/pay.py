"""Whom to pay: the pay sheet, and the ids for a bulk approval."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from judging.crowd.review import WorkerReview, review_workers
from judging.models import Place, Study
from judging.results.downloads import Download
from scoring.errors import counted
from scoring.export.files import Export
from scoring.read.text.spreadsheet import csv_lines

COLUMNS = (
    *("worker_id", "name", "call", "state", "earned_code", "photos", "quota", "minutes"),
    *("agreed_at", "left_out", "flags", "grades", "passed_photos", "checks", "checks_passed"),
    *("checks_missed", "agreement", "dont_know_share", "longest_run", "median_seconds"),
)
#: Any other id could read as two in a list, or as somebody else's.
_PLAIN_ID = re.compile(r"\w[\w.@+-]*")

Row = tuple[WorkerReview, Place]


@dataclass
class Approvals:
    """The ids of those who have earned the code."""

    unflagged: list[str] = field(default_factory=list)
    #: Flagged, or left out.
    doubtful: list[str] = field(default_factory=list)
    #: Not fit for a list.
    odd: list[str] = field(default_factory=list)


def by_place(reviews: Iterable[WorkerReview], call: int | None = None) -> list[Row]:
    """One row for each worker and call, since each call is paid by itself."""
    rows = ((each, place) for each in reviews for place in each.places)
    return [(each, place) for each, place in rows if call in (None, place.call.number)]


def approvals(rows: Iterable[Row]) -> Approvals:
    found = Approvals()
    for each, place in rows:
        if place.earned and (platform_id := each.worker.platform_id):
            if not _PLAIN_ID.fullmatch(platform_id):
                found.odd.append(platform_id)
            elif each.reasons or each.worker.member.excluded:
                found.doubtful.append(platform_id)
            else:
                found.unflagged.append(platform_id)
    return found


def pay_sheet(study: Study) -> Export:
    reviews = review_workers(study)
    rows = by_place(reviews)
    earned = sum(place.earned_code for _, place in rows)
    summary = f"{counted(len(reviews), 'worker')}, who have earned {counted(earned, 'code')}."
    return Export({"workers.csv": csv_lines([COLUMNS, *map(_cells, rows)])}, summary)


def pay_sheet_download(study: Study) -> Download:
    [lines] = pay_sheet(study).files.values()
    return Download(f"{study.slug}-workers.csv", "".join(lines).encode())


def _cells(row: Row) -> Iterator[object]:
    each, place = row
    member, conduct = each.worker.member, each.conduct
    yield from (each.worker.platform_id, member.name, place.call.number, place.state)
    yield from (_flag(place.earned_code), place.photos_done, place.call.quota, place.minutes)
    yield from (place.agreed_at.isoformat(timespec="seconds"), _flag(member.excluded))
    yield from (" ".join(each.reasons), conduct.grades, each.passed)
    yield from (conduct.checks, conduct.checks_passed, conduct.checks_missed)
    yield from map(_rounded, (conduct.agreement, conduct.dont_know_share))
    yield from (conduct.longest_run, _rounded(conduct.median_seconds))


def _flag(value: bool) -> str:
    return str(value).lower()


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 3)
