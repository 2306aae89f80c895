"""A publication's files, and the values in its JSON."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from scoring.errors import InputError, quoted
from scoring.read.text import limits
from scoring.read.text.jsontext import json_lines, parse_json
from scoring.read.text.source import Source
from scoring.read.text.values import read_id, read_tag
from scoring.support.progress import Progress

Value = TypeVar("Value")

#: A publication is not written by hand, so there is nothing in it for its user to correct.
REMEDY = "The zip was changed or damaged: get it again, or ask its authors for a new one."

MAX_PHOTOS = 1_000_000
MAX_GRADES = 20_000_000
MAX_ASSESSORS = 10_000
#: Of one photo, which is stored in one go.
MAX_POOLED_TAGS = 10_000
MAX_PHOTO_GRADES = 50_000
#: Wider than a study allows. Its own limits are checked when it is stored.
MAX_SETTING = 10_000
_MAX_DOCUMENT_BYTES = 64 * limits.MB

#: No database stores these.
_BROKEN = re.compile("[\0\ud800-\udfff]")
_KINDS = {
    str: "text",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


def fault(source: Source, problem: str, line: int | None = None) -> InputError:
    return source.error(f"{problem}. {REMEDY}", line)


class Folder:
    """`name` is what messages call the publication."""

    def __init__(self, path: Path, name: str, progress: Progress) -> None:
        self.path, self.name, self.progress = path, name, progress
        # The cache also makes equal tags one object, which saves most of a large study's memory.
        self.read_tag = cache(read_tag)

    def has(self, file: str) -> bool:
        return (self.path / file).is_file()

    def source(self, file: str) -> Source:
        if not self.has(file):
            raise InputError(f"{file} is missing. {REMEDY}", file=self.name)
        return Source(self.path / file, f"{self.name}/{file}")

    def document(self, file: str) -> "Fields":
        source = self.source(file)
        text = source.read_text(_MAX_DOCUMENT_BYTES)
        return Fields(parse_json(text, file=source.name, floats=True), self, source)

    def lines(self, file: str, count: int) -> Iterator["Fields"]:
        """The objects of a JSON Lines file, of which there must be `count`."""
        if not count:
            return
        source, done = self.source(file), 0
        for done, (line, value) in enumerate(json_lines(source), 1):
            if done > count:
                raise fault(source, f"it should end after {count:,} entries", line)
            yield Fields(value, self, source, line)
            self.progress(f"Reading {file}", done, count)
        if done < count:
            raise fault(source, f"it ends after {done:,} of {count:,} entries")


class Fields:
    """A JSON object whose values are checked as they are taken."""

    def __init__(self, values: Any, folder: Folder, source: Source, line: int | None = None):
        self.folder, self.source, self.line = folder, source, line
        self.values: dict[str, Any] = self.checked("an entry", values, dict)

    def fault(self, problem: str) -> InputError:
        return fault(self.source, problem, self.line)

    def checked(self, key: str, value: object, kind: type[Value]) -> Value:
        # To Python, true is a whole number too.
        if not isinstance(value, kind) or type(value) is not kind:
            shown = (
                "missing"
                if value is None
                else quoted(value if type(value) is str else json.dumps(value))
            )
            raise self.fault(f"{key} should be {_KINDS[kind]}, but is {shown}")
        if isinstance(value, str) and _BROKEN.search(value):
            raise self.fault(f"{key} holds a broken character")
        return value

    def get(self, key: str, kind: type[Value]) -> Value:
        return self.checked(key, self.values.get(key), kind)

    def number(self, key: str, least: int, most: int) -> int:
        if not least <= (value := self.get(key, int)) <= most:
            raise self.fault(
                f"{key} should be from {least:,} to {most:,}, but is {quoted(str(value))}"
            )
        return value

    def choice(self, key: str, choices: tuple[str, ...]) -> str:
        if (value := self.get(key, str)) not in choices:
            raise self.fault(f"{key} cannot be {quoted(value)}")
        return value

    def inner(self, key: str) -> "Fields":
        return Fields(self.get(key, dict), self.folder, self.source, self.line)

    def texts(self, key: str) -> list[str]:
        return [self.checked(f"each of {key}", item, str) for item in self.get(key, list)]

    def photo_id(self) -> str:
        return read_id(self.get("photo_id", str))

    def tags(self, key: str) -> list[str]:
        return self.as_tags(key, self.values.get(key))

    def as_tags(self, key: str, value: Any) -> list[str]:
        if not set(map(type, self.checked(key, value, list))) <= {str}:
            raise self.fault(f"{key} holds something other than text")
        return list(map(self.folder.read_tag, value))
