"""Lists, a page at a time."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.utils.encoding import escape_uri_path
from rest_framework import serializers

from judging.web.api.parsing import Input
from judging.web.api.routes import Call, Output
from judging.web.links import absolute_url


class Paging(Input):
    page = serializers.IntegerField(default=1, min_value=1, max_value=1_000_000_000)
    page_size = serializers.IntegerField(default=100, min_value=1, max_value=1000)


def page_of(row: type[Output]) -> type[Output]:
    fields = {
        "count": serializers.IntegerField(help_text="Of all pages together."),
        "next": serializers.CharField(allow_null=True, help_text="The address of the next page."),
        "previous": serializers.CharField(allow_null=True),
        "results": row(many=True),
    }
    return type(f"{row.__name__.removesuffix('Serializer')}Page", (serializers.Serializer,), fields)


def paged(call: Call, rows: QuerySet[Any, Any] | Sequence[Any]) -> dict[str, Any]:
    """A page past the end is empty, so that a list which shrinks while it is read is no error."""
    number, size = call.query["page"], call.query["page_size"]
    count = len(rows) if isinstance(rows, Sequence) else rows.count()

    def link(to: int) -> str:
        query = call.request.query_params.copy()
        query["page"] = str(to)
        return (
            f"{absolute_url(escape_uri_path(call.request.path), call.request)}?{query.urlencode()}"
        )

    return {
        "count": count,
        "next": link(number + 1) if number * size < count else None,
        "previous": link(number - 1) if number > 1 else None,
        "results": list(rows[(number - 1) * size : number * size]),
    }


def narrowed(call: Call, rows: QuerySet[Any], **lookups: str) -> QuerySet[Any]:
    """The rows that match the query. `lookups` gives the column for each of its parameters."""
    return rows.filter(
        **{column: call.query[name] for name, column in lookups.items() if name in call.query}
    )
