"""JSON that gives each photo's tags under its id, and services' responses."""

import re
from typing import Any

from scoring.errors import quoted
from scoring.read.cells.objects import wrapper_key
from scoring.read.entries.listing import Listing
from scoring.read.given.document import Document, Fit
from scoring.read.layouts.collecting import Cells, read_cells
from scoring.read.tables.columns import ROLES, Wanted
from scoring.read.text.jsontext import Number, as_text

# Keys of Google Vision, Rekognition, Azure, Clarifai and Imagga.
_SERVICE = re.compile(
    r'"(label_?[aA]nnotations|LabelModelVersion|Parents|tagsResult|requestId|concepts|tagId)"\s*:'
    r'|"tag"\s*:\s*\{'
)
#: Google names the image in its context, and Clarifai in its input.
_INPUTS = {"uri": "context.uri", "id": "input.id", "url": "input.data.image.url"}
_GENERATED_ID = re.compile("[0-9a-f]{32}")


def fits(document: Document) -> Fit:
    if not document.json or document.has_header or not (entries := _entries(document.json.value)):
        return Fit.NO
    # {"sea": 0.9} and {"tags": […]} are more likely the tags of one photo that is not named.
    if all(isinstance(value, Number | float) for _, value in entries):
        return Fit.NO
    first = dict(entries[:20])
    if _has_labels(first) and (len(first) == 1 or set(map(type, first.values())) != {list}):
        return Fit.NO
    return Fit.LOOSE if wrapper_key(first) else Fit.LIKELY


def read(document: Document) -> list[Listing]:
    json = document.json
    assert json
    entries = _entries(json.value)
    photos = [photo for photo, _ in entries]
    values = [value if isinstance(value, list | dict) else as_text(value) for _, value in entries]
    if isinstance(json.value, list):
        return read_cells(document, Cells(photos, values, json.line_of_item))
    return read_cells(document, Cells(photos, values, lambda row: json.line_of_key(photos[row])))


def _entries(value: Any) -> list[tuple[str, Any]]:
    """From `{id: tags}`, a list of those, or a list of `[id, tags]`."""
    if isinstance(value, dict):
        parts = [part for part in value.values() if isinstance(part, list | dict)]
        # A wrapper such as {"model": "mine", "predictions": {id: tags}}.
        if len(parts) == 1 and isinstance(parts[0], dict) and wrapper_key(value):
            value = (
                parts[0] if all(type(each) in (list, dict) for each in parts[0].values()) else value
            )
        return [] if {"photo_id", "columns"} & value.keys() else list(value.items())
    if not isinstance(value, list):
        return []
    if all(isinstance(item, dict) and len(item) == 1 for item in value):
        entries = [entry for item in value for entry in item.items()]
        keyed = all(isinstance(tags, list | dict) for _, tags in entries)
        return entries if keyed and len({photo for photo, _ in entries[:2]}) == 2 else []
    if all(isinstance(item, list) and len(item) == 2 for item in value):
        paired = all(
            type(photo) in (str, int) and type(tags) in (list, dict) for photo, tags in value
        )
        return [(str(photo), tags) for photo, tags in value] if paired else []
    return []


def fits_responses(document: Document) -> Fit:
    if not document.json:
        return Fit.NO
    known = _SERVICE.search(document.source.head)
    if not known and (document.has_header or document.json.is_lines):
        return Fit.NO
    responses = _responses(document.json.value)
    if not any(_has_labels(response) for _, response in responses[:100]):
        return Fit.NO
    # The last file of one of Google's batches may hold a single response.
    batch = "responses" in document.json.value and _at(responses[0][1], _INPUTS["uri"])
    if len(responses) == 1 and responses[0][0] is None and not batch:
        return Fit.LOOSE
    return Fit.SURE if known else Fit.ASKED


def read_responses(document: Document) -> list[Listing]:
    assert document.json
    responses, wanted = _responses(document.json.value), document.wanted
    (key, first), chosen = responses[0], wanted.chosen.get("photo_id")
    own, url = _at(first, _INPUTS["id"]), _at(first, _INPUTS["url"])
    if not key and not chosen and url and own not in url and not _GENERATED_ID.fullmatch(own):
        raise document.source.error(
            f"a photo may go by its input's id, {quoted(own)}, or by its address, {quoted(url)}. "
            "Give --column photo_id=id or --column photo_id=url."
        )
    photos = [key or _photo_of(response, wanted) for key, response in responses]
    if not all(photos):
        photos = document.name_rows(len(responses), "response")
    # A service answers with nothing at all where it finds no label.
    values = [each if "error" in each or _has_labels(each) else [] for _, each in responses]
    if chosen and (chosen in first or _at(first, _INPUTS.get(chosen, chosen))):
        document.understood.columns[chosen] = "photo_id"
    return read_cells(document, Cells(photos, values))


def _responses(value: Any) -> list[tuple[str | None, dict[str, Any]]]:
    """Each response, with its key if it has one. A batch counts as all that it holds."""
    if isinstance(value, list):
        return [each for item in value if isinstance(item, dict) for each in _responses(item)]
    if not isinstance(value, dict):
        return []
    for batch in ("responses", "outputs", "results"):
        if isinstance(value.get(batch), list) and (len(value[batch]) > 1 or not _photo_of(value)):
            return _responses(value[batch])
    if wrapper_key(value) or not value or not all(type(each) is dict for each in value.values()):
        return [(None, value)]
    return [(None, value)] if value.keys() <= {"context", "error"} else list(value.items())


def _has_labels(value: Any) -> bool:
    """Whether a list of objects lies under its wrappers."""
    while key := wrapper_key(value):
        value = value[key]
        if isinstance(value, list):
            return bool(value) and isinstance(value[0], dict)
    return False


def _photo_of(response: dict[str, Any], wanted: Wanted | None = None) -> str:
    """As the service names it; or else a script, at the top."""
    chosen = wanted.chosen.get("photo_id", "") if wanted else ""
    paths = [_INPUTS[chosen]] if chosen in _INPUTS else list(_INPUTS.values())
    texts = {key: as_text(each) for key, each in response.items() if type(each) in (str, int)}
    found = (wanted or Wanted(ROLES)).match(list(texts)).get("photo_id")
    choices = [] if found is None else [list(texts.values())[found]]
    if "input" in response or "context" in response:
        choices = [*(_at(response, path) for path in paths), *choices]
    return next((text for text in choices if text and not _GENERATED_ID.fullmatch(text)), "")


def _at(value: Any, path: str) -> str:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return as_text(value)
