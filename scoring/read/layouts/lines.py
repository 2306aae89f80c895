"""Files without a header: a line for each photo, with or without its id, or for each tag."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from scoring.core.ids import IMAGE_SUFFIX, name_of
from scoring.errors import counted
from scoring.read.entries.listing import SWAPPED, Listing
from scoring.read.given.document import Document, Fit
from scoring.read.layouts import long, trec
from scoring.read.layouts.collecting import Cells, read_cells
from scoring.read.layouts.roles import is_number
from scoring.read.tables.columns import Header
from scoring.read.tables.delimited import reader
from scoring.read.tables.table import BATCH_ROWS, Batch, Table
from scoring.read.text.source import ZIP
from scoring.read.trec.encoding import decode_tag

_Row = tuple[int, list[str]]


def fits(document: Document) -> Fit:
    if document.source.binary or document.has_header:
        return Fit.NO
    if document.json:
        return Fit.LOOSE if _json_values(document) is not None else Fit.NO
    if not document.hints.row_names(run=True):
        return Fit.NO
    return Fit.LIKELY if document.line_ids and not _starts_with_ids(document) else Fit.LOOSE


def read(document: Document) -> list[Listing]:
    if document.json:
        values, line_of = _json_values(document) or [], document.json.line_of_item
        # One photo's list, as a pipeline gives it for one image.
        if not isinstance(values[0], list) and not document.ids_for(len(values)):
            values = [values] if document.ids_for(1) or isinstance(values[0], dict) else values
        return read_cells(document, Cells(document.name_rows(len(values), "list"), values, line_of))
    total, last, _ = document.line_counts
    if not (ids := document.line_ids):
        raise document.unnamed_rows(total, "line")
    rows = list(enumerate(map(str.strip, document.source.lines()), 1))
    if last > len(ids.photos):
        document.source.note(f"skipped {counted(total - len(ids.photos), 'blank line')}.")
        rows = [row for row in rows if row[1]]
    lines, texts = zip(*rows[: len(ids.photos)], strict=True)
    return read_cells(document, Cells(document.use(ids), texts, lines.__getitem__))


def _json_values(document: Document) -> list[Any] | None:
    """The items of a JSON list, if they are lists of tags, texts or single labels."""
    value = document.json.value if document.json else None
    if not isinstance(value, list) or not value:
        return None
    objects = any(isinstance(item, dict) for item in value)
    return None if objects and document.table and "photo_id" in document.table else value


def fits_id_tags(document: Document) -> Fit:
    rows = _first_rows(document)
    firsts = [cells[0] for _, cells in rows]
    if len(set(firsts)) < len(firsts) or not any(cells[1:] for _, cells in rows):
        return Fit.NO
    if document.has_header and document.table:
        wider = max(len(cells) for _, cells in rows) > len(document.table.names) == 2
        return Fit.ASKED if wider else Fit.NO
    return _fit_of_ids(document, Fit.LOOSE)


def read_id_tags(document: Document) -> list[Listing]:
    rows = list(_rows(document, whole=False))
    # Two cells are an id and all its tags. Of more, each is a tag.
    several = any(len(cells) > 2 for _, cells in rows)
    values = [cells[1:] if several else "".join(cells[1:]) for _, cells in rows]
    document.source.note("each line is read as a photo's id and then its tags.")
    return read_cells(document, Cells([row[1][0] for row in rows], values, lambda n: rows[n][0]))


def fits_triples(document: Document) -> Fit:
    rows = [cells for _, cells in _first_rows(document)]
    widths = set(map(len, rows))
    if document.has_header or widths not in ({2}, {3}):
        return Fit.NO
    repeats = len({cells[0] for cells in rows}) < len(rows)
    if widths == {2}:
        return _fit_of_ids(document, Fit.LOOSE) if repeats else Fit.NO
    if not any(all(is_number(cells[place]) for cells in rows) for place in (1, 2)):
        return Fit.NO
    words = not all(is_number(cells[1]) and is_number(cells[2]) for cells in rows)
    labelled = words and all(cells[2] in ("0", "1") for cells in rows)
    if repeats or labelled:
        return _fit_of_ids(document, Fit.LIKELY, plain=words and repeats)
    return Fit.ASKED


def read_triples(document: Document) -> list[Listing]:
    rows = [cells for _, cells in _first_rows(document)]
    columns = {"photo_id": 0, "tag": 1}
    if len(rows[0]) == 3:
        place = 2 if all(is_number(cells[2]) for cells in rows) else 1
        numbers = [cells[place] for cells in rows]
        columns["tag"] = 3 - place
        firsts = {cells[0]: cells[place] for cells in reversed(rows)}
        starts, zeros = set(firsts.values()), numbers.count("0")
        from_zero = starts == {"0"} and zeros == len(firsts) and all(map(str.isdigit, numbers))
        ranks = "2" in numbers and (from_zero or (starts == {"1"} and not zeros))
        ranks = ranks or document.take_scores_as_ranks()
        if not document.is_run:
            columns["grade"] = place
        elif not ranks and {number.lower() for number in numbers} <= {"0", "1", "yes", "no"}:
            raise document.source.error(f"these are labels, as in qrels, not a run. {SWAPPED}", 1)
        else:
            columns["rank" if ranks else "score"] = place
    names = sorted(columns, key=columns.__getitem__)
    document.source.note(f"it has no header, and is read as {', '.join(names)}.")

    def batches() -> Iterator[Batch]:
        remaining = _rows(document, whole=True)
        while batch := list(islice(remaining, BATCH_ROWS)):
            yield [line for line, _ in batch], [cells for _, cells in batch]

    table = Table(document.source, Header(0, names, columns, []), batches, delimited=True)
    return long.read_table(table, gold=not document.is_run)


def _fit_of_ids(document: Document, fit: Fit, *, plain: bool = False) -> Fit:
    """`fit`, if the first column holds ids rather than tags. With `plain`, any text may be one."""
    if _starts_with_ids(document):
        return Fit.LIKELY
    firsts = [cells[0] for _, cells in _first_rows(document)]
    like_ids = all(re.search("[0-9/]", text) or IMAGE_SUFFIX.search(text) for text in firsts)
    like_scores = any(re.fullmatch(r"-?[0-9]*\.[0-9e-]+", text) for text in firsts)
    if like_scores or set(firsts) <= {"0", "1"} or (document.is_text and document.line_ids):
        return Fit.ASKED
    return fit if like_ids or plain else Fit.ASKED


def _starts_with_ids(document: Document) -> bool:
    """Whether the lines start with the ids of a list that was given."""
    rows = [cells for _, cells in _first_rows(document)]
    firsts = [name_of(cells[0]) for cells in rows]
    for ids in document.hints.row_names(run=True):
        known = list(map(name_of, ids.photos))
        # Class numbers are often among the ids by chance, but not in their order.
        if all(map(str.isdigit, firsts)):
            if len(firsts) > 1 and list(dict.fromkeys(firsts)) == known[: len(set(firsts))]:
                return len(set(firsts)) > 1
        elif 2 * len(set(known).intersection(firsts)) > len(set(firsts)):
            return any(cells[1:] for cells in rows)
    return False


def _first_rows(document: Document) -> list[_Row]:
    is_sheet = document.source.binary == ZIP and document.table
    if not (document.is_text or is_sheet) or trec.recognise(document)[1] is Fit.SURE:
        return []
    return list(islice(_rows(document, whole=True), BATCH_ROWS))


def _rows(document: Document, *, whole: bool) -> Iterator[_Row]:
    """The filled cells of each line below any header. Unless `whole`, white space ends the id
    alone.
    """
    table, source = document.table, document.source
    rows: Iterator[list[str]]
    if table and source.binary:
        rows = (row for _, batch in table.raw_batches() for row in batch)
    elif mark := _separator(list(islice(document.first_lines(), 100))):
        rows = (next(reader([line], mark), []) for line in source.lines())
    elif whole:
        rows = (list(map(decode_tag, line.split())) for line in source.lines())
    else:
        rows = (line.split(None, 1) for line in source.lines())
    start = table.header.line if table and document.has_header else 0
    for line, row in islice(enumerate(rows, 1), start, None):
        if (cells := [cell for cell in map(str.strip, row) if cell]) and cells[0] != "#":
            yield line, [cells[0].removesuffix(":"), *cells[1:]]


def _separator(lines: list[str]) -> str | None:
    """What follows the id in most lines that have more than an id; None for white space."""
    first = (
        re.match(r'\s*(?:"[^"]*"|[^\t,;|]*?\.\w{3,4}(?=[,;|])|[^\s,;|]*) *([\t,;|]|\S)', line)
        for line in lines
    )
    marks = [match[1] for match in first if match and match.end() < len(match.string.rstrip()) + 1]
    if 2 * sum("\t" in line.strip() for line in lines) > len(lines):
        return "\t"
    best = max(",;|", key=marks.count)
    return (
        best
        if marks.count(best) > sum(" " in line.strip() for line in lines) - marks.count(best)
        else None
    )
