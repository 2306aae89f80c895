"""The tags of a worker's assignment that give no vote, and the answers to them.

They are kept in the assignment, away from all that the pool, the qrels and a budget's sample read.
"""

from dataclasses import asdict, dataclass, field
from typing import Any

from judging.models import Assignment


@dataclass
class Check:
    #: A `CheckKind`, and whether the tag is good. A tag that only fills the list has neither.
    kind: str = ""
    good: bool | None = None
    #: Each answer's stamp, its grade (empty if withdrawn), and its arrival in milliseconds.
    answers: list[tuple[int, str, int]] = field(default_factory=list)
    milliseconds: int | None = None

    @property
    def grade(self) -> str:
        return self.answers[-1][1] if self.answers else ""


def read_checks(stored: dict[str, Any] | None) -> dict[str, Check]:
    """By tag, from `Assignment.checks`."""
    return {tag: Check(**fields) for tag, fields in (stored or {}).items()}


def as_stored(checks: dict[str, Check]) -> dict[str, Any] | None:
    return {tag: asdict(check) for tag, check in checks.items()} or None


def check_grades(assignment: Assignment) -> dict[str, str]:
    """The present answers, by tag."""
    checks = read_checks(assignment.checks)
    return {tag: check.grade for tag, check in checks.items() if check.grade}


def voting_tags(assignment: Assignment) -> list[str]:
    return [tag for tag in assignment.tags if tag not in (assignment.checks or ())]


def has_open_checks(assignment: Assignment) -> bool:
    return len(check_grades(assignment)) < len(assignment.checks or ())
