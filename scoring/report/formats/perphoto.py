"""Each photo's scores as a table, JSON or CSV."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from scoring.core.measures import Hits, Measure
from scoring.read.text.spreadsheet import csv_lines
from scoring.report.formats.data import as_dict
from scoring.report.formats.layout import score
from scoring.report.model import Report
from scoring.support.tables import text_table


def render_per_photo(
    report: Report,
    photos: Sequence[str],
    hits: Mapping[str, Hits],
    measures: Sequence[Measure],
    format: str,
) -> Iterator[str]:
    """One row per system and photo. JSON is the report's, with the rows under `per_photo`."""
    names = [measure.name for measure in measures]
    header = ("system", "photo_id", *names)
    rows: Iterator[tuple[Any, ...]] = (
        (system, *row)
        for system, found in hits.items()
        for row in zip(
            photos, *(measure.per_photo(found).tolist() for measure in measures), strict=True
        )
    )
    if format == "csv":
        yield from csv_lines(chain([header], rows))
    elif format == "json":
        yield (
            json.dumps(as_dict(report), indent=2, ensure_ascii=False).removesuffix("\n}")
            + ',\n  "per_photo": ['
        )
        for number, row in enumerate(rows):
            yield (
                "," * bool(number)
                + "\n    "
                + json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False)
            )
        yield "\n  ]\n}\n"
    else:
        cells = ([system, photo, *map(score, values, names)] for system, photo, *values in rows)
        yield text_table([["System", "Photo", *names], *cells], labels=2, ruled=False) + "\n"
