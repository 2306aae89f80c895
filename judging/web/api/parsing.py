"""Reading requests, strictly: a misspelt setting must not pass for an absent one."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import IO, Any

from rest_framework import parsers, serializers
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from scoring.errors import some

#: Of a list that states no limit of its own.
MAX_ITEMS = 1000


class JSONParser(parsers.JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        try:
            data = super().parse(stream, media_type, parser_context)
            json.dumps(data, ensure_ascii=False).encode()
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None
        except UnicodeEncodeError:
            raise ParseError(
                "The JSON holds half of a surrogate pair, which is not text."
            ) from None
        return data


class Negotiation(DefaultContentNegotiation):
    """Ignores `Accept`.

    Each route has one type of answer, or chooses it by its own `format` parameter.
    """

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class Input(serializers.Serializer[Any]):
    """A body or a query that holds nothing but its fields."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (
            unknown := [name for name in data if name not in self.fields]
        ):
            known = ", ".join(self.fields) or "none"
            raise serializers.ValidationError(
                {"non_field_errors": f"Unknown: {some(unknown)}. Known here: {known}."}
            )
        return super().to_internal_value(data)

    @classmethod
    def read(cls, data: Any) -> dict[str, Any]:
        """The checked values. A field that is absent, and has no default, is left out."""
        # An empty form gets past a JSON-only route's parser, and would read as if every checkbox
        # were cleared.
        serializer = cls(data={} if isinstance(data, Mapping) and not data else data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)


class Number(serializers.FloatField):
    """Not NaN, which passes every comparison with a limit."""

    def to_internal_value(self, data: Any) -> float:
        number = super().to_internal_value(data)
        if not math.isfinite(number):
            self.fail("invalid")
        return number


def text(help_text: str | None = None, **options: Any) -> serializers.CharField:
    """Optional, and taken exactly as sent."""
    return serializers.CharField(
        **{"required": False, "trim_whitespace": False, "help_text": help_text, **options}
    )


def texts(help_text: str | None = None, **options: Any) -> serializers.ListField:
    child = serializers.CharField(trim_whitespace=False)
    return serializers.ListField(
        child=child, **{"required": False, "max_length": MAX_ITEMS, **options}, help_text=help_text
    )


def flag(help_text: str) -> serializers.BooleanField:
    return serializers.BooleanField(default=False, help_text=help_text)
