"""A report as JSON and CSV. Every score is a fraction, at full precision."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from scoring.errors import InputError, quoted
from scoring.read.text.spreadsheet import csv_lines
from scoring.report.model import Report

Row = dict[str, Any]


def as_dict(report: Report) -> dict[str, Any]:
    result = {
        "photos": report.photos,
        "depth": report.depth,
        "provisional": report.provisional,
        "systems": report.systems,
        "warnings": report.warnings,
        "comparisons": [asdict(pair) for pair in report.comparisons],
        "agreement": {"alpha_binary": None, "alpha_ordinal": None},
        "intervals": report.intervals,
        "precision": report.precision,
        "options": asdict(report.options),
        "methods": report.methods,
    }
    if report.study:
        result |= {"bounds": report.bounds, "curves": report.curves, **report.study.as_dict()}
    return result


def render_json(report: Report) -> str:
    return json.dumps(as_dict(report), indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def _scores(report: Report) -> Iterator[Row]:
    for system, means in report.systems.items():
        row: Row = {
            "system": system,
            **means,
            **report.precision.get(system, {}),
            "photos": report.photos,
        }
        for name in report.measures:
            interval = report.intervals[system][name]
            row[f"{name} ci_low"], row[f"{name} ci_high"] = interval or (None, None)
        for name, bound in report.bounds.get(system, {}).items():
            row[f"{name} lowest"], row[f"{name} highest"] = bound or (None, None)
        if report.study:
            row |= {
                "total_photos": report.study.total_photos,
                "judged": report.study.coverage[system].judged_share,
            }
        yield row


def _comparisons(report: Report) -> Iterator[Row]:
    for pair in report.comparisons:
        row = asdict(pair)
        row["ci_low"], row["ci_high"] = row.pop("interval") or (None, None)
        yield row | {"photos": report.photos}


def _groups(report: Report) -> Iterator[Row]:
    if study := report.study:
        for by, groups in (("class", study.by_class), ("topic", study.by_topic)):
            for group in groups:
                counts = {"photos": group.photos, "total_photos": group.total_photos}
                for system, means in group.systems.items():
                    yield {"by": by, "group": group.name, "system": system, **means, **counts}


def _curves(report: Report) -> Iterator[Row]:
    for system, values in report.curves.get("S@k", {}).items():
        for index, success in enumerate(values):
            yield {
                "system": system,
                "k": index + 1,
                "S@k": success,
                "P@k": report.curves["P@k"][system][index],
                "P@k highest": report.highest_curves["P@k"][system][index],
                "photos": report.photos,
            }


_TABLES = {"scores": _scores, "comparisons": _comparisons, "groups": _groups, "curves": _curves}
_NEEDS = {"comparisons": "two systems", "groups": "photos with tags or topics"}


def render_csv(report: Report, table: str = "scores") -> str:
    if table not in _TABLES:
        raise InputError(f"A report has no table {quoted(table)}. Use one of {', '.join(_TABLES)}.")
    status: Row = {"depth": report.depth, "provisional": str(report.provisional).lower()}
    if report.study:
        status |= {"split": report.study.split, "simulated_grades": report.study.sources.simulated}
    rows = [row | status for row in _TABLES[table](report)]
    if not rows:
        needs = _NEEDS.get(table, "a study")
        raise InputError(f"The {table} table is empty: it needs {needs} and a fully judged photo.")
    return "".join(csv_lines([rows[0], *(row.values() for row in rows)]))
