"""The options of reports and exports."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from django.utils.text import slugify

from scoring.core.measures import FLICKR, measure_names
from scoring.core.selection import UNJUDGED
from scoring.errors import counted
from scoring.report.options import ComparisonOptions
from scoring.support.options import Options, option

UNJUDGED_CHOICES = dict(zip(UNJUDGED, ("Skip the photo", "Not good"), strict=True))
_RULE_WORDS = {"skip": "fully judged", "not-good": "unjudged as not good"}


@dataclass(frozen=True, kw_only=True)
class Scope(Options):
    split: str | None = option(
        None, "Only the photos of one split. By default all.", label="Split", metavar="S"
    )
    topic: str | None = option(None, "Only the photos of one topic. By default all.", metavar="T")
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

    def file_name(self, slug: str, name: str) -> str:
        """`qrels.txt` with the study and the choice: `shore-qrels-test-split-2-systems.txt`."""
        stem, _, extension = name.rpartition(".")
        words = [slugify(word, allow_unicode=True)[:36] for word in self._words() if word]
        return f"{'-'.join([slug, stem, *words])}.{extension}"

    def _words(self) -> list[str]:
        return [
            f"{self.split[:30]} split" if self.split else "",
            f"topic {self.topic}" if self.topic else "",
            counted(len(set(self.systems)), "system") if self.systems else "",
        ]


@dataclass(frozen=True, kw_only=True)
class ReportOptions(ComparisonOptions, Scope):
    unjudged: str = option(
        "skip",
        "Skip photos that have unjudged tags, or count those tags as not good.",
        label="Unjudged tags",
        choices=UNJUDGED_CHOICES,
    )
    measures: Sequence[str] = option(
        (),
        f"At most 100. By default {', '.join(FLICKR)}.",
        key="measure",
        label="Measures",
        flags=("-m", "--measure"),
        split=measure_names,
        longest=100,
    )

    def _words(self) -> list[str]:
        return [*super()._words(), _RULE_WORDS["not-good"] if self.unjudged == "not-good" else ""]


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Scope):
    unjudged: str | None = option(
        None,
        "By default all that is judged. With a rule, just the photos in the report’s means.",
        label="Unjudged tags",
        choices={"": "No rule", **UNJUDGED_CHOICES},
    )
    graded: bool = option(False, "In qrels, label very good 2 and not 1.")

    def _words(self) -> list[str]:
        return [*super()._words(), _RULE_WORDS.get(self.unjudged or "", "")]

    def export_name(self, slug: str, kind: str, *, sampled: bool) -> str:
        extension = {"qrels": "txt", "judgments": "csv", "pool": "csv"}.get(kind, "zip")
        stem = "graded-qrels" if kind == "qrels" and self.graded else kind
        if sampled:
            rule = None if self.unjudged == "skip" else self.unjudged
            return replace(self, unjudged=rule).file_name(slug, f"{stem}-sampled.{extension}")
        return self.file_name(slug, f"{stem}.{extension}")

    def for_kind(self, kind: str) -> Self:
        """What a page's one choice means for this export. The rule for unjudged tags decides what
        is scored, so it takes nothing out of the pool or the judgments.
        """
        return replace(self, unjudged=None) if kind in ("judgments", "pool") else self
