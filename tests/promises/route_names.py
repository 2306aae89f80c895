"""The pages' addresses, and the API's routes as its OpenAPI schema gives them."""

import re

from django.contrib.admindocs.views import simplify_regex
from django.test import Client
from django.urls import URLResolver, get_resolver

from tests.promises.facts import literal

LIMITS = {
    "minimum": "at least",
    "maximum": "at most",
    "minLength": "length at least",
    "maxLength": "length at most",
    "minItems": "items at least",
    "maxItems": "items at most",
}


def page_names():
    addresses = _addresses(get_resolver().url_patterns, "/")
    return {"pages": {path for path in addresses if not path.startswith("/api/v1/studies/")}}


def _addresses(patterns, prefix):
    for pattern in patterns:
        part = simplify_regex(str(pattern.pattern)).removeprefix("/")
        path = prefix + re.sub(r"<[^>]+>", "{}", part)
        if isinstance(pattern, URLResolver):
            yield from _addresses(pattern.url_patterns, path)
        else:
            yield path


def api_names():
    schema = Client(headers={"host": "localhost"}).get("/api/v1/schema/").json()
    components = schema["components"]["schemas"]
    record = {}
    for path, operations in schema["paths"].items():
        shape = re.sub(r"{\w+}", "{}", path)
        for method, operation in operations.items():
            record[f"{method.upper()} {shape}"] = set(_operation_facts(operation, components))
    return record


def _operation_facts(operation, components):
    # Generated clients name their functions after it.
    yield f"is named {operation['operationId']}"
    for parameter in operation.get("parameters", ()):
        if parameter["in"] == "path":
            for choice in parameter["schema"].get("enum", ()):
                yield f"path may hold {literal(choice)}"
            continue
        name = f"{parameter['in']} {parameter['name']}"
        yield from _value_facts(name, parameter["schema"], components, sent=True)
        if parameter.get("required"):
            yield f"needs {name}"
    for media_type, content in operation.get("requestBody", {}).get("content", {}).items():
        yield f"takes {media_type}"
        yield from _value_facts("body", content["schema"], components, sent=True)
    for status, response in operation["responses"].items():
        yield f"answers {status}"
        if status.startswith("2"):
            for header in response.get("headers", ()):
                yield f"answers with the header {header}"
            for media_type, content in response.get("content", {}).items():
                yield f"answers with {media_type}"
                if media_type == "application/json":
                    yield from _value_facts("answer", content["schema"], components, sent=False)


def _value_facts(name, schema, components, *, sent):
    schema = _resolved(schema, components)
    yield f"{name}: {schema.get('type', 'any')}"
    for choice in schema.get("enum", ()):
        yield f"{name} may be {literal(choice)}"
    if sent:
        yield from _rules(name, schema)
    below = {f"{name}.{key}": value for key, value in schema.get("properties", {}).items()}
    if "items" in schema:
        below[f"{name}[]"] = schema["items"]
    if isinstance(schema.get("additionalProperties"), dict) and schema["additionalProperties"]:
        below[f"{name}.*"] = schema["additionalProperties"]
    for path, value in below.items():
        yield from _value_facts(path, value, components, sent=sent)


def _rules(name, schema):
    for key in schema.get("required", ()):
        yield f"needs {name}.{key}"
    if "default" in schema:
        yield f"{name} defaults to {literal(schema['default'])}"
    if schema.get("nullable"):
        yield f"{name} may be null"
    for keyword, words in LIMITS.items():
        if keyword in schema:
            yield f"{name} {words} {literal(schema[keyword])}"


def _resolved(schema, components):
    if "$ref" in schema:
        return _resolved(components[schema["$ref"].rpartition("/")[2]], components)
    for part in schema.get("allOf", ()):
        schema = _resolved(part, components) | schema
    return schema
