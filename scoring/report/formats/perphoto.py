"""Each photo's scores as a table, JSON or CSV."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, repeat
from typing import Any

from scoring.core.hits import Hits
from scoring.core.measures import Measure
from scoring.errors import InputError, printable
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
    return _render(report, photos, _rows(photos, hits, measures), format)


def render_study_photos(report: Report, format: str) -> Iterator[str]:
    """The photos that a study's means are taken over."""
    if format not in ("table", "json", "csv"):
        raise InputError("Each photo's scores come as a table, json or csv. Choose one of those.")
    photos = list(report.study.per_photo) if report.study else []
    if not photos:
        raise InputError("No photo has scores yet, since none is fully judged.")
    rows = (
        (system, photo.photo_id, *photo.systems[system].values())
        for system in report.systems
        for photo in photos
    )
    return _render(report, [photo.photo_id for photo in photos], rows, format)


def _render(
    report: Report, photos: Sequence[str], rows: Iterator[tuple[Any, ...]], format: str
) -> Iterator[str]:
    """One row per system and photo. JSON is the report's, with the rows under `per_photo`."""
    names = report.measures
    header = ("system", "photo_id", *names)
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
        titles = [_widened("System", report.systems), _widened("Photo", photos)]
        titles += [f"{name:>5}" for name in names]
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
