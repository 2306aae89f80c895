"""Each photo's scores as a table, JSON or CSV."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat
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
    rows = _rows(photos, hits, measures)
    if format == "csv":
        yield from csv_lines(chain([header], rows))
    elif format == "json":
        opening = json.dumps(as_dict(report), indent=2, ensure_ascii=False).removesuffix("\n}")
        yield opening + ',\n  "per_photo": ['
        for number, row in enumerate(rows):
            line = json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False)
            yield f",\n    {line}" if number else f"\n    {line}"
        yield "\n  ]\n}\n"
    else:
        cells = ([system, photo, *map(score, values, names)] for system, photo, *values in rows)
        yield text_table([["System", "Photo", *names], *cells], labels=2, ruled=False) + "\n"


def _rows(
    photos: Sequence[str], hits: Mapping[str, Hits], measures: Sequence[Measure]
) -> Iterator[tuple[Any, ...]]:
    for system, found in hits.items():
        columns = [measure.per_photo(found).tolist() for measure in measures]
        yield from zip(repeat(system), photos, *columns, strict=False)
