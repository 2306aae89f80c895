"""A `JudgmentRecord` as a plain tuple, for exports of a million grades."""

from datetime import datetime
from typing import NamedTuple

from scoring.core.grades import Grade
from scoring.core.records import JudgmentRecord


class Verdict(NamedTuple):
    """The fields that many grades share. One tag's grades are listed in the order of these."""

    adjudication: bool
    assessor: str | None
    grade: Grade
    excluded: bool
    unblinded: bool
    simulated: bool
    imported: bool
    late: bool


#: The photo's id, the tag, the verdict, `judged_at` in ISO form or empty, `milliseconds` and
#: `unpooled`.
JudgmentRow = tuple[str, str, Verdict, str, int | None, bool]


def as_row(record: JudgmentRecord) -> JudgmentRow:
    verdict = Verdict._make(getattr(record, name) for name in Verdict._fields)
    time = record.judged_at.isoformat() if record.judged_at else ""
    return record.photo_id, record.tag, verdict, time, record.milliseconds, record.unpooled


def as_record(row: JudgmentRow) -> JudgmentRecord:
    photo_id, tag, verdict, time, milliseconds, unpooled = row
    return JudgmentRecord(
        photo_id,
        tag,
        **verdict._asdict(),
        judged_at=datetime.fromisoformat(time) if time else None,
        milliseconds=milliseconds,
        unpooled=unpooled,
    )
