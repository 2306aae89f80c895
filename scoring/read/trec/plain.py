"""The TREC reader that takes any file, a line at a time, and words every error."""

import re
from array import array
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from scoring.core.taglists import Coder
from scoring.errors import InputError, counted, quoted
from scoring.read.entries.columns import Coded, Entries
from scoring.read.text.source import Named, Source
from scoring.read.text.values import not_a_number, to_number

_RUN = "photo, Q0, tag, rank, score and run tag"
_QRELS = "photo, 0, tag and label"
_SHIFTED = (
    "If an id or a tag holds a space, the columns have shifted: write the space as %20, "
    "or use a CSV file."
)


def split_line(line: str) -> list[str]:
    # As in trec_eval, a no-break or an ideographic space does not end a column.
    return line.split() if line.isascii() else re.findall(r"[^ \t-\r\x1c-\x1f]+", line)


def data_lines(source: Source) -> Iterator[tuple[int, list[str], str]]:
    """The number, columns and text of each line that is neither blank nor a comment."""
    comments, like_data = 0, 0
    for number, line in enumerate(source.lines(), 1):
        if not (fields := split_line(line)):
            continue
        if fields[0][0] != "#":
            yield number, fields, line
            continue
        comments += 1
        if fields[0] != "#" and len(fields) in (4, 6) and to_number(fields[3]) is not None:
            like_data = like_data or number
    if like_data:
        source.warn(
            f"skipped {counted(comments, 'comment line')}, but line {like_data} looks like data. "
            "Write a # at the start of a photo id as %23."
        )
    elif comments:
        source.note(f"skipped {counted(comments, 'comment line')}.")


def line_finder(source: Source) -> Callable[[int], int]:
    """From a row to its line. The file is read again when that is first asked."""
    lines = cache(lambda: array("q", (number for number, _, _ in data_lines(source))))
    return lambda row: lines()[row]


def _wrong_columns(fields: list[str], line: str, expected: int, names: str) -> str:
    problem = f"the line has {counted(len(fields), 'column')}, not the {expected} of {names}."
    if len(fields) > expected:
        return f"{problem} {_SHIFTED}"
    if line.endswith(("\n", "\r")):
        return f"{problem} Complete it or remove it."
    return f"{problem} The file is probably cut off: save or copy it again."


class _Columns:
    def __init__(self, source: Source) -> None:
        self.source, self.values, self.ranks = source, array("d"), array("f")
        self.coders, self.codes = (Coder(), Coder(), Coder()), (array("i"), array("i"), array("i"))

    def entries(self) -> Entries:
        photos, tags, systems = (
            Coded(coder.texts, np.array(codes, np.int32))
            for coder, codes in zip(self.coders, self.codes, strict=True)
        )
        entries = Entries(
            self.source, photos, tags, np.array(self.values), line_finder(self.source)
        )
        if systems.texts:
            entries.systems, entries.second = systems, -np.array(self.ranks)
        return entries


def read_qrels(source: Source) -> Entries:
    columns = _Columns(source)
    (photo, tag, _), (photos, tags, _) = columns.coders, columns.codes
    for number, fields, line in data_lines(source):
        if len(fields) != 4:
            raise source.error(_wrong_columns(fields, line, 4, _QRELS), number)
        label = to_number(fields[3])
        if label is None:
            raise source.error(
                f"the label is {quoted(fields[3])}, not a number. {_SHIFTED}", number
            )
        photos.append(photo.code(fields[0]))
        tags.append(tag.code(fields[2]))
        columns.values.append(label)
    return columns.entries()


def _bad_run_line(fields: list[str], line: str) -> str:
    if len(fields) < 6:
        return _wrong_columns(fields, line, 6, _RUN)
    if to_number(fields[3]) is None:
        return f"rank is {quoted(fields[3])}, not a number. {_SHIFTED}"
    problem = not_a_number("score", fields[4]).problem
    return (
        problem if len(fields) == 6 else f"score is {quoted(fields[4])}, not a number. {_SHIFTED}"
    )


def read_run(source: Source) -> Entries:
    columns = _Columns(source)
    (photo, tag, system), (photos, tags, systems) = columns.coders, columns.codes
    # The first line with each run tag: among lines of six columns, and among longer ones.
    exact: dict[str, int] = {}
    longer: dict[str, int] = {}
    extra, line = 0, ""
    for number, fields, line in data_lines(source):
        score = to_number(fields[4]) if len(fields) >= 6 else None
        if score is None or (rank := to_number(fields[3])) is None:
            raise source.error(_bad_run_line(fields, line), number)
        if len(fields) == 6:
            exact.setdefault(fields[5], number)
        else:
            extra += 1
            longer.setdefault(fields[5], number)
            if fields[-1] == fields[5] and to_number(fields[-2]) is not None:
                raise source.error(_wrong_columns(fields, line, 6, _RUN), number)
        photos.append(photo.code(fields[0]))
        tags.append(tag.code(fields[2]))
        systems.append(system.code(fields[5]))
        columns.values.append(score)
        columns.ranks.append(rank)
    for name, number in longer.items():
        if name not in exact and (exact or to_number(name) is not None or len(longer) > 1):
            raise _shifted(source, number, name)
    if extra:
        source.warn(
            f"ignored what follows the run tag on {counted(extra, 'line')}, "
            f"first on line {min(longer.values())}."
        )
    entries = columns.entries()
    if len(exact) > 1:
        _check_run_tags(entries, exact, ends_open=not line.endswith(("\n", "\r")))
    return entries


def _shifted(source: Named, line: int, found: str) -> InputError:
    return source.error(f"{quoted(found)} stands where the run tag should. {_SHIFTED}", line)


def _check_run_tags(entries: Entries, first_lines: dict[str, int], *, ends_open: bool) -> None:
    """A second run tag is a second system, unless it is what a damaged line has left in that
    column.
    """
    assert entries.systems
    names, codes = entries.systems
    rows = dict(zip(names, np.bincount(codes).tolist(), strict=True))
    last = names[int(codes[-1])]
    if (
        ends_open
        and rows[last] == 1
        and any(name != last and name.startswith(last) for name in names)
    ):
        problem = (
            f"the run tag stops at {quoted(last)}, so the file is probably cut off. "
            "Save or copy it again."
        )
        raise entries.source.error(problem, first_lines[last])
    numbers = [name for name in first_lines if to_number(name) is not None]
    if len(numbers) < len(first_lines):
        for name in numbers:
            if 10 * rows[name] <= max(10, *rows.values()):
                raise _shifted(entries.source, first_lines[name], name)
