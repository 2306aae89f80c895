"""The OpenAPI schema, and the page that shows it.

Neither holds a study's data, so neither needs a sign-in.
"""

import json
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import get_script_prefix
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer

from judging.web.api.schema import REFUSALS

Node = dict[str, Any]


@dataclass
class Field:
    name: str
    facts: str
    text: SafeString
    fields: list["Field"]


@cache
def openapi() -> Node:
    generated = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    return dict(json.loads(OpenApiJsonRenderer().render(generated, renderer_context={})))


@login_not_required
@require_safe
def schema(request: HttpRequest) -> JsonResponse:
    return JsonResponse({**openapi(), "servers": [{"url": get_script_prefix().rstrip("/") or "/"}]})


@login_not_required
@require_safe
def page(request: HttpRequest) -> HttpResponse:
    groups = defaultdict(list)
    for path, operations in openapi()["paths"].items():
        for method, operation in operations.items():
            groups[operation["tags"][0]].append(_route(method, path, operation))
    # The assessors' routes come first among the URLs, but few scripts need them.
    in_order = dict(sorted(groups.items(), key=lambda group: group[0] == "Judging"))
    return render(
        request, "judging/web/api_reference.html", {"groups": in_order, "refusals": REFUSALS}
    )


def _route(method: str, path: str, operation: Node) -> Node:
    first, *rest = operation.get("description", "").split("\n\n")
    parameters = [
        _field(
            p["name"],
            {**p["schema"], "description": p.get("description", "")},
            p.get("required", False),
        )
        for p in operation.get("parameters", ())
        if p["in"] == "query"
    ]
    answers = [
        {
            "status": status,
            "text": _with_code(answer["description"]),
            **_content(answer, sent=False),
        }
        for status, answer in operation["responses"].items()
        if status not in REFUSALS
    ]
    return {
        "id": operation["operationId"],
        "method": method.upper(),
        "path": get_script_prefix() + path.lstrip("/"),
        "summary": _with_code(first),
        "paragraphs": list(map(_with_code, rest)),
        "parameters": parameters,
        "body": _content(operation.get("requestBody", {}), sent=True),
        "answers": answers,
    }


def _content(message: Node, *, sent: bool) -> Node:
    content = message.get("content", {})
    return {
        "types": list(content),
        "fields": _fields(next(iter(content.values()))["schema"], sent) if content else [],
    }


def _resolved(node: Node) -> Node:
    if "$ref" in node:
        return dict(openapi()["components"]["schemas"][node["$ref"].rpartition("/")[2]])
    return {**_resolved(node["allOf"][0]), **node} if "allOf" in node else node


def _item(node: Node) -> Node | None:
    """What a list or a mapping holds."""
    item = node.get("items") or node.get("additionalProperties")
    return _resolved(item) if isinstance(item, dict) else None


def _fields(node: Node, sent: bool) -> list[Field]:
    node = _resolved(node)
    if item := _item(node):
        return _fields(item, sent)
    required = node.get("required", ()) if sent else ()
    return [
        _field(name, inner, name in required, sent)
        for name, inner in node.get("properties", {}).items()
    ]


def _field(name: str, node: Node, required: bool, sent: bool = True) -> Field:
    node = _resolved(node)
    facts = [f"{_kind(node)} or null" if node.get("nullable") else _kind(node)]
    if required:
        facts.append("required")
    if "minimum" in node and "maximum" in node:
        facts.append(f"{node['minimum']:,} to {node['maximum']:,}")
    if "default" in node:
        facts.append(f"default {json.dumps(node['default'])}")
    return Field(
        name, ", ".join(facts), _with_code(node.get("description", "")), _fields(node, sent)
    )


def _kind(node: Node) -> str:
    if item := _item(node):
        return f"{'list' if 'items' in node else 'map'} of {_kind(item)}"
    if "enum" in node:
        return " | ".join(json.dumps(value) for value in node["enum"] if value is not None)
    return str(
        {"binary": "file", "date-time": "ISO 8601 time"}.get(node.get("format", ""))
        or node.get("type", "any")
    )


def _with_code(text: str) -> SafeString:
    """HTML for text with `code` in it."""
    parts = (
        format_html("<code>{}</code>", part) if n % 2 else part
        for n, part in enumerate(text.split("`"))
    )
    return format_html_join("", "{}", ([part] for part in parts))
