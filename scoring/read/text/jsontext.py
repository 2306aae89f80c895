"""JSON and JSON Lines, parsed within the limits and with nothing lost: not a number's spelling, not
a repeated key.
"""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import Any

from scoring.errors import InputError, quoted
from scoring.read.text import limits
from scoring.read.text.source import Source

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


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
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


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


def line_of_key(text: str, key: str, *, nth: int = 1, start: int = 0) -> int | None:
    """The line on which `key` is written for the nth time, if it is spelled in a usual way."""
    spellings = "|".join(
        {re.escape(json.dumps(key, ensure_ascii=escaped)) for escaped in (True, False)}
    )
    match = next(
        islice(re.compile(rf"(?:{spellings})\s*:").finditer(text, start), nth - 1, None), None
    )
    return text.count("\n", 0, match.start()) + 1 if match else None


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


def is_json_lines(source: Source) -> bool:
    """Whether the first line is a whole value and another follows it."""
    start = source.head.lstrip()
    if "\n" not in start and "\r" not in start:
        # A first line longer than the head: look as far as a line may reach.
        data = next(source.chunks(4 * limits.LINE_CHARACTERS))
        start = data.decode(source.head_encoding, "replace").lstrip()
    first, *rest = re.split(r"[\r\n]", start, maxsplit=1)
    if not rest or not rest[0].strip():
        return False
    try:
        parse_json(first)
    except InputError as error:
        return "twice" in error.problem
    return True


def json_lines(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(source.lines(), 1):
        if line.strip():
            yield number, parse_json(line, file=source.name, line=number)


def item_lines(text: str) -> list[int]:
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
    if isinstance(value, Number):
        # pandas turns a column of whole numbers into floats as soon as one is missing.
        return "" if value == "NaN" else value.removesuffix(".0")
    if value is None:
        return ""
    return str(value) if type(value) is int else _encode(value)
