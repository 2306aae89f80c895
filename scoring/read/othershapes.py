"""Choosing among the shapes of a run or a gold standard that are not plainly TREC."""

import re
from itertools import islice
from typing import Any

from scoring.errors import quoted, some
from scoring.read import lists
from scoring.read.ids import Ids
from scoring.read.judgments import GRADE, resolved_labels
from scoring.read.longtable import read_long
from scoring.read.tables import GOLD_TAGS, PHOTO_ID, TAG, TAGS, Table, choose_splitter, find_table
from scoring.read.tables.columns import name_key
from scoring.read.tables.layouts import find_in_json
from scoring.read.tables.literals import QUOTED_LIST, RANK, SCORE
from scoring.read.tables.numbers import YES_OR_NO
from scoring.read.tables.opening import no_header
from scoring.read.text.entries import NO_PHOTOS, SWAPPED, Listing
from scoring.read.text.jsontext import is_json_lines, json_lines, looks_like_json, parse_json
from scoring.read.text.source import Source
from scoring.read.text.values import to_number
from scoring.read.trec.reading import read_trec
from scoring.read.trec.recognising import are_numbered_tags, trec_kind

_COLUMNS = {
    # The empty name is that of a pandas index.
    "photo_id": (
        *PHOTO_ID,
        "image",
        "img",
        "filename",
        "file",
        "image_path",
        "path",
        "query",
        "topic",
        "",
    ),
    "tag": (*TAG, "prediction", "label"),
    "tags": TAGS,
    # Apart from tags, since a table may have the photo's own tags beside a system's.
    "predictions": (
        "predicted_tags",
        "pred_tags",
        "preds",
        "pred",
        "predicted",
        "predicted_labels",
        "predicted_hashtags",
        "recommendations",
        "recommended_tags",
        "recommended",
        "suggestions",
        "suggested_tags",
        "ranking",
    ),
    "gold_tags": GOLD_TAGS,
    "tag1": (
        "tag0",
        "top1",
        "pred1",
        "pred0",
        "prediction1",
        "label1",
        "hashtag1",
        "rank1",
        "0",
        "1",
    ),
    "rank": RANK,
    "score": SCORE,
    "ranks": (),
    "scores": ("confidences", "probabilities", "probs"),
    "system": (
        "run",
        "run_id",
        "run_name",
        "run_tag",
        "system_name",
        "system_id",
        "model",
        "model_name",
        "model_id",
        "method",
        "method_name",
        "algorithm",
        "recommender",
        "strategy",
    ),
    "grade": (*GRADE, "correct", "is_relevant", "is_correct"),
}
# The start of {id: {tag: score}}, where the spelling of a number does not matter.
_SCORED = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*\{\s*"[^"]*"\s*:\s*[-0-9]')
_REQUIRED = ("photo_id", "tag|tags|predictions|gold_tags|tag1")


def read_other(
    source: Source, *, gold: bool, ids: Ids | None, tag_separator: str | None
) -> list[Listing]:
    if looks_like_json(source) and not is_json_lines(source):
        text = source.read_text()
        floats = bool(_SCORED.match(source.head))
        value = parse_json(text, file=source.name, floats=floats)
        table = find_in_json(source, text, value, _COLUMNS, _REQUIRED)
        if not table:
            return [_read_json(source, text, value, ids, tag_separator)]
        if floats:
            table = find_in_json(
                source, text, parse_json(text, file=source.name), _COLUMNS, _REQUIRED
            )
    else:
        table = find_table(source, _COLUMNS, required=_REQUIRED)
        if table and (_lacks_ids(table) or (ids and _header_is_tags(table, ids))):
            source.notes.clear()
            source.warnings.clear()
            table = None
    if table:
        return _read_table(table, gold, tag_separator)
    starts_with_object = looks_like_json(source) and source.head.lstrip().startswith("{")
    if starts_with_object and (listing := _keyed_lines(source)):
        return [listing]
    kind = trec_kind(source, strict=False)
    if ids and not source.is_zip and (not kind or _has_line_per_id(source, ids)):
        return [lists.read_lines(source, ids, tag_separator)]
    if kind:
        return read_trec(source, kind, gold=gold)
    raise no_header(
        source,
        ("photo_id", "tag|tags"),
        "; for one line of tags per photo, give the ids with --ids",
    )


def _has_line_per_id(source: Source, ids: Ids) -> bool:
    return are_numbered_tags(source) or (
        sum(1 for _ in source.lines()) == len(ids.photos)
        and not any(word in source.head for word in ("Q0", " 0 "))
    )


def _lacks_ids(table: Table) -> bool:
    """A column without a name holds the ids only if it comes first and no other column could."""
    place = table.columns["photo_id"]
    return not name_key(table.header.cells[place]) and bool(
        place or table.unused or table.header.above
    )


def _header_is_tags(table: Table, ids: Ids) -> bool:
    """Whether the header is just a line of tags, such as `photo, label`."""
    source = table.source
    id_column = name_key(table.header.cells[table.columns["photo_id"]])
    if source.is_zip or not table.header.line or id_column.endswith("id"):
        return False
    below = "".join(islice(source.lines(), table.header.line, table.header.line + 20))
    cells = set(map(str.strip, re.split(r'[,;|"\t\r\n]', below)))
    return sum(1 for _ in source.lines()) == len(ids.photos) and cells.isdisjoint(ids.photos)


def _keyed_lines(source: Source) -> Listing | None:
    """JSON Lines of `{id: [tags]}`."""
    records = list(json_lines(source))
    if not all(isinstance(record, dict) and len(record) == 1 for _, record in records):
        return None
    entries = [(line, photo, value) for line, record in records for photo, value in record.items()]
    all_lists = all(isinstance(value, list | dict) for _, _, value in entries)
    if not all_lists or entries[0][1] == entries[1][1]:
        return None
    return lists.read_pairs(source, entries)


def _read_json(
    source: Source, text: str, value: Any, ids: Ids | None, tag_separator: str | None
) -> Listing:
    if isinstance(value, dict) and not {"photo_id", "columns"} & value.keys():
        return lists.read_mapping(source, text, value, tag_separator)
    if value == []:
        raise source.error(NO_PHOTOS)
    if isinstance(value, list) and all(isinstance(item, list) for item in value):
        if all(map(_is_id_and_tags, value)):
            return lists.read_pairs(source, [(0, str(photo), tags) for photo, tags in value])
        if ids:
            return lists.read_aligned(source, value, ids)
    only_tags = isinstance(value, list) and all(isinstance(item, str) for item in value)
    if only_tags and ids and len(ids.photos) == 1:
        return lists.read_aligned(source, [value], ids)
    raise source.error(
        'the JSON has no shape of a run. Write {"id": ["tag", …]}, {"id": {"tag": score}}, '
        "or objects with photo_id and tags. "
        "For one list of tags per photo, give the ids with --ids.",
        1,
    )


def _is_id_and_tags(item: list[Any]) -> bool:
    return len(item) == 2 and isinstance(item[0], str | int) and isinstance(item[1], list)


def _has_row_per_tag(table: Table) -> bool:
    """pandas' `explode` leaves the name tags on a column of single tags."""
    if "rank" not in table and "score" not in table and "grade" not in table:
        return False
    rows = list(islice(table.rows(), 1000))
    keys = {(row["photo_id"], row["system"]) for row in rows}
    return len(keys) < len(rows) and not choose_splitter(row["tags"] for row in rows).is_list


def _holds_lists(table: Table) -> bool:
    cells = list(filter(None, islice(table.cells("tag"), 100)))
    return any(map(QUOTED_LIST.match, cells)) and all(
        QUOTED_LIST.match(cell) or cell == "[]" for cell in cells
    )


def _is_label(table: Table, column: str) -> bool:
    first = next(filter(None, table.cells(column)), "")
    return to_number(first) is not None or first.lower() in YES_OR_NO


def _choose_tag_column(table: Table, gold: bool) -> None:
    """Where a table has a photo's own tags and a system's, keep the first for gold and the second
    for a run.
    """
    columns = table.columns
    single = name_key(table.header.cells[columns["tag"]]) if "tag" in table else ""
    if "tags" in table and single in ("prediction", "predictedtag") and not _is_label(table, "tag"):
        columns.setdefault("predictions", columns.pop("tag"))
    elif single in ("label", "prediction") and {"tags", "predictions"} & columns.keys():
        del columns["tag"]
    predicted = columns.pop("predictions", None)
    if predicted is not None and not (gold and "tags" in table):
        columns["tags"] = predicted
    elif "tag1" in table and "tag" not in table and not gold:
        columns.pop("tags", None)


def _warn_of_unread(table: Table, *read: str) -> None:
    """For a run, where a column that is passed over may hold the predictions or tell
    systems apart.
    """
    numbered = lists.numbered_columns(table) if "tag1" in read else []
    used = [
        *numbered,
        *(table.columns[name] for name in (*read, "photo_id", "system") if name in table),
    ]
    if unread := table.names_other_than(used):
        taken = quoted(table.header.cells[table.columns[read[0]]].strip())
        table.source.warn(
            f"the run is read from {taken}, and not from {some(unread, 10)}. "
            "If one of those tells systems apart, name it system."
        )


def _read_table(table: Table, gold: bool, tag_separator: str | None) -> list[Listing]:
    source, columns = table.source, table.columns
    _choose_tag_column(table, gold)
    if "tag" not in table and "tags" in table and _has_row_per_tag(table):
        columns["tag"] = columns.pop("tags")
    elif "tag" in table and "tags" not in table and _holds_lists(table):
        columns["tags"] = columns.pop("tag")
        columns.update(
            {name + "s": columns.pop(name) for name in ("rank", "score") if name in columns}
        )
    if "tag" in table and "gold_tags" in table and gold and _is_label(table, "gold_tags"):
        columns["grade"] = columns.pop("gold_tags")
    if gold and "gold_tags" in table:
        if "tags" in table or "tag" in table:
            source.note(
                "the gold is read from the column "
                f"{quoted(table.header.cells[columns['gold_tags']].strip())}."
            )
        columns.pop("system", None)
        return lists.read_wide(table, "gold_tags", tag_separator)
    if "tag" not in table:
        if "tags" not in table and "tag1" not in table:
            raise source.error(
                f"this table has gold tags, but none that a system gave. {SWAPPED}",
                table.header.line,
            )
        column = "tags" if "tags" in table else "tag1"
        if not gold:
            _warn_of_unread(table, column, "ranks", "scores", "gold_tags")
        return lists.read_wide(table, column, tag_separator)
    if "grade" in table and not gold:
        if "rank" not in table and "score" not in table:
            name = quoted(table.header.cells[columns["grade"]].strip())
            raise source.error(
                f"the column {name} makes this a table of judgments, not a run. {SWAPPED} "
                "If the column holds a system's scores, name it score.",
                table.header.line,
            )
        del columns["grade"]
    if "grade" in table and not _is_label(table, "grade"):
        return [resolved_labels(source)]
    if table.unused and not {"rank", "score", "grade"} & columns.keys():
        taken, name = "the tags are ranked in the order of the rows", "rank or score"
        if gold:
            taken, name = "every row counts as a good tag", "grade"
        source.warn(f"{taken}; {some(table.unused)} is not read. To use it, name it {name}.")
    elif not gold:
        _warn_of_unread(table, "tag", "rank", "score", "gold_tags")
    return read_long(table, gold=gold)
