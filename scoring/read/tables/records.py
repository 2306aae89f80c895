"""Tables in JSON: JSON Lines, a list of objects, and the other forms that pandas and R write."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from scoring.errors import quoted
from scoring.read.tables.columns import Header, Wanted
from scoring.read.tables.table import BATCH_ROWS, Batch, Table
from scoring.read.text import limits
from scoring.read.text.jsontext import as_text
from scoring.read.text.source import Source

#: The column that holds the keys of a form with keys, which are the photos' ids if nothing else is.
_INDEX = "index"


def find_in_records(
    source: Source, read: Callable[[], Iterable[tuple[int, Any]]], wanted: Wanted
) -> Table | None:
    """`read` gives each record with its line."""
    names: dict[str, Any] = {}
    for line, record in read():
        if not isinstance(record, dict):
            if not names:
                return None
            raise source.error(
                f"{quoted(as_text(record))} is not an object like those before it. Remove it.", line
            )
        names |= record
        if len(names) > limits.JSON_KEYS:
            if "photo_id" not in wanted.match(list(islice(names, limits.JSON_KEYS))):
                return None
            raise source.error(
                f"the objects have more than the limit of {limits.JSON_KEYS} different keys. "
                "Remove some.",
                line,
            )
    cells = list(names)
    found = wanted.match(cells)
    if "photo_id" not in found and _INDEX in names and _INDEX not in wanted.chosen.values():
        found["photo_id"] = cells.index(_INDEX)

    def batches() -> Iterator[Batch]:
        records = iter(read())
        while batch := list(islice(records, BATCH_ROWS)):
            yield [line for line, _ in batch], [list(map(each.get, cells)) for _, each in batch]

    return Table(source, Header(0, cells, found, []), batches) if cells else None


def as_records(value: Any, wanted: Wanted) -> list[Any] | None:
    """The rows of a JSON document as objects, if it is laid out as a table."""
    if isinstance(value, list):
        return _zipped(value[0], value[1:]) if value and isinstance(value[0], list) else value
    if not isinstance(value, dict) or not value:
        return None
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        rows, index = _zipped(value["columns"], value["data"]), value.get("index")
        if rows and isinstance(index, list) and len(index) == len(rows):
            return [{_INDEX: key} | row for key, row in zip(index, rows, strict=True)]
        return rows
    parts = list(value.values())
    objects = all(isinstance(part, dict) for part in parts)
    found = wanted.match([key for key in islice(value, limits.JSON_KEYS) if not key.isdigit()])
    if found and objects and len(value) <= limits.JSON_KEYS:
        keys = dict.fromkeys(chain.from_iterable(parts))
        return [{_INDEX: key} | {name: value[name].get(key) for name in value} for key in keys]
    if "photo_id" in found and len(value) <= limits.JSON_KEYS:
        if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
            return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
        return [value]
    if objects:
        names = list(islice(parts[0], limits.JSON_KEYS))
        # In {id: {tag: score}} a tag may be spelled like a column, but its value is a number.
        known = (parts[0][names[place]] for place in wanted.match(names).values())
        if any(type(cell) in (str, list, dict) for cell in known):
            return [{_INDEX: key} | part for key, part in value.items()]
    # A wrapper such as {"schema": …, "data": [rows]}.
    lists = [part for part in parts if isinstance(part, list) and part and type(part[0]) is dict]
    if len(lists) == 1 and "photo_id" in wanted.match([*islice(lists[0][0], limits.JSON_KEYS)]):
        return lists[0]
    return value["data"] if "schema" in value and isinstance(value.get("data"), list) else None


def _zipped(names: list[Any], rows: list[Any]) -> list[dict[str, Any]] | None:
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return None
    keys = list(map(as_text, names))
    return [dict(zip(keys, row, strict=True)) for row in rows]
