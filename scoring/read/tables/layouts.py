"""Tables in JSON: JSON Lines, a list of objects, and the other layouts that pandas and R write."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice, repeat
from typing import Any

from scoring.errors import quoted
from scoring.read.tables.columns import Columns, Header, has_required, match_columns
from scoring.read.tables.table import Batch, Table
from scoring.read.text import limits
from scoring.read.text.jsontext import as_text, item_lines, json_lines
from scoring.read.text.source import Source

#: The column that holds the keys of a layout with keys, which are the photos' ids if nothing else
#: is.
_INDEX = "index"
_KEPT_BYTES = 16 * limits.MB


def _table(
    source: Source,
    read: Callable[[], Iterable[tuple[int, Any]]],
    columns: Columns,
    required: Sequence[str],
    *,
    keep: bool,
) -> Table | None:
    """With `keep`, the rows are worked out once and stay in memory."""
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
            if "photo_id" in match_columns(list(islice(names, limits.JSON_KEYS)), columns):
                problem = (
                    f"the objects have more than the limit of {limits.JSON_KEYS} different keys. "
                    "Remove some."
                )
                raise source.error(problem, line)
            return None
    cells = list(names)
    found = match_columns(cells, columns)
    lacks_ids = "photo_id" in columns and "photo_id" not in found
    if lacks_ids and _INDEX in names and len(found) == len(cells) - 1:
        found["photo_id"] = cells.index(_INDEX)
    if not found or not has_required(found, required):
        return None

    def batches() -> Iterator[Batch]:
        records = iter(read())
        while batch := list(islice(records, 512)):
            yield (
                [line for line, _ in batch],
                [list(map(as_text, map(record.get, cells))) for _, record in batch],
            )

    return Table(source, Header(0, cells, found, []), list(batches()).__iter__ if keep else batches)


def find_in_json_lines(source: Source, columns: Columns, required: Sequence[str]) -> Table | None:
    if any(accumulated > _KEPT_BYTES for accumulated in accumulate(map(len, source.chunks()))):
        return _table(source, lambda: json_lines(source), columns, required, keep=False)
    return _table(source, list(json_lines(source)).__iter__, columns, required, keep=True)


def _zipped(names: list[Any], rows: list[Any]) -> list[dict[str, Any]] | None:
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return None
    keys = list(map(as_text, names))
    return [dict(zip(keys, row, strict=True)) for row in rows]


def _records(value: Any, columns: Columns) -> list[Any] | None:
    """The rows of `value` as objects, if it is laid out as a table."""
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
    names = [key for key in value if not key.isdigit()] if len(value) <= limits.COLUMNS else []
    if found := match_columns(names, columns):
        if all(isinstance(part, dict) for part in parts):
            keys = dict.fromkeys(chain.from_iterable(parts))
            return [
                {_INDEX: key} | {name: part.get(key) for name, part in value.items()}
                for key in keys
            ]
        if "photo_id" in found:
            if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
                return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
            return [value]
    if all(isinstance(part, dict) for part in parts):
        names = list(islice(parts[0], limits.COLUMNS))
        found = match_columns(names, columns)
        # In {id: {tag: score}} a tag may be spelled like a column, but its value is a number.
        if any(type(parts[0][names[place]]) in (str, list, dict) for place in found.values()):
            return [{_INDEX: key} | part for key, part in value.items()]
    # A wrapper such as {"schema": …, "data": [rows]}.
    lists = [
        part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)
    ]
    if len(lists) == 1 and "photo_id" in match_columns(
        [*islice(lists[0][0], limits.COLUMNS)], columns
    ):
        return lists[0]
    return value["data"] if "schema" in value and isinstance(value.get("data"), list) else None


def find_in_json(
    source: Source, text: str, value: Any, columns: Columns, required: Sequence[str]
) -> Table | None:
    """The table that `value`, parsed from `text`, is laid out as."""
    if not (records := _records(value, columns)):
        return None
    lines = item_lines(text) if records is value else []
    numbered = list(zip(lines if len(lines) == len(records) else repeat(1), records, strict=False))
    return _table(source, numbered.__iter__, columns, required, keep=True)
