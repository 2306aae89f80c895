"""What labelling tools and detectors write: COCO, and Label Studio's exports."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from scoring.errors import InputError, counted, quoted, some
from scoring.read.cells.literals import QUOTED_LIST, parse_list
from scoring.read.cells.objects import Unpacker, by_score
from scoring.read.entries.listing import Listing
from scoring.read.given.document import Document, Fit
from scoring.read.layouts.collecting import Cells, read_cells
from scoring.read.tables.columns import IMAGE, TAGS, Wanted
from scoring.read.text.jsontext import as_text
from scoring.read.text.values import placed, read_number

_OF_TASKS = (
    *("id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement"),
)
# Label Studio puts eight random digits before the name of an uploaded file.
_STORED = re.compile(r"^/data/(upload/[0-9]+/([0-9a-f]{8}-)?|local-files/\?d=)")


@contextmanager
def _whole(document: Document, kind: str) -> Iterator[None]:
    """For code that takes a format at its word."""
    try:
        with placed(document.source):
            yield
    except InputError:
        raise
    except (KeyError, TypeError, AttributeError) as error:
        missing = (
            f"lacks {quoted(str(error.args[0]))}" if type(error) is KeyError else "is no object"
        )
        raise document.source.error(
            f"an entry of this {kind} {missing}. Export it again."
        ) from None


def _first(document: Document, key: str | None = None) -> dict[str, Any]:
    """The first object of the file's list, or of the list under `key`."""
    value = document.json.value if document.json else None
    value = value.get(key) if key and isinstance(value, dict) else value
    return value[0] if isinstance(value, list) and value and isinstance(value[0], dict) else {}


def fits_coco(document: Document) -> Fit:
    if not document.json or document.json.is_lines:
        return Fit.NO
    return (
        Fit.SURE
        if {"image_id", "category_id"} <= _first(document, "annotations").keys()
        else Fit.NO
    )


def read_coco(document: Document) -> list[Listing]:
    """Each category once for a photo, with its best score."""
    assert document.json
    hints, value = document.hints, document.json.value
    whole = value if isinstance(value, dict) else {"annotations": value}
    if "images" in whole:
        hints.coco = {key: whole.get(key, []) for key in ("images", "categories")}
    given = hints.vocabulary.content if hints.vocabulary else None
    named = hints.coco | (given if isinstance(given, dict) and "images" in given else {}) | whole
    with _whole(document, "COCO file"):
        photos = {as_text(each["id"]): each.get("file_name") for each in named.get("images", [])}
        tags = {as_text(each["id"]): each["name"] for each in named.get("categories", [])}
        found: dict[str, dict[str, float]] = {key: {} for key in photos if "images" in whole}
        scored = document.is_run and all("score" in each for each in whole["annotations"])
        for each in whole["annotations"]:
            best = found.setdefault(as_text(each["image_id"]), {})
            category = as_text(each["category_id"])
            tag = as_text(tags[category]) if tags else category
            score = read_number(str(each["score"]), "score") if scored else 0
            best[tag] = max(score, best.get(tag, score))
    if hints.vocabulary and "categories" not in whole and tags:
        hints.vocabulary.used = True
    if "images" not in whole and not document.is_run and "score" in whole["annotations"][0]:
        document.source.warn("it has scores, like a run. Every category in it counts as good.")
    ids = [as_text(photos.get(key)) or key for key in found]
    listings = read_cells(document, Cells(ids, [b if scored else list(b) for b in found.values()]))
    listings[0].images = dict(zip(ids, found, strict=True))
    return listings


def fits_label_studio(document: Document) -> Fit:
    table = document.table
    if table and {"annotation_id", "id"} <= set(table.names):
        return Fit.SURE
    task = _first(document) if table else {}
    parts = (task.get(key) for key in ("annotations", "completions", "predictions"))
    is_task = isinstance(task.get("data"), dict) and any(isinstance(part, list) for part in parts)
    return Fit.SURE if is_task else Fit.NO


def read_label_studio(document: Document) -> list[Listing]:
    """A tag is good if more than half of a photo's annotations have it. A run is read from the
    predictions, if there are any.
    """
    unpack = Unpacker(document.options.columns)
    by_photo: defaultdict[str, list[list[str]]] = defaultdict(list)
    with _whole(document, "Label Studio export"):
        is_full = isinstance(_first(document).get("data"), dict)
        for photo, value in (_of_tasks if is_full else _of_rows)(document):
            tags = list(dict.fromkeys(by_score(*unpack(value))))
            by_photo[_STORED.sub("", unquote(photo)) if photo.startswith("/") else photo].append(
                tags
            )
    values: list[Any] = []
    for lists in by_photo.values():
        votes = Counter(tag for tags in lists for tag in tags)
        labels = {tag: float(2 * count > len(lists)) for tag, count in votes.items()}
        values.append(lists[-1] if document.is_run else labels)
    if several := sum(len(lists) > 1 for lists in by_photo.values()):
        rule = "The last is read" if document.is_run else "A tag is good if more than half have it"
        document.source.warn(
            f"several annotations are given for {counted(several, 'photo')}. {rule}."
        )
    return read_cells(document, Cells(list(by_photo), values))


def _of_tasks(document: Document) -> Iterator[tuple[str, Any]]:
    assert document.json
    tasks = document.json.value
    predicted = document.is_run and any(
        isinstance(each, dict) for task in tasks for each in task.get("predictions", [])
    )
    answers = []
    for task in tasks:
        keys = list(task["data"])
        found = document.wanted.match(keys).get("photo_id", 0)
        photo = as_text(task["data"][keys[found]] if keys else task["id"])
        document.understood.columns |= dict.fromkeys(keys[found : found + 1], "photo_id")
        parts = task.get("annotations") or task.get("completions") or []
        for part in task.get("predictions", []) if predicted else parts:
            if not part.get("was_cancelled"):
                results = [each for each in part["result"] if "value" in each]
                answers.append(
                    (photo, [each for each in results if set(each["value"]) != {"text"}])
                )
    names = {as_text(each.get("from_name")): None for _, results in answers for each in results}
    chosen = document.options.columns.get("tags")
    wanted = [chosen] if chosen in names else list(names)
    columns = document.understood.columns
    columns |= {name: "tags" if wanted == [name] else None for name in names if name}
    if wanted[1:]:
        raise InputError(
            f"it answers several questions ({some(names, 10)}). "
            f"Name the one that gives the tags, as in --column tags={wanted[0]}."
        )
    for photo, results in answers:
        yield photo, [each["value"] for each in results if as_text(each.get("from_name")) in wanted]


def _of_rows(document: Document) -> Iterator[tuple[str, Any]]:
    """The CSV and the short JSON export, where a column is named as its control was."""
    table = document.table
    assert table
    roles = {"image": IMAGE, "tags": (*TAGS, "label", "choice", "choices", "tag", "class")}
    found = Wanted(roles, (), document.options.columns).match(table.names)
    # The id is only the task's number, unless the data that was imported had its own.
    numbered = all(row["photo_id"].isdigit() for row in table.first_rows)
    if numbered and "image" in found and table.name_of("photo_id") == "id":
        table.columns["photo_id"] = found["image"]
    taken = (table.columns["photo_id"], found.get("image"))
    free = [n for n, name in enumerate(table.names) if name not in _OF_TASKS and n not in taken]
    if "tags" not in found and len(free) != 1:
        raise InputError("it is not clear which column holds the tags. Give --column tags=NAME.")
    place = found.get("tags", free[0])
    known = {n: "task" for n, name in enumerate(table.names) if name in _OF_TASKS or n in taken}
    table.columns = {"photo_id": taken[0], "tags": place}
    document.tell_columns(table, {n: role for n, role in known.items() if n != taken[0]})
    for row in table.rows():
        cell = table.value(row.cells[place])
        listed = isinstance(cell, str) and QUOTED_LIST.match(cell)
        yield row["photo_id"], parse_list(cell) if listed else cell
