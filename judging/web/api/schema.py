"""How the OpenAPI schema is derived from the views."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiResponse
from rest_framework import serializers

from judging.web.api.parsing import Input

MULTIPART = "multipart/form-data"
REFUSALS = {
    "400": "The input cannot be used. Nothing was changed.",
    "401": "No valid token or session.",
    "403": "Your role does not allow this.",
    "404": "There is no such thing, or it is in a study that you are not in.",
    "415": "The body’s Content-Type is missing, or is not one that the route takes.",
    "503": "The database or the disk failed. Try again later.",
}


class Refusal(serializers.Serializer[Any]):
    detail = serializers.CharField(help_text="The place, the cause and the remedy.")


class Schema(AutoSchema):
    """Adds what is true of every route: the refusals, and that unknown fields are refused."""

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        refusals = {
            code: self._get_response_for_code(
                OpenApiResponse(Refusal, text), code, ["application/json"]
            )  # type: ignore[no-untyped-call]
            for code, text in REFUSALS.items()
        }
        return dict(sorted({**refusals, **super()._get_response_bodies(direction)}.items()))

    def _get_request_body(self, direction: Any = "request") -> Any:
        """Only a multipart body can hold files."""
        body = super()._get_request_body(direction)  # type: ignore[no-untyped-call]
        content = body["content"] if body else {}
        if MULTIPART in content:
            whole = self.resolve_serializer(self.get_request_serializer(), direction).schema  # type: ignore[arg-type]
            fields = {name: field for name, field in whole["properties"].items() if name != "files"}
            for media_type in content.keys() - {MULTIPART}:
                content[media_type] = {"schema": {**whole, "properties": fields}}
        return body

    def _map_basic_serializer(self, serializer: Any, direction: Any) -> Any:
        schema = super()._map_basic_serializer(serializer, direction)  # type: ignore[no-untyped-call]
        if schema.get("description") == Input.__doc__:
            del schema["description"]
        if isinstance(serializer, Input):
            return {**schema, "additionalProperties": False}
        return schema


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "judging.people.authentication.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, Any]:
        return {"type": "http", "scheme": "bearer"}
