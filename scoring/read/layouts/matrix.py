"""A matrix with a row for each photo and a column for each tag: a table, or NumPy arrays."""

import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from scoring.core.taglists import Coder
from scoring.core.vectors import are_vectors
from scoring.errors import InputError, quoted, some
from scoring.read.cells.numeric import as_numbers
from scoring.read.entries.columns import Coded
from scoring.read.entries.listing import Listing
from scoring.read.given.document import Document, Fit
from scoring.read.layouts.collecting import Cells, read_cells
from scoring.read.layouts.scores import column_names, read_scores, to_block
from scoring.read.tables.arrays import Array
from scoring.read.tables.columns import ROLES, SCORE, TAG_ROLES, Wanted, name_key, names
from scoring.read.tables.table import Table
from scoring.read.text.values import placed, read_id, read_tag, to_number

_GOLD_ARRAYS = names("labels y_true targets y gold")
_RUN_ARRAYS = (*names("scores probs probabilities logits predictions preds y_score y_pred"), *SCORE)
_BOOKKEEPING = re.compile(r"k?fold\d*|is(valid|val|test|train)|idx")
_LISTS = {
    "photo_id": (*filter(None, ROLES["photo_id"]), "photos", "paths", "files"),
    "tags": names("vocabulary vocab classes class_names labels label_names columns"),
}


def fits(document: Document) -> Fit:
    if document.arrays:
        return Fit.SURE
    table = document.table
    if not table or len(set(table.names)) < len(table.names) - table.names.count(""):
        return Fit.NO
    rows, lead, named = _shape(document, table)
    places, tags = list(named), list(named.values())
    counting = tags == list(map(str, range(len(tags))))
    numbered = not counting and any("." in tag and to_number(tag) is not None for tag in tags)
    if len(places) < 2 or numbered or (lead is None and not counting and tags[0].isdigit()):
        return Fit.NO
    if lead is not None and len({str(row[lead]) for row in rows}) < len(rows):
        return Fit.ASKED if len(places) > 10 else Fit.NO
    # A vocabulary may well have a tag such as "label", but most of its tags are no column's name.
    found = {role: place for role, place in table.header.found.items() if place != lead}
    texts = {role for role, n in found.items() if as_numbers([row[n] for row in rows]) is None}
    numbers = {n for role, n in found.items() if role not in texts}
    worded = not texts.isdisjoint(TAG_ROLES) or ("tag" in found and "grade" in texts)
    known = not counting and 2 * len(numbers) > len(numbers.union(places))
    values = [[row[place] for place in places] for row in rows]
    # Numbered columns of tags are padded with empty cells.
    ranks = "tag1" in found and not all(table.text(cell) for row in values for cell in row)
    if worded or known or ranks or 2 * len(places) < len(table.names) or not _are_scores(values):
        return Fit.ASKED
    return (
        Fit.LIKELY
        if "photo_id" not in table and document.is_text and document.line_ids
        else Fit.SURE
    )


def _are_scores(rows: list[list[Any]]) -> bool:
    """Or flags. The cells are known to be numbers."""
    values = [as_numbers(row) or [] for row in rows]
    filled = {value for row in values for value in row if value == value}
    return bool(filled) and (filled <= {0, 1} or are_vectors(values))


def _shape(document: Document, table: Table) -> tuple[list[list[Any]], int | None, dict[int, str]]:
    """Some first rows, the column of ids if there is one, and the tag of each column of scores."""
    try:
        lines, batch = next(table.raw_batches(), ((), []))
    except InputError:
        return [], None, {}
    below = (row for line, row in zip(lines, batch, strict=True) if line > table.header.line)
    width = len(table.names)
    rows = [[*row, *[""] * width][:width] for row in below if any(map(table.text, row[:50]))][:20]
    if not rows:
        return [], None, {}
    columns = list(zip(*rows, strict=True))
    lead = _lead(document, table, columns)
    numeric = [n for n, name in enumerate(table.names) if name and _is_numeric(columns[n])]
    index = {table.names[n] for n in numeric[:1]} - set(table.names_other_than([]))
    named = {
        n: name
        for n in numeric
        if n != lead and (name := table.names[n]) not in index and not name.startswith("Unnamed: ")
    }
    listed = _in_vocabulary(document, named)
    return rows, lead, listed or _without_strangers(table, named, columns)


def _lead(document: Document, table: Table, columns: list[tuple[Any, ...]]) -> int | None:
    """The column of ids. One of numbers under a name such as photo may be that of a tag."""
    texts = [n for n, column in enumerate(columns) if as_numbers(column) is None]
    if (lead := table.header.found.get("photo_id")) is not None:
        key = name_key(table.names[lead])
        chosen = key == name_key(document.options.columns.get("photo_id", "id"))
        if lead in texts or (lead and (chosen or key.endswith("id"))):
            return lead
        if lead == 0 and not (columns[0][2:] and _are_scores([list(columns[0])])):
            return lead
    if 0 in texts or not table.names[0]:
        return 0
    return next((n for n in texts if not table.names[n]), None)


def _is_numeric(cells: Sequence[Any]) -> bool:
    """A stray word among numbers is a fault of its cell, which reading will name."""
    if as_numbers(cells) is not None:
        return True
    filled = [cell for cell in cells if cell not in ("", None)]
    return 2 * sum(to_number(str(cell)) is not None for cell in filled) > len(filled)


def _in_vocabulary(document: Document, named: dict[int, str]) -> dict[int, str]:
    """The column of every tag of the vocabulary, named as sea or all alike as prob_sea."""
    vocabulary, present = document.hints.vocabulary, set(named.values())
    if not vocabulary or len(named) < 2:
        return {}
    tags = list(vocabulary.by_key.values())
    for name in sorted((name for name in present if tags[0] in name), key=len):
        before, _, after = name.partition(tags[0])
        spelled = {before + tag + after: tag for tag in tags}
        if spelled.keys() <= present:
            return {place: spelled[name] for place, name in named.items() if name in spelled}
    return {}


def _without_strangers(
    table: Table, named: dict[int, str], columns: list[tuple[Any, ...]]
) -> dict[int, str]:
    """Without the columns that are unlike most, such as a width, a fold or a class's number."""
    values = {n: [v for v in as_numbers(columns[n]) or () if v == v] or [0.0] for n in named}
    whole = {n for n in named if all(value.is_integer() for value in values[n])}
    large = {n for n in named if max(values[n]) > 1}
    strangers = {n for n in whole if _BOOKKEEPING.fullmatch(name_key(named[n]))}
    if 2 * len(whole) < len(named):
        known = table.header.found.values()
        strangers |= {n for n in whole if n in large or (n in known and any(values[n]))}
    if 2 * len(large) < len(named):
        strangers |= {n for n in large if min(values[n]) > 1 and values[n][2:]}
    return {place: name for place, name in named.items() if place not in strangers}


def read(document: Document) -> list[Listing]:
    if not (table := document.table):
        return _read_arrays(document)
    rows, lead, named = _shape(document, table)
    places = list(named)
    if document.hints.vocabulary and _in_vocabulary(document, named):
        document.hints.vocabulary.used = True
    # Where no 0 is written, an empty cell stands for one.
    cells = {table.text(row[place]).lower() for row in rows for place in places}
    sparse = cells <= {"", "1", "x"}
    split = table.columns.get("split")
    table.columns = {} if lead is None else {"photo_id": lead}
    if split is not None and split not in places:
        table.columns["split"] = split
    document.tell_columns(table, dict.fromkeys(places, "score"))
    with placed(document.source, table.header.line):
        tags = [read_tag(table.text(name)) for name in named.values()]
    photos: list[str] = []
    splits: dict[str, str] = {}
    unnamed = lead is None or (not table.names[lead] and table.text(rows[0][lead]) == "0")
    if unnamed and (lead is None or document.hints.row_names(run=True)):
        count = sum(len(batch) for _, batch in table.batches())
        if lead is None or document.ids_for(count):
            photos, lead = document.name_rows(count, "row"), None

    def blocks() -> Iterator[Any]:
        for lines, batch in table.batches():
            for line, row in zip(lines, batch if lead is not None else (), strict=False):
                with placed(document.source, line):
                    photos.append(photo := read_id(table.text(row[lead or 0])))
                    if photo in splits:
                        raise InputError(f"photo {quoted(photo)} has two rows. Keep one of them.")
                splits[photo] = table.text(row[table.columns["split"]]) if "split" in table else ""
            block = to_block(list(map(itemgetter(*places), batch)))
            yield np.nan_to_num(block) if sparse else block

    listing = read_scores(document, photos, tags, blocks())
    listing.splits = splits if "split" in table else {}
    return [listing]


def _read_arrays(document: Document) -> list[Listing]:
    source, arrays = document.source, document.arrays
    if {"indices", "indptr"} <= arrays.keys() or {"row", "col", "data"} <= arrays.keys():
        raise source.error("this is a sparse matrix. Save its toarray() with np.save.")
    name = _matrix_name(document)
    matrix, roles = arrays[name], dict[str, str | None].fromkeys(arrays) | {name: "score"}
    lists = {key: array for key, array in arrays.items() if len(array.shape) == 1 and key != name}
    own = {}
    for role, size in zip(_LISTS, matrix.shape, strict=False):
        # A list is told by its name, or else by its length.
        found = Wanted(_LISTS, (), document.options.columns).match(list(lists)).get(role)
        fitting = [key for key in lists if lists[key].shape == (size,) and not roles[key]]
        texts = [key for key in fitting if lists[key].dtype.kind in "USO"]
        key = list(lists)[found] if found is not None else texts[0] if len(texts) == 1 else None
        if key and (role == "photo_id" or lists[key].dtype.kind in "USO"):
            if lists[key].dtype.kind == "O" and _is_given(document, role, size):
                continue
            own[role], roles[key] = lists[key].values(), role
            if len(own[role]) != size:
                raise source.error(
                    f"{name} has the shape {matrix.shape}, but {key} has {len(own[role]):,} "
                    "entries. Give a row for each photo and a column for each tag."
                )
    document.understood.columns = {key: role for key, role in roles.items() if key}
    rows, width = matrix.shape[0], matrix.shape[-1]
    if "photo_id" not in own and not document.ids_for(rows) and (ids := document.ids_for(width)):
        raise source.error(
            f"it has {rows:,} rows and {width:,} columns, but {ids.name} has {width:,} ids. "
            "If each column is a photo, transpose the matrix, as in np.save(path, scores.T)."
        )
    photos = own.get("photo_id") or document.name_rows(rows, "row")
    if not _holds_scores(document, matrix, len(own.get("tags", ()))):
        if matrix.dtype.kind in "iu" and matrix.shape[1:] and not document.hints.vocabulary:
            source.warn(
                "its numbers are read as classes. If they are scores, give --layout matrix."
            )
        return read_cells(document, Cells(photos, matrix.values()))
    coder = Coder()
    codes = coder(photos)
    photos = Coded(coder.texts, codes).checked(read_id, lambda text, _: source.error(text)).texts
    if len(photos) < len(codes):
        raise source.error("it has a photo id twice. Give each photo one row.")
    with placed(source):
        tags = list(map(read_tag, own.get("tags", ()))) or column_names(document, matrix.shape[1])
    return [read_scores(document, photos, tags, matrix.blocks())]


def _is_given(document: Document, role: str, size: int) -> bool:
    return bool(document.ids_for(size) if role == "photo_id" else document.hints.vocabulary)


def _matrix_name(document: Document) -> str:
    arrays = document.arrays
    tables = [key for key, array in arrays.items() if len(array.shape) == 2] or list(arrays)[:1]
    role, others = ("score", _RUN_ARRAYS) if document.is_run else ("gold_tags", _GOLD_ARRAYS)
    found = Wanted({role: others}, (), document.options.columns).match(tables)
    if len(arrays[tables[0]].shape) > 2:
        raise document.source.error(
            f"the array has the shape {arrays[tables[0]].shape}. "
            "Give a row for each photo and a column for each tag."
        )
    if not found and tables[1:]:
        raise document.source.error(
            f"it holds several matrices ({some(tables, 10)}). "
            f"Name one, as in --column {role}={tables[0]}."
        )
    return tables[found.get(role, 0)]


def _holds_scores(document: Document, matrix: Array, own_tags: int) -> bool:
    """Or else its rows list tags, or the numbers of classes."""
    if len(matrix.shape) == 1 or matrix.dtype.kind not in "biuf":
        return False
    size = own_tags or document.hints.classes
    rows = next(matrix.blocks())[:50].astype(float).tolist()
    return (
        document.options.layout == "matrix" or matrix.dtype.kind in "bf" or are_vectors(rows, size)
    )
