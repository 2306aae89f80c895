"""JSON and JSON Lines, parsed within the limits and with nothing lost: not a number's spelling, not
a repeated key.
"""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any

from scoring.errors import InputError, quoted
from scoring.read.text import limits
from scoring.read.text.source import Source

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_KEPT_BYTES = 16 * limits.MB
# The start of {id: {tag: score}}, where the spelling of a number does not matter.
_SCORED = r'\s*\{\s*"[^"]*"\s*:\s*\{\s*"[^"]*"\s*:\s*[-0-9]'


class Number(str):
    """A JSON number with a fraction or an exponent, as it was written."""

    __slots__ = ()


class _RepeatedKeyError(Exception):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        for key, value in pairs:
            if found[key] != value:
                raise _RepeatedKeyError(key, pairs)
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=Number, parse_constant=Number)
_QUICK_DECODER = json.JSONDecoder(object_pairs_hook=_object)
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=str).encode


def _depth(text: str) -> int:
    marks = (
        text.encode("utf-8", "replace")
        .replace(b"\\\\", b"")
        .replace(b'\\"', b"")
        .translate(None, _NOT_STRUCTURE)
    )
    brackets = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    depths = accumulate(1 if mark in b"[{" else -1 for mark in brackets)
    return next((depth for depth in depths if depth > limits.NESTING), 0)


def _line_of_repeat(text: str, key: str) -> int | None:
    """The line on which one object has `key` for the second time."""
    seen = [False]
    for token in re.finditer(r'("(?:[^"\\]|\\.)*+")(\s*:)?|[{}]', text):
        if token[0] == "{":
            seen.append(False)
        elif token[0] == "}":
            seen.pop()
        elif token[2] and json.loads(token[1]) == key:
            if seen[-1]:
                return text.count("\n", 0, token.start()) + 1
            seen[-1] = True
    return None


def parse_json(text: str, *, file: str | None = None, line: int = 1, floats: bool = False) -> Any:
    """The value of `text`, which starts on `line` of `file`.

    Fractions come as `Number`, or, faster, as `floats`.
    """
    if text.count("[") + text.count("{") > limits.NESTING and _depth(text):
        problem = (
            f"the JSON is nested more than {limits.NESTING} levels deep, which is the limit. "
            "Flatten it."
        )
        raise InputError(problem, file=file, line=line)
    try:
        return (_QUICK_DECODER if floats else _DECODER).decode(text)
    except json.JSONDecodeError as error:
        line += text.count("\n", 0, min(error.pos, len(text.rstrip())))
        if error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
            problem = (
                "the JSON ends too early, so the file is probably cut off. Save or copy it again."
            )
        else:
            problem = (
                f"this is not valid JSON at {quoted(text[error.pos : error.pos + 20])} "
                f"({error.msg.lower()}). JSON needs double quotes, and allows no comments or "
                "trailing commas."
            )
    except _RepeatedKeyError as error:
        line += (_line_of_repeat(text, error.args[0]) or 1) - 1
        problem = (
            f"{quoted(error.args[0])} is given twice, with different values. Keep one of them."
        )
    except ValueError:
        problem = "a number in the JSON has thousands of digits. Correct it."
    raise InputError(problem, file=file, line=line)


def looks_like_json(source: Source) -> bool:
    """Also after a comment, so that the error is about that and not about a missing header."""
    return (
        re.match(r'\s*+(?:(?://|```).*+\s*+)*+(\{\s*["}\'/]|\[\s*[\[{\]"]|[\[{]\s*$)', source.head)
        is not None
    )


class Json:
    """A file of JSON or JSON Lines, parsed once. Large JSON Lines are not kept in memory."""

    def __init__(self, source: Source) -> None:
        self._source = source

    @cached_property
    def is_lines(self) -> bool:
        """Whether the first line is a whole value and another follows it."""
        start = self._source.head.lstrip()
        if "\n" not in start and "\r" not in start:
            # A first line longer than the head: look as far as a line may reach.
            data = next(self._source.chunks(4 * limits.LINE_CHARACTERS))
            start = data.decode(self._source.head_encoding, "replace").lstrip()
        first, *rest = re.split(r"[\r\n]", start, maxsplit=1)
        if not rest or not rest[0].strip():
            return False
        try:
            parse_json(first)
        except InputError as error:
            return "twice" in error.problem
        return True

    @cached_property
    def value(self) -> Any:
        """For JSON Lines, the list of their values."""
        if self.is_lines:
            return [value for _, value in self.items()]
        floats = re.match(_SCORED, self._source.head) is not None
        return parse_json(self._text, file=self._source.name, floats=floats)

    def items(self) -> Iterable[tuple[int, Any]]:
        """Each value of a list or of JSON Lines, with its line."""
        return self._kept or json_lines(self._source)

    def line_of_item(self, item: int) -> int:
        return self._item_lines[item]

    def line_of_key(self, key: str) -> int | None:
        """The line on which `key` is first written, if it is spelled in a usual way."""
        spellings = {re.escape(json.dumps(key, ensure_ascii=each)) for each in (True, False)}
        match = re.search(rf"(?:{'|'.join(spellings)})\s*:", self._text)
        return self._text.count("\n", 0, match.start()) + 1 if match else None

    @cached_property
    def _item_lines(self) -> list[int]:
        return [line for line, _ in self.items()]

    @cached_property
    def _text(self) -> str:
        return self._source.read_text()

    @cached_property
    def _kept(self) -> Iterable[tuple[int, Any]] | None:
        if not self.is_lines:
            lines = _item_lines(self._text)
            if len(lines) != len(self.value):
                lines = [1] * len(self.value)
            return list(zip(lines, self.value, strict=True)) or iter(())
        if any(size > _KEPT_BYTES for size in accumulate(map(len, self._source.chunks()))):
            return None
        return list(json_lines(self._source))


def json_lines(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(source.lines(), 1):
        if line.strip():
            yield number, parse_json(line, file=source.name, line=number)


def _item_lines(text: str) -> list[int]:
    """The line on which each object or list directly inside the outermost list starts."""
    lines, depth, line = [], 0, 1
    if "\n" not in text.strip():
        return []
    for token in re.findall(r'"(?:[^"\\]|\\.)*+"|([\[\]{}\n])', text):
        if token == "\n":
            line += 1
        elif token in ("[", "{"):
            depth += 1
            if depth == 2:
                lines.append(line)
        elif token:
            depth -= 1
    return lines


def as_text(value: Any) -> str:
    """A JSON value as a table's cell would hold it. A list or an object stays JSON."""
    if type(value) is str:
        return value
    if isinstance(value, Number | float):
        # pandas turns a column of whole numbers into floats as soon as one is missing.
        return "" if str(value).lower() == "nan" else str(value).removesuffix(".0")
    if value is None:
        return ""
    return _encode(value) if isinstance(value, list | dict | bool) else str(value)
