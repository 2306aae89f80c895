"""The named parts of a report. Each reads only what it shows, so a page computes no other."""

from collections.abc import Callable
from typing import NamedTuple

from scoring.report.formats.breakdowns import breakdowns
from scoring.report.formats.differences import differences
from scoring.report.formats.exact_match import exact_match
from scoring.report.formats.grades import grades
from scoring.report.formats.layout import Blocks
from scoring.report.formats.summary import summary
from scoring.report.formats.tags import tags
from scoring.report.model import Report


class Part(NamedTuple):
    name: str
    question: str
    #: It gives nothing if the report is not of its kind.
    blocks: Callable[[Report], Blocks]


def _methods(report: Report) -> Blocks:
    yield report.methods


PARTS = {
    "summary": Part("Summary", "", summary),
    "differences": Part("Differences", "Are the differences real?", differences),
    "breakdowns": Part("Breakdowns", "Where do the systems differ?", breakdowns),
    "tags": Part("Tags", "Which tags go right, and which wrong?", tags),
    "exact-match": Part("Exact match", "What does exact match miss?", exact_match),
    "grades": Part("Grades", "Can the grades be trusted?", grades),
    "methods": Part("Methods", "A methods paragraph for your paper", _methods),
}
