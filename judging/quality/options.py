"""The options of importing judgments."""

from dataclasses import dataclass

from judging.people.names import MAX_NAME
from judging.quality.importing import DEFAULT_ASSESSOR
from scoring.read.given.options import ReadOptions
from scoring.support.options import option


@dataclass(frozen=True, kw_only=True)
class ImportOptions(ReadOptions):
    assessor: str | None = option(
        None,
        "Who gave all these grades. "
        f"By default the file’s assessor column, or else “{DEFAULT_ASSESSOR}”.",
        label="Assessor’s name",
        metavar="NAME",
        longest=MAX_NAME,
    )
    min_grade: int | None = option(
        None,
        "For grades that are numbers on a scale of your own: the lowest that counts as good.",
        label="Lowest good grade",
    )
    replace: bool = option(False, "Correct an earlier import that named no assessor.")
