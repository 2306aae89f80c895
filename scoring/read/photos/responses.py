"""Finds the responses of Flickr's API in a file, and gives XML the shape that the API's
JSON has.
"""

import re
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml.common import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from scoring.errors import InputError
from scoring.read.text import limits
from scoring.read.text.jsontext import Json, looks_like_json, parse_json
from scoring.read.text.source import Source

XML_BYTES = 16 * limits.MB
XML_ELEMENTS = 200_000

Response = dict[str, Any]

_CALLBACK = re.compile(r"\s*jsonFlickrApi\(")
_SIGNS = re.compile(r'"(?:stat|secret)"\s*:|"(?:photos?|photoset)"\s*:\s*\{')


class _Builder:
    """An element becomes an object of its attributes, its text as `_content`, and a list for each
    kind of child.
    """

    def __init__(self) -> None:
        self._open: list[tuple[Response, list[str]]] = [({}, [])]
        self._elements = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) > limits.NESTING:
            raise InputError(
                f"the XML is nested more than {limits.NESTING} levels deep. "
                "Save the response again."
            )
        self._elements += 1
        if self._elements > XML_ELEMENTS:
            raise InputError(
                f"the XML has more than {XML_ELEMENTS:,} elements. "
                "Save each response as a file of its own."
            )
        self._open.append((attributes, []))

    def data(self, text: str) -> None:
        self._open[-1][1].append(text)

    def end(self, tag: str) -> None:
        element, texts = self._open.pop()
        element["_content"] = "".join(texts)
        parent = self._open[-1][0]
        if not isinstance(parent.get(tag), list):
            parent[tag] = []
        parent[tag].append(element)

    def close(self) -> Response:
        return self._open[0][0]


def parse_response(text: str) -> Response | None:
    """The one response in `text`, XML or JSON; None if it is something else."""
    if text.lstrip().startswith("<"):
        return _parse_xml(text)
    if callback := _CALLBACK.match(text):
        text = text[callback.end() :].rstrip().removesuffix(";").removesuffix(")")
    return _response(parse_json(text))


def find_responses(source: Source) -> list[Response] | None:
    """The responses in a file, which may hold one, a JSON list of them or one a line; None if it is
    not Flickr's.
    """
    if source.head.lstrip().startswith("<") and re.search(
        r"<(rsp|photos?|photoset)[\s>/]|<!DOCTYPE rsp", source.head
    ):
        found = [_parse_xml(source.read_text(XML_BYTES))]
    elif _CALLBACK.match(source.head):
        found = [parse_response(source.read_text())]
    elif not (looks_like_json(source) and _SIGNS.search(source.head)):
        return None
    else:
        value = Json(source).value
        found = list(map(_response, value if isinstance(value, list) else [value]))
    responses = [response for response in found if response is not None]
    if 0 < len(responses) < len(found):
        raise InputError(
            f"entry {found.index(None) + 1:,} is not a Flickr response like the others. Remove it."
        )
    return responses or None


def _parse_xml(text: str) -> Response | None:
    parser = DefusedXMLParser(target=_Builder(), forbid_dtd=True)
    try:
        parser.feed(text.lstrip())
        root: Any = parser.close()
    except DefusedXmlException:
        raise InputError(
            "the XML has a DOCTYPE, which Flickr never sends and is not read. Remove it."
        ) from None
    except ParseError as error:
        line = error.position[0] + text[: len(text) - len(text.lstrip())].count("\n")
        cause = str(error).partition(":")[0]
        raise InputError(
            f"the XML is cut off or damaged ({cause}). "
            "Save each response again, as a file of its own.",
            line=line,
        ) from None
    if "rsp" in root:
        response: Response = root["rsp"][0]
        return response
    return root if root.keys() & {"photo", "photos", "photoset"} else None


def _response(value: Any) -> Response | None:
    """`value` as a whole response. Scripts often save only the part that they want."""
    if not isinstance(value, dict):
        return None
    if value.get("stat") in ("ok", "fail"):
        return value
    if {"id", "secret", "server"} <= value.keys() and not isinstance(value["id"], dict | list):
        return {"photo": value}
    if isinstance(value.get("photo"), list) and "page" in value:
        return {"photos": value}
    parts = [value.get(key) for key in ("photo", "photos", "photoset")]
    has_photos = any(isinstance(part, dict) and part.keys() & {"secret", "photo"} for part in parts)
    return value if has_photos else None
