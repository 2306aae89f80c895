"""How scores change with rank: the figure, and the same as tables."""

from collections.abc import Iterator

from scoring.report.formats.layout import Picture, Table, score_or_span
from scoring.report.model import Report

CURVES = Picture(
    "curves",
    "S@k is the share of photos with a good tag in the top k; P@k is the share of good tags there.",
)


def curve_tables(report: Report) -> Iterator[Table]:
    for kind, lowest in report.curves.items():
        columns = []
        for system, lows in lowest.items():
            pairs = zip(lows, report.highest_curves[kind][system], strict=True)
            columns.append([score_or_span(low, high, kind) for low, high in pairs])
        rows = [[str(k), *cells] for k, cells in enumerate(zip(*columns, strict=True), 1)]
        yield Table(f"{kind} by rank", ["k", *lowest], rows, detail=True)
