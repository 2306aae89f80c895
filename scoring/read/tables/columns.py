"""The names that columns go by, and finding the header among a table's first rows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

#: For each column, its other names, the likeliest first. Case, spaces and punctuation do not count.
Columns: TypeAlias = Mapping[str, Sequence[str]]

PHOTO_ID = (
    "image_id",
    "img_id",
    "picture_id",
    "flickr_id",
    "id",
    "query_id",
    "qid",
    "q_id",
    "photo",
    "item_id",
    "photo_name",
    "image_name",
)
TAG = ("hashtag", "keyword", "predicted_tag", "tag_name", "doc_id", "docno", "corpus_id", "term")
TAGS = ("hashtags", "keywords", "tag_list", "labels")
GOLD_TAGS = ("gold", "ground_truth", "true_tags", "truth")

#: How many rows may stand above the header.
HEADER_ROWS = 30


class Header(NamedTuple):
    line: int
    cells: list[str]
    #: Each column's position.
    found: dict[str, int]
    #: The rows above it that are not blank.
    above: list[list[str]]


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    # R reads a byte-order mark into the first name as "ï..", and writes it back.
    return re.sub(r"[\W_]+", "", name.removeprefix("ï..").casefold())


def match_columns(cells: Sequence[str], columns: Columns) -> dict[str, int]:
    """Each column's position.

    A cell serves one column, and a column's own name goes before any other's synonym.
    """
    keys = [name_key(cell[:100]) for cell in cells]
    found = {column: keys.index(name_key(column)) for column in columns if name_key(column) in keys}
    for column, synonyms in columns.items():
        if column not in found:
            places = (keys.index(key) for key in map(name_key, synonyms) if key in keys)
            if (
                place := next((place for place in places if place not in found.values()), None)
            ) is not None:
                found[column] = place
    return found


def has_required(found: Iterable[str], required: Iterable[str]) -> bool:
    """A requirement such as `tag|tags` is met by either column."""
    return all(set(choice.split("|")).intersection(found) for choice in required)


def find_header(
    rows: Iterable[tuple[int, list[str]]], columns: Columns, required: Sequence[str]
) -> Header | None:
    """The first of `rows` with the most known names, among those that have the required ones."""
    best = None
    seen: list[list[str]] = []
    for line, cells in rows:
        if not any(map(str.strip, cells)):
            continue
        found = match_columns(cells, columns)
        if found and has_required(found, required) and (not best or len(found) > len(best.found)):
            best = Header(line, cells, found, seen.copy())
        seen.append(cells)
        if len(seen) > HEADER_ROWS:
            break
    return best
