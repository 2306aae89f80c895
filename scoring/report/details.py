"""What a report holds only when it comes from a study. Each part is computed when first read."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, make_dataclass
from functools import cached_property
from typing import Any

from scoring.core.measures import Measure
from scoring.core.selection import Selection, size
from scoring.core.study import Labels
from scoring.report import breakdown, trust
from scoring.report.crowd import Crowd, crowd_of
from scoring.report.exact_match import ExactMatch, exact_match
from scoring.report.predictions import ModelCheck, check_model
from scoring.report.sampled import SampledScores
from scoring.report.scores import Curves, PerPhoto, Scores, curves
from scoring.stats.agreement import Agreement, study_agreement

#: The parts that a report's JSON holds. The tables by tag and by photo are too long for it.
_IN_JSON = (
    *("study", "split", "topic", "unjudged", "economy", "total_photos", "judged_photos"),
    *("grades", "votes", "coverage", "sources", "agreement", "by_class", "by_topic"),
    *("curves_highest", "wrong_tags", "exact_match", "sensitivity", "reusability"),
)
_Parts = make_dataclass("_Parts", _IN_JSON)


class StudyDetails:
    """Counts cover the compared systems' tags on the chosen photos.

    `values` are the measures on the photos that the report averages over.
    """

    def __init__(
        self,
        selection: Selection,
        unjudged: str,
        measures: Sequence[Measure],
        values: PerPhoto,
        sampled: SampledScores | None,
    ) -> None:
        self._selection, self._measures, self._values = selection, measures, values
        self._sampled = sampled
        self._data, self._averaged = selection.data, selection.averaged(unjudged)
        self.study, self.economy = self._data.name, self._data.economy
        self.split, self.topic, self.unjudged = selection.split, selection.topic, unjudged
        self.total_photos, self.judged_photos = selection.size, size(selection.judged)

    def as_dict(self) -> dict[str, Any]:
        parts: dict[str, Any] = asdict(_Parts(*(getattr(self, name) for name in _IN_JSON)))
        if self.predictions:
            parts["predictions"] = {name: asdict(each) for name, each in self.predictions.items()}
        if self.crowd:
            parts["crowd"] = asdict(self.crowd)
        return parts

    @cached_property
    def splits(self) -> list[str]:
        return self._data.photos.splits.present(self._selection.photos)

    @cached_property
    def grades(self) -> dict[str, int]:
        """Distinct tags by resolved grade."""
        return self._data.tally.outcome_counts(self._selection.proposed)

    @cached_property
    def votes(self) -> dict[str, int]:
        """Single votes by grade."""
        return trust.vote_counts(self._selection)

    @cached_property
    def coverage(self) -> dict[str, trust.Coverage]:
        return trust.coverage(self._selection)

    @cached_property
    def sources(self) -> trust.Sources:
        return trust.sources(self._selection)

    @cached_property
    def crowd(self) -> Crowd | None:
        return crowd_of(self._data)

    @cached_property
    def agreement(self) -> Agreement:
        return study_agreement(self._data, self._selection.photos)

    @cached_property
    def by_class(self) -> list[breakdown.Group]:
        return self._groups(breakdown.tag_classes(self._data.photos))

    @cached_property
    def by_topic(self) -> list[breakdown.Group]:
        return self._groups(self._data.photos.topics)

    def _groups(self, labels: Labels) -> list[breakdown.Group]:
        if self._sampled:
            return self._sampled.groups(labels, self._measures)
        return breakdown.groups(self._selection, self._averaged, self._values, labels)

    @cached_property
    def predictions(self) -> dict[str, ModelCheck]:
        """By model."""
        models = self._data.predictions
        return {name: check_model(self._selection, models[name]) for name in sorted(models)}

    @cached_property
    def by_tag(self) -> list[breakdown.TagRow]:
        return breakdown.by_tag(self._selection, self._averaged)

    @property
    def per_photo(self) -> Iterator[breakdown.PhotoValues]:
        return breakdown.photo_values(self._data.photos, self._averaged, self._values)

    @cached_property
    def curves_highest(self) -> Curves:
        """Under economy judging: the curves if every tag that nobody was asked for is good."""
        if not self.economy or not self._averaged.any():
            return {}
        generous = self._data.tally.good | self._selection.skipped()
        return curves(self._selection.hits(self._averaged, generous), self._data.depth)

    @cached_property
    def wrong_tags(self) -> dict[str, list[breakdown.WrongTag]]:
        return breakdown.wrong_tags(self._selection)

    @cached_property
    def exact_match(self) -> ExactMatch | None:
        return exact_match(self._selection, self._averaged, self._measures)

    @cached_property
    def sensitivity(self) -> dict[str, trust.Variant]:
        return trust.sensitivity(self._selection, self._averaged, self._measures)

    @cached_property
    def reusability(self) -> Scores:
        return trust.reusability(self._selection, self._averaged, self._measures)
