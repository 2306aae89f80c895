"""The chosen systems' figures, photo by photo, in a study that judges a sample of its tags."""

from collections.abc import Mapping, Sequence

import numpy as np

from scoring.budget.estimator import Estimate, Figure, estimate, is_estimable, score, tag_values
from scoring.budget.model import Model
from scoring.core.hits import Hits
from scoring.core.measures import Measure
from scoring.core.sample import Sample
from scoring.core.selection import Selection
from scoring.core.study import Labels
from scoring.core.taglists import Flags
from scoring.core.votes import HEAD
from scoring.report.breakdown import Group, in_order
from scoring.report.scores import Curves
from scoring.stats.estimates import queue_places


class SampledScores:
    """`worst` and `best` are as for `photo_bounds`, on all the selection's photos."""

    def __init__(
        self,
        selection: Selection,
        sample: Sample,
        worst: Mapping[str, Hits],
        best: Mapping[str, Hits],
    ) -> None:
        self.selection, self.sample, self._ends = selection, sample, (worst, best)
        data, chosen = selection.data, np.flatnonzero(selection.photos)
        order = queue_places(data.photos.positions[chosen]).argsort(kind="stable")
        #: The photos with tags in the queue's order: among the selection's, and the study's.
        self._rows = order[~selection.empty[chosen[order]]]
        self._photos = chosen[self._rows]

        # The last place stands for the slots without a tag.
        p = Model(data, selection.photos).crossed()
        self._values = [np.append(each, 0) for each in (p, tag_values(p, data.tally.good, sample))]
        # A photo waits as a whole. Else the tags that were not drawn would be settled first.
        pending = data.pairs.on_photos(selection.proposed & sample.drawn & ~data.tally.complete)
        self._waiting = np.append((sample.chances == 0) | data.pairs.within(pending), False)
        self._slots = {
            run.system: run.rankings.slots(self._photos, data.depth) for run in selection.runs
        }

    def figure(self, system: str, measure: Measure) -> Figure:
        slots = self._slots[system][:, : measure.depth]
        predicted, corrected = (score(measure, values[slots]) for values in self._values)
        low, high = measure.bounds(*(hits[system] for hits in self._ends))
        bounds = low[self._rows], high[self._rows]
        return Figure(predicted, corrected, self._waiting[slots].sum(axis=1) == 0, bounds)

    def first_photos(self, count: int) -> Flags:
        photos = np.zeros_like(self.selection.photos)
        photos[self._photos[:count]] = True
        return photos

    def estimate(self, system: str, measure: Measure) -> Estimate | None:
        return estimate(self.figure(system, measure), measure, self.selection.size)

    def curves(self) -> Curves:
        """Down to the rank for which the tags were drawn; nothing if a system has no estimate."""
        depth = min(HEAD, self.selection.data.depth)

        def curve(kind: str, system: str) -> list[float]:
            ranks = range(1, depth + 1)
            found = [self.estimate(system, Measure(kind, k)) for k in ranks]
            return [clipped(each.value) for each in found if each]

        curves = {f"{kind}@k": {name: curve(kind, name) for name in self._slots} for kind in "SP"}
        return curves if all(len(each) == depth for each in curves["S@k"].values()) else {}

    def groups(self, labels: Labels, measures: Sequence[Measure]) -> list[Group]:
        """The estimates for each label, from the settled photos of the sample that have it."""
        count, codes = len(labels.names), labels.codes[self._photos]
        totals = np.bincount(labels.codes[self.selection.photos], minlength=count)
        tagged, sampled = np.bincount(codes, minlength=count), np.zeros(count, int)
        names = [measure.name for measure in measures]
        scores = [{system: dict.fromkeys(names) for system in self._slots} for _ in totals]
        for system in self._slots:
            for measure in filter(is_estimable, measures):
                figure = self.figure(system, measure)
                rows = np.flatnonzero(figure.settled[: figure.reach()])
                sizes = np.bincount(codes[rows], minlength=count)
                misses = (figure.corrected - figure.predicted)[rows]
                corrections = np.bincount(codes[rows], misses, count) / sizes.clip(1)
                sums = np.bincount(codes, figure.predicted, count) + tagged * corrections
                for code in np.flatnonzero(sizes).tolist():
                    scores[code][system][measure.name] = clipped(sums[code] / totals[code])
                sampled = np.maximum(sampled, sizes)
        return in_order(map(Group, labels.names, sampled.tolist(), totals.tolist(), scores))


def clipped(value: float, lowest: float = 0) -> float:
    """Only what is finally shown is."""
    return float(min(max(value, lowest), 1))
