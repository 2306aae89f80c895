"""The lists that name what a file leaves unnamed: the photos of its rows, and its classes."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from scoring.errors import InputError, quoted
from scoring.read.text.source import NUMPY, ZIP, FilePath, Named, Source
from scoring.read.text.values import are_plain, placed, read_id, read_tag

Given: TypeAlias = FilePath | Iterable[str]

_KEY_FIRST = r'"?(?P<key>[0-9]+|/[mg]/\w+|n[0-9]{4,8})"?[\s,;:.]+"?(?P<tag>.+?)"?'
_KEY_LAST = r'"?(?P<tag>.+?)"?[\s,;:]+(?P<key>[0-9]+)'
_CLASS_COLUMNS = {
    "tag": (
        *("display_name", "name", "tag_name", "class_name", "label", "class", "category", "word"),
        *("hashtag", "keyword", "tags", "hashtags", "keywords", "labels", "classes"),
    ),
    "key": ("label_name", "class_id", "label_id", "tag_id", "category_id", "index", "idx", "id"),
}


class _List(Named):
    """A file or a Python list, which is read only if it turns out to be needed, and then once."""

    def __init__(self, given: Given, encoding: str | None, otherwise: str) -> None:
        self.path = Path(given) if isinstance(given, str | PathLike) else None
        super().__init__(self.path.name if self.path else otherwise)
        self._given, self._encoding = given, encoding
        self.used = False

    def _content(self, columns: Mapping[str, tuple[str, ...]]) -> Any:
        """Its lines or its JSON value; for a table, the first of `columns`, or a mapping from
        the second.
        """
        if isinstance(self._given, Mapping):
            return dict(self._given)
        if not isinstance(self._given, str | PathLike):
            return list(map(str, self._given))
        from scoring.read.tables.arrays import read_arrays
        from scoring.read.tables.columns import Wanted
        from scoring.read.tables.opening import find_table
        from scoring.read.text.jsontext import Json, looks_like_json

        source = Source(self._given, self.name, self._encoding)
        source.require_content()
        if source.binary == NUMPY:
            return read_arrays(source)[""].values()
        is_workbook = source.binary == ZIP
        if not is_workbook and (looks_like_json(source) or re.match(r"\s*\[[\s0-9]", source.head)):
            return Json(source).value
        role, *keys = columns
        table = find_table(source, Wanted(columns, [role]))
        # Alone on the first line of plain text, a word such as "label" is no header.
        is_sheet = source.stem + ".txt" != self.name and source.stem != self.name
        if table and role in table:
            if keys and all(key in table for key in keys):
                return {row[keys[0]]: row[role] for row in table.rows()}
            is_header = not keys and (table.names[1:] or table.names[0].endswith("id"))
            if is_workbook or (table.header.line <= 1 and (is_sheet or is_header)):
                return list(table.cells(role))
        if is_workbook:
            raise self.error(f"found no column {role}. Write {role} in a cell above the list.")
        return list(map(_unquoted, source.lines()) if is_sheet else source.lines())


def _unquoted(line: str) -> str:
    """A spreadsheet quotes a lone cell that holds a comma or a quote."""
    cell = re.fullmatch(r'"((?:[^"]|"")*)"', line.strip())
    return cell[1].replace('""', '"') if cell else line


class Ids(_List):
    @cached_property
    def photos(self) -> list[str]:
        from scoring.read.tables.columns import ROLES
        from scoring.read.text.jsontext import as_text

        content = self._content({"photo_id": tuple(filter(None, ROLES["photo_id"]))})
        texts = [as_text(photo).strip() for photo in content]
        if are_plain(texts) and len(set(texts)) == len(texts):
            return texts
        first_lines: dict[str, int] = {}
        for line, text in enumerate(texts, 1):
            with placed(self, line):
                if text and (first := first_lines.setdefault(read_id(text), line)) != line:
                    raise InputError(
                        f"the id {quoted(text)} is also on line {first}. "
                        "Give each photo its own id."
                    )
        return list(first_lines)


class Vocabulary(_List):
    @cached_property
    def content(self) -> Any:
        return self._content(_CLASS_COLUMNS)

    @cached_property
    def by_key(self) -> dict[str, str]:
        """Each class's tag, by its number or other key, in the order of a matrix's columns."""
        pairs = _keyed(self.content)
        keys = [key for key, _ in pairs]
        if len(set(keys)) < len(keys) or not keys:
            raise self.error("it does not give each class once. Write one tag a line.")
        if _count_up(keys):
            pairs.sort(key=lambda pair: int(pair[0]))
        with placed(self):
            return {key: read_tag(tag) for key, tag in pairs}


def _keyed(content: Any) -> list[tuple[str, str]]:
    if isinstance(content, dict):
        # COCO's annotations, and the configuration of a Hugging Face model.
        for key in ("categories", "id2label"):
            if isinstance(content.get(key), list | dict):
                return _keyed(content[key])
        if len(content) == 1 and isinstance(only := next(iter(content.values())), list):
            return _keyed(only)
        if all(isinstance(value, int) for value in content.values()):
            return [(str(number), str(tag)) for tag, number in content.items()]
        # ImageNet's index gives each class as its synset and its name.
        tags = [tag[-1] if isinstance(tag, list) and tag else tag for tag in content.values()]
        return [(str(key), str(tag)) for key, tag in zip(content, tags, strict=True)]
    if all(isinstance(item, dict) and {"id", "name"} <= item.keys() for item in content):
        return [(str(item["id"]), str(item["name"])) for item in content]
    lines = [line for item in content if (line := str(item).strip())]
    for pattern in (_KEY_FIRST, _KEY_LAST):
        matches = list(filter(None, (re.fullmatch(pattern, line[:1000]) for line in lines)))
        keys = [match["key"] for match in matches]
        if len(set(keys)) == len(lines) and (pattern == _KEY_FIRST or _count_up(keys)):
            return [(match["key"], match["tag"]) for match in matches]
    # Numbers that fall after the tags are counts.
    counts = list(map(float, keys))
    if len({match["tag"] for match in matches}) == len(lines) > 2 and counts[0] > counts[-1]:
        lines = [match["tag"] for match in matches] if counts == sorted(counts)[::-1] else lines
    return [(str(number), line) for number, line in enumerate(lines)]


def _count_up(keys: list[str]) -> bool:
    """Whether they are the numbers from 0 or from 1, in any order."""
    return any(set(keys) == set(map(str, range(first, first + len(keys)))) for first in (0, 1))
