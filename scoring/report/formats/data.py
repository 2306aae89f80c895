"""A report as JSON and CSV. Every score is a fraction, at full precision."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from scoring.errors import InputError, quoted
from scoring.read.text.spreadsheet import csv_lines
from scoring.report.formats.tags import NOT_BY_TAG
from scoring.report.model import Comparison, Estimates, Report
from scoring.report.verdict import verdict

Row = dict[str, Any]

_ESTIMATED = ("difference", "ci_low", "ci_high", "p", "p_adjusted", "photos")


def as_dict(report: Report) -> dict[str, Any]:
    result: dict[str, Any] = {
        "verdict": verdict(report)._asdict(),
        **({"estimates": _estimates(report.estimates)} if report.estimates else {}),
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
    if report.judged:
        result |= {"judged": report.judged, "bounds": report.bounds}
    if report.split:
        result["split"] = report.split
    if report.study:
        result |= {"bounds": report.bounds, "curves": report.curves, **report.study.as_dict()}
    return result


def _estimates(estimates: Estimates) -> dict[str, Any]:
    return {
        "photos": estimates.photos,
        "grades": estimates.grades,
        "systems": {
            system: {
                name: {"value": value, "interval": estimates.intervals[system][name]}
                for name, value in row.items()
            }
            for system, row in estimates.systems.items()
        },
        "comparisons": [asdict(pair) for pair in estimates.comparisons],
        "topics": [topic._asdict() for topic in estimates.topics],
        "empty_photos": estimates.empty_photos,
        "unfinished_photos": estimates.unfinished_photos,
        "assumes_random_imports": estimates.assumes_random_imports,
        "first_votes_only": estimates.first_votes_only,
        **({"design": estimates.design._asdict()} if estimates.design else {}),
    }


def render_json(report: Report) -> str:
    return json.dumps(as_dict(report), indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def _status(report: Report) -> Row:
    """In every row of every table."""
    status: Row = {"depth": report.depth, "provisional": str(report.provisional).lower()}
    if report.study:
        status |= {"split": report.study.split, "simulated_grades": report.study.sources.simulated}
        if report.study.topic:
            status["topic"] = report.study.topic
        if report.design:
            status["budget"] = report.design.budget
    elif report.split:
        status["split"] = report.split
    return status


def _bounds(report: Report, system: str) -> Row:
    row: Row = {}
    for name, bound in report.bounds[system].items():
        row[f"{name} lowest"], row[f"{name} highest"] = bound or (None, None)
    return row


def _scores(report: Report) -> Iterator[Row]:
    """Some programs count columns, so those that only some reports have come last."""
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
        if report.study:
            row |= _bounds(report, system)
            row["total_photos"] = report.study.total_photos
            row["judged"] = report.study.coverage[system].judged_share
        row |= _status(report)
        if report.judged and report.shows_bounds:
            row |= _bounds(report, system)
            row |= {f"{name} judged": share for name, share in report.judged[system].items()}
        if estimates := report.estimates:
            for name, value in estimates.systems[system].items():
                low, high = estimates.intervals[system][name] or (None, None)
                row[f"{name} estimate"] = value
                row[f"{name} estimate ci_low"], row[f"{name} estimate ci_high"] = low, high
            row["estimate photos"] = estimates.photos
        yield row


def _pair(pair: Comparison, photos: int) -> Row:
    row = asdict(pair)
    row["ci_low"], row["ci_high"] = row.pop("interval") or (None, None)
    del row["order_open"]
    return row | {"photos": photos}


def _comparisons(report: Report) -> Iterator[Row]:
    plains = {(pair.a, pair.b, pair.measure): pair for pair in report.comparisons}
    for leading in report.lead.comparisons:
        plain = plains.get((leading.a, leading.b, leading.measure))
        figures = _pair(leading, report.lead.photos)
        if plain:
            row = _pair(plain, report.photos)
        else:
            # There can be estimates before any photo is fully judged.
            names = {"a": leading.a, "b": leading.b, "measure": leading.measure, "photos": 0}
            row = dict.fromkeys(figures) | names
        row |= _status(report)
        if report.shows_bounds:
            row["order_open"] = str(leading.order_open).lower()
        if report.estimated:
            row |= {f"estimate {name}": figures[name] for name in _ESTIMATED}
        yield row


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
                "photos": report.lead.photos if report.design else report.photos,
            }


def _tags(report: Report) -> Iterator[Row]:
    for row in report.study.by_tag if report.study else ():
        for system, score in row.systems.items():
            counts = {"good_photos": row.good, "photos": report.photos}
            yield {"tag": row.tag, "system": system, **asdict(score), **counts}


_TABLES = {
    "scores": _scores,
    "comparisons": _comparisons,
    "groups": _groups,
    "curves": _curves,
    "tags": _tags,
}
_NEEDS = {"comparisons": "two systems", "groups": "photos with tags or topics"}


def _estimates_first(row: Row) -> Row:
    """No program counts the columns of a study with a budget."""
    first = [key for key in row if key in ("system", "a", "b", "measure") or "estimate" in key]
    return {key: row[key] for key in first} | row


def render_csv(report: Report, table: str = "scores") -> str:
    if table not in _TABLES:
        raise InputError(f"A report has no table {quoted(table)}. Use one of {', '.join(_TABLES)}.")
    if report.design and table == "tags":
        raise InputError(NOT_BY_TAG)
    status = _status(report)
    rows = [row | status for row in _TABLES[table](report)]
    if report.design:
        rows = list(map(_estimates_first, rows))
    if not rows:
        needs = _NEEDS.get(table, "a study")
        raise InputError(f"The {table} table is empty: it needs {needs} and a fully judged photo.")
    return "".join(csv_lines([rows[0], *(row.values() for row in rows)]))
