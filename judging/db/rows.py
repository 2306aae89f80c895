"""One row as a model instance, for the look-ups that every request makes.

Building a query takes the ORM ten times as long as the database takes to answer it.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Model

from judging.db.bulk import select

Row = TypeVar("Row", bound=Model)


def find(model: type[Row], where: str, parameters: Sequence[object]) -> Row | None:
    """The first row for the SQL condition `where`, which comes from our code."""
    query, names, conversions = _plan(model, connection.vendor)
    for row in select(f"{query} WHERE {where}", parameters):
        values = list(row)
        for index, column, convert in conversions:
            values[index] = convert(values[index], column, connection)
        return model.from_db(DEFAULT_DB_ALIAS, names, values)
    return None


@cache
def _plan(model: type[Model], vendor: str) -> tuple[str, list[str], list[tuple[int, Any, Any]]]:
    table, fields = model._meta.db_table, model._meta.concrete_fields
    columns = [field.get_col(table) for field in fields]
    conversions = [
        (index, column, convert)
        for index, column in enumerate(columns)
        for convert in (
            *connection.ops.get_db_converters(column),
            *column.get_db_converters(connection),
        )
    ]
    listed = ", ".join(f'"{field.column}"' for field in fields)
    return f"SELECT {listed} FROM {table}", [field.attname for field in fields], conversions
