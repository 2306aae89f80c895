"""Tables with one tag a row."""

from array import array
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoring.core.taglists import Coder, Floats, Ints
from scoring.errors import counted, quoted
from scoring.read.entries.columns import Coded, Entries
from scoring.read.entries.listing import SWAPPED, Listing, Values
from scoring.read.fast import table as fast
from scoring.read.given.document import Document, Fit
from scoring.read.layouts.roles import cell_fits, tagged_table
from scoring.read.tables.numbers import plain_numbers, read_numbers
from scoring.read.tables.table import Table
from scoring.read.text.values import read_id, read_name, read_tag

_Columns = tuple[list[Coded], list[Floats], Sequence[int]]


def fits(document: Document) -> Fit:
    return cell_fits(document)[0]


def read(document: Document) -> list[Listing]:
    table = tagged_table(document)
    assert table
    if "tag" not in table:
        table = table.with_roles({"tag": "tags"})
    if "grade" in table and document.is_run:
        if "rank" not in table and "score" not in table:
            name = table.name_of("grade")
            raise document.source.error(
                f"the column {quoted(name)} makes this a table of judgments, not a run. {SWAPPED} "
                f"If the column holds a system's scores, give --column score={name}.",
                table.header.line,
            )
        del table.columns["grade"]
    document.tell_columns(table)
    return read_table(table, gold=not document.is_run, gaps=document.keeps_scores)


def read_table(table: Table, *, gold: bool, gaps: bool = False) -> list[Listing]:
    """Ordered by rank; else by score, with ties as they come; else as they come.

    With `gaps`, a tag may lack its number.
    """
    numeric = [name for name in ("grade", "rank", "score") if name in table]
    numeric = numeric if numeric == ["rank", "score"] else numeric[:1]
    texts = [name for name in ("photo_id", "tag", "system", "split", "other_id") if name in table]
    if quick := fast.read_columns(table, texts, numeric):
        columns: _Columns = (*quick, range(2, len(quick[0][0].codes) + 2))
    else:
        columns = _plain_columns(table, texts, numeric, gaps)
    coded, numbers, lines = dict(zip(texts, columns[0], strict=True)), columns[1], columns[2]
    if not lines:
        return []
    values = numbers[0] if numbers else np.zeros(len(lines))
    whole = Entries(table.source, coded["photo_id"], coded["tag"], values, lines.__getitem__)
    whole.photos = whole.photos.checked(lambda cell: read_id(table.text(cell)), whole.error)
    whole.tags = whole.tags.checked(
        lambda cell: table.text(cell) and read_tag(table.text(cell)), whole.error
    )
    if "system" in coded:
        whole.systems = coded["system"].checked(
            lambda cell: read_name(table.text(cell)), whole.error, glance=False
        )
    # Scores that merely repeat the ranks contradict nothing.
    if numbers[1:] and not (numbers[1] == values).all():
        whole.second = numbers[1]
    listings = []
    for system, entries in whole.by_system():
        listing = _without_empty_tags(_ordered(entries, numeric[:1], gold), entries)
        listing.splits = _by_photo(table, whole.photos, coded.get("split"))
        listing.images = _by_photo(table, whole.photos, coded.get("other_id"))
        listings.append(replace(listing, system=system))
    return listings


def _plain_columns(table: Table, texts: list[str], numeric: list[str], gaps: bool) -> _Columns:
    coders, lines = [Coder() for _ in texts], array("q")
    codes: list[list[Ints]] = [[np.empty(0, np.int32)] for _ in texts]
    parts: list[list[Floats | None]] = [[] for _ in numeric]
    for batch_lines, cells in table.column_batches(*texts, *numeric):
        lines.fromlist(list(batch_lines))
        for coder, coded, column in zip(coders, codes, cells, strict=False):
            coded.append(coder(column))
        for found, column in zip(parts, cells[len(texts) :], strict=True):
            found.append(plain_numbers(column))
    numbers = []
    for name, found in zip(numeric, parts, strict=True):
        plain = [part for part in found if part is not None]
        if len(plain) == len(found):
            numbers.append(np.concatenate([np.empty(0), *plain]))
        elif not numbers:
            numbers.append(read_numbers(table, name, gaps=gaps))
    joined = [Coded(c.texts, np.concatenate(each)) for c, each in zip(coders, codes, strict=True)]
    return joined, numbers, lines


def _ordered(entries: Entries, numeric: list[str], gold: bool) -> Listing:
    values = entries.values
    whole = bool((np.isnan(values) | (values == np.floor(values))).all())
    # Whole numbers beside gold tags are labels, as in BEIR's tables.
    if numeric == ["grade"] or (gold and numeric == ["score"] and whole):
        return entries.labelled()
    if numeric == ["score"]:
        listing = entries.grouped(entries.score_order(stable=True), Values.SCORES)
        return replace(listing, like_ranks=entries.count_up())
    if gold or not numeric:
        return entries.grouped(entries.file_order(), Values.RANKS if numeric else Values.NONE)

    def conflict(row: int, first: int) -> str:
        return (
            f"photo {quoted(entries.photos.at(row))} has two tags at rank {values[row]:g}: "
            f"{quoted(entries.tags.at(row))} here and {quoted(entries.tags.at(first))} on line "
            f"{entries.line_of(first)}. Give each its own rank; if they come from two systems, add "
            "a system column."
        )

    # Distances, or the mean ranks of ties, may be equal.
    kept = entries
    if whole:
        ranks = np.unique(values).searchsorted(values)
        kept = entries.without_duplicates(ranks, entries.tags.codes, conflict)
    order = replace(kept, values=-kept.values).score_order(stable=not whole)
    return kept.grouped(order, Values.RANKS)


def _without_empty_tags(listing: Listing, entries: Entries) -> Listing:
    """A row without a tag says that its photo has none, as pandas writes an empty list."""
    if "" not in listing.lists.vocabulary:
        return listing
    rows = np.flatnonzero(entries.tags.codes == entries.tags.texts.index(""))
    if (among_others := np.bincount(entries.photos.codes)[entries.photos.codes[rows]] > 1).any():
        raise entries.error(
            "the tag is empty. Fill it in or remove the row. (pandas empties tags such as null "
            "and nan, unless it reads with keep_default_na=False.)",
            int(rows[among_others.argmax()]),
        )
    entries.source.warn(
        f"no tag in {counted(len(rows), 'row')}, first on line {entries.line_of(int(rows[0]))}. "
        "Each is read as a photo without tags."
    )
    return listing.keep(listing.lists.codes != listing.lists.vocabulary.index(""))


def _by_photo(table: Table, photos: Coded, column: Coded | None) -> dict[str, str]:
    """What `column` says in each photo's first row."""
    if not column:
        return {}
    _, firsts = np.unique(photos.codes, return_index=True)
    return {photos.at(row): table.text(column.at(row)) for row in firsts.tolist()}
