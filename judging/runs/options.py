"""The options of importing runs and predictions."""

from dataclasses import dataclass

from judging.people.names import MAX_NAME
from scoring.read.given.options import ReadOptions
from scoring.support.options import option


@dataclass(frozen=True, kw_only=True)
class ImportOptions(ReadOptions):
    system: str | None = option(
        None,
        "The system’s name, for one file. Otherwise the file gives it.",
        metavar="NAME",
        longest=MAX_NAME,
    )
    replace: bool = option(False, "Replace other runs of the same systems. All judgments stay.")


@dataclass(frozen=True, kw_only=True)
class PredictionOptions(ReadOptions):
    model: str | None = option(
        None,
        "The model’s name. Otherwise the file gives it. Its earlier predictions are replaced.",
        metavar="NAME",
        longest=MAX_NAME,
    )
