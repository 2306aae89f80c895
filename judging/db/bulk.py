"""Many rows at once, without the cost of a model instance for each.

Table and column names come from our code; users' text only ever travels as a parameter.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model

Item = TypeVar("Item")

# The oldest SQLite that Django supports takes no more in one statement.
MAX_PARAMETERS = 999


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def as_time(value: datetime) -> object:
    return connection.ops.adapt_datetimefield_value(value)


def marks(values: Sequence[object]) -> str:
    """`(%s, %s)`, for IN and VALUES."""
    return f"({', '.join(['%s'] * len(values))})"


def select(sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    """The rows of a query. JSON columns come as text on both databases."""
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def select_columns(columns: Sequence[str], source: str, parameters: Sequence[Any]) -> list[Any]:
    """A list of values for each of the SQL expressions in `columns`, from the rows of `source`.

    The database gathers each as JSON. That takes half the time of a tuple for each row, and other
    threads run meanwhile.
    """
    gather = "json_group_array({})" if connection.vendor == "sqlite" else "json_agg({})::text"
    [row] = select(f"SELECT {', '.join(map(gather.format, columns))} FROM {source}", parameters)
    return [json.loads(column or "[]") for column in row]


def stream(sql: str, parameters: Sequence[Any]) -> Iterator[list[tuple[Any, ...]]]:
    """The rows of a query, a hundred at a time. Needs `reading`."""
    with connection.chunked_cursor() as cursor:
        cursor.execute(sql, parameters)
        while rows := cursor.fetchmany(100):
            yield rows


def execute(sql: str, parameters: Sequence[Any] = ()) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)


def _names(columns: Sequence[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


def _on_conflict(key: Sequence[str], update: Sequence[str]) -> str:
    if not key:
        return ""
    changes = ", ".join(f'"{column}" = excluded."{column}"' for column in update)
    return f" ON CONFLICT ({_names(key)}) DO UPDATE SET {changes}"


def insert(
    model: type[Model],
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    key: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> None:
    """Insert rows.

    With `key`, a row that is already there is updated, except for its `keep` columns.
    """
    ending = _on_conflict(key, [column for column in columns if column not in (*key, *keep)])
    for batch in batches(rows, MAX_PARAMETERS // len(columns)):
        values = ", ".join([marks(columns)] * len(batch))
        execute(
            f"INSERT INTO {model._meta.db_table} ({_names(columns)}) VALUES {values}{ending}",
            list(chain.from_iterable(batch)),
        )
