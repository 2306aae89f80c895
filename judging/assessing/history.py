"""What one person has said about a photo's tags, and which of their grades is the later."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import NamedTuple

from judging.assessing.checks import read_checks
from judging.db.bulk import select
from judging.models import Assignment


class Change(NamedTuple):
    """A stored `GradeChange`, or an answer to a check."""

    stamp: int
    #: Empty for a withdrawal.
    grade: str
    arrived: datetime

    def overtakes(self, stamp: int, now: datetime) -> bool:
        """Whether this change was made after a grade that arrives now with `stamp`.

        A stamp is only the sender's word, and nothing is made later than it arrives.
        """
        if stamp > self.stamp:
            return False
        if stamp < milliseconds(self.arrived):
            return True
        # This change's stamp was in the future. It is comparable only with a stamp from the same
        # fast clock, which is one that lies nearer to it than to the true time.
        return self.stamp - stamp < stamp - milliseconds(now)


def stamped_changes(assignment: Assignment) -> defaultdict[str, list[Change]]:
    """By tag, in the order in which they were stored. Imports and adjudications have no stamp."""
    changes: defaultdict[str, list[Change]] = defaultdict(list)
    for tag, *change in select(
        "SELECT tag, stamp, grade, judged_at FROM judging_gradechange"
        " WHERE photo_id = %s AND member_id = %s AND stamp > 0 ORDER BY id",
        [assignment.photo_id, assignment.member_id],
    ):
        changes[tag].append(Change(*change))
    for tag, check in read_checks(assignment.checks).items():
        changes[tag] = [
            Change(stamp, grade, datetime.fromtimestamp(arrived / 1000, UTC))
            for stamp, grade, arrived in check.answers
        ]
    return changes


def present_stamp(changes: list[Change]) -> int:
    return changes[-1].stamp if changes else 0


def milliseconds(moment: datetime) -> int:
    """Since 1970. SQLite gives a time in UTC without saying so."""
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)
