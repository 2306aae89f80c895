"""Telling a TREC run or qrels by its first lines."""

from itertools import islice
from typing import Literal

from scoring.read.text.source import Source
from scoring.read.text.values import to_number
from scoring.read.trec.plain import split_line


def _first_lines(source: Source) -> list[list[str]]:
    lines = map(split_line, source.head.replace("\r", "\n").split("\n", 2000)[:2000])
    data = (fields for fields in lines if fields and not fields[0].startswith("#"))
    return list(islice(data, 20))


def _trec_kind(fields: list[str], *, strict: bool) -> Literal["run", "qrels"] | None:
    marked = fields[1:2] in (["Q0"], ["0"], ["q0"])
    numbers = [to_number(field) is not None for field in fields[:6]]
    if len(fields) >= 6 and numbers[3] and numbers[4] and (marked or not strict):
        return "run"
    if len(fields) == 4 and numbers[3] and (marked or (numbers[1] and not strict)):
        return "qrels"
    return None


def trec_kind(source: Source, *, strict: bool) -> Literal["run", "qrels"] | None:
    """If `strict`, by a first line that can be nothing else.

    Otherwise by any of the first lines, even a faulty one.
    """
    if source.is_zip or "\0" in source.head or not (lines := _first_lines(source)):
        return None
    if strict:
        kinds = [_trec_kind(fields, strict=True) for fields in lines]
        return kinds[0] if {"run", "qrels"} - set(kinds) else None
    if kinds := [kind for fields in lines if (kind := _trec_kind(fields, strict=False))]:
        return "run" if 2 * kinds.count("run") >= len(kinds) else "qrels"
    if "Q0" in lines[0][1:3]:
        return "run"
    return "qrels" if lines[0][1:2] == ["0"] else None


def are_numbered_tags(source: Source) -> bool:
    """Lines of class numbers, such as `7 0 12 1`, look like TREC lines but for their changing
    second column.
    """
    lines = _first_lines(source)
    second_column = {tuple(fields[1:2]) for fields in lines}
    return len(second_column) > 1 and all(field.isdigit() for fields in lines for field in fields)
