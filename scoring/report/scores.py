"""Tables of scores by system and measure, and how they are read off hits."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from scoring.core.formulas import Bounds
from scoring.core.hits import Hits
from scoring.core.measures import Measure
from scoring.core.taglists import Ints
from scoring.stats.statistics import Floats, Interval, mean

#: Per-photo values by system, then by measure.
PerPhoto = dict[str, dict[str, Floats]]
#: Each photo's lowest and highest possible value, likewise.
PhotoBounds = dict[str, dict[str, Bounds]]
#: Means by system, then by measure. None where there is no photo to average over.
Scores = dict[str, dict[str, float | None]]
Ranges = dict[str, dict[str, Interval | None]]
#: By kind (`S@k`, `P@k`), then by system: the means at k = 1, 2 and so on.
Curves = dict[str, dict[str, list[float]]]

T = TypeVar("T")


def per_photo(hits: Mapping[str, Hits], measures: Sequence[Measure]) -> PerPhoto:
    return {
        system: {measure.name: measure.per_photo(found) for measure in measures}
        for system, found in hits.items()
    }


def photo_bounds(
    worst: Mapping[str, Hits], best: Mapping[str, Hits], measures: Sequence[Measure]
) -> PhotoBounds:
    """`worst` and `best` give every tag the lowest and the highest label that it can still get."""
    return {
        system: {measure.name: measure.bounds(worst[system], best[system]) for measure in measures}
        for system in worst
    }


def mean_bounds(bounds: PhotoBounds, rows: "Ints | slice" = slice(None)) -> Ranges:
    return {
        system: {
            name: (float(low[rows].mean()), float(high[rows].mean()))
            for name, (low, high) in row.items()
        }
        for system, row in bounds.items()
    }


def summarize(values: PerPhoto, summary: Callable[[Floats], T]) -> dict[str, dict[str, T]]:
    return {
        system: {name: summary(scores) for name, scores in row.items()}
        for system, row in values.items()
    }


def means(values: PerPhoto) -> Scores:
    return summarize(values, mean)


def curves(hits: Mapping[str, Hits], depth: int) -> Curves:
    def curve(kind: str, found: Hits) -> list[float]:
        return [float(Measure(kind, k).per_photo(found).mean()) for k in range(1, depth + 1)]

    kinds = ("S", "P") if depth else ()
    return {
        f"{kind}@k": {system: curve(kind, found) for system, found in hits.items()}
        for kind in kinds
    }
