"""The options of reports and exports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scoring.core.measures import FLICKR, measure_names
from scoring.core.selection import UNJUDGED
from scoring.report.options import ComparisonOptions
from scoring.support.options import Options, option

UNJUDGED_CHOICES = dict(
    zip(UNJUDGED, ("Leave them out", "Count those tags as not good"), strict=True)
)


@dataclass(frozen=True, kw_only=True)
class Scope(Options):
    split: str | None = option(
        None, "Only the photos of one split. By default all.", label="Photos", metavar="S"
    )
    topic: str | None = option(
        None, "Only the photos of one topic. By default all.", label="Topic", metavar="T"
    )
    systems: Sequence[str] = option(
        (),
        "Only these systems. By default all pooled ones.",
        key="system",
        label="Systems",
        metavar="NAME",
    )

    @property
    def scope(self) -> dict[str, Any]:
        return {"split": self.split, "topic": self.topic, "systems": self.systems}


@dataclass(frozen=True, kw_only=True)
class ReportOptions(ComparisonOptions, Scope):
    unjudged: str = option(
        "skip",
        "Skip photos that have unjudged tags, or count those tags as not good.",
        label="Photos with unjudged tags",
        choices=UNJUDGED_CHOICES,
    )
    measures: Sequence[str] = option(
        (),
        f"By default {', '.join(FLICKR)}.",
        key="measure",
        label="Measures",
        flags=("-m", "--measure"),
        split=measure_names,
        longest=100,
    )


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Scope):
    unjudged: str | None = option(
        None,
        "Hold just the photos that a report with this choice averages over.",
        label="Photos with unjudged tags",
        choices={"": "Keep what is judged of them", **UNJUDGED_CHOICES},
    )
    graded: bool = option(False, "In qrels, label very good 2 and not 1.")
