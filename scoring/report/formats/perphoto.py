"""Each photo's scores as a table, JSON or CSV."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, repeat
from typing import Any

from scoring.core.hits import Hits
from scoring.core.measures import Measure
from scoring.errors import printable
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
        # A part at a time, since tabulate needs 1.5 kB a row. The header keeps the parts in line.
        titles = [_widened("System", hits), _widened("Photo", photos), *(f"{n:>5}" for n in names)]
        cells = ([system, photo, *map(score, values, names)] for system, photo, *values in rows)
        for number, part in enumerate(iter(lambda: list(islice(cells, 1000)), [])):
            heading, _, body = text_table([titles, *part], labels=2, ruled=False).partition("\n")
            yield f"{body}\n" if number else f"{heading}\n{body}\n"


def _widened(title: str, texts: Iterable[str]) -> str:
    return title.ljust(max(len(printable(text)) for text in texts))


def _rows(
    photos: Sequence[str], hits: Mapping[str, Hits], measures: Sequence[Measure]
) -> Iterator[tuple[Any, ...]]:
    for system, found in hits.items():
        columns = [measure.per_photo(found).tolist() for measure in measures]
        yield from zip(repeat(system), photos, *columns, strict=False)
