"""How far unjudged tags can move the scores, and whether they leave the order of systems open."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from scoring.core.formulas import Bounds
from scoring.core.hits import Hits
from scoring.core.measures import Measure
from scoring.report.model import Results

#: Each photo's lowest and highest possible value, by system, then by measure.
PhotoBounds = dict[str, dict[str, Bounds]]


def photo_bounds(
    worst: Mapping[str, Hits], best: Mapping[str, Hits], measures: Sequence[Measure]
) -> PhotoBounds:
    """`worst` and `best` give every tag the lowest and the highest label that it can still get."""
    return {
        system: {measure.name: measure.bounds(worst[system], best[system]) for measure in measures}
        for system in worst
    }


def set_bounds(results: Results, bounds: PhotoBounds) -> None:
    """Give `results` the means of the bounds."""
    results.bounds = {
        system: {name: (float(low.mean()), float(high.mean())) for name, (low, high) in row.items()}
        for system, row in bounds.items()
    }
    mark_open(results)


def mark_open(results: Results) -> None:
    results.comparisons = [
        replace(pair, order_open=results.order_open(pair.a, pair.b, pair.measure))
        for pair in results.comparisons
    ]
