"""Tables with one tag a row."""

from array import array
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoring.core.taglists import Coder, Floats, Ints
from scoring.errors import counted, quoted
from scoring.read.fast import table as fast
from scoring.read.tables import Table
from scoring.read.tables.numbers import plain_numbers, read_numbers
from scoring.read.text.entries import Coded, Entries, Listing, Values
from scoring.read.text.values import read_id, read_name, read_tag


def _plain_columns(
    table: Table, names: list[str], number: str | None
) -> "tuple[list[Coded], Floats, Sequence[int]] | None":
    coders, lines = [Coder() for _ in names], array("q")
    codes: list[list[Ints]] = [[] for _ in names]
    numbers: list[Floats] | None = []
    for batch_lines, cells in table.column_batches(*names, *filter(None, [number])):
        lines.fromlist(list(batch_lines))
        for coder, coded, column in zip(coders, codes, cells, strict=False):
            coded.append(coder(column))
        if number and numbers is not None:
            plain = plain_numbers(cells[-1])
            if plain is None:
                numbers = None
            else:
                numbers.append(plain)
    if not lines:
        return None
    if number and not numbers:
        numbers = [read_numbers(table, number)]
    values = np.concatenate(numbers) if numbers else np.zeros(len(lines))
    return (
        [
            Coded(coder.texts, np.concatenate(parts))
            for coder, parts in zip(coders, codes, strict=True)
        ],
        values,
        lines,
    )


def _read_columns(table: Table, number: str | None) -> Entries | None:
    names = [name for name in ("photo_id", "tag", "system") if name in table]
    lines: Sequence[int]
    if quick := fast.read_columns(table, names, number):
        (photos, tags, *systems), values = quick
        lines = range(2, len(values) + 2)
    elif plain := _plain_columns(table, names, number):
        (photos, tags, *systems), values, lines = plain
    else:
        return None
    entries = Entries(table.source, photos, tags, values, lines.__getitem__)
    entries.photos = photos.checked(lambda cell: read_id(table.text(cell)), entries.error)
    entries.tags = tags.checked(
        lambda cell: table.text(cell) and read_tag(table.text(cell)), entries.error
    )
    for system in systems:
        entries.systems = system.checked(
            lambda cell: read_name(table.text(cell)), entries.error, glance=False
        )
    return entries


def _by_rank(entries: Entries) -> Listing:
    def conflict(row: int, first: int) -> str:
        return (
            f"photo {quoted(entries.photos.at(row))} has two tags at rank {entries.values[row]:g}: "
            f"{quoted(entries.tags.at(row))} here and {quoted(entries.tags.at(first))} on line "
            f"{entries.line_of(first)}. Give each its own rank; if they come from two systems, add "
            "a system column."
        )

    ranks = np.unique(entries.values)
    entries = entries.without_duplicates(
        ranks.searchsorted(entries.values), entries.tags.codes, conflict
    )
    return entries.grouped(
        replace(entries, values=-entries.values).score_order(stable=False), Values.RANKS
    )


def _without_empty_tags(listing: Listing, entries: Entries) -> Listing:
    """A row without a tag says that its photo has none, which is how pandas writes an
    empty list.
    """
    lists = listing.lists
    if "" not in lists.vocabulary:
        return listing
    empty = lists.vocabulary.index("")
    rows = np.flatnonzero(entries.tags.codes == entries.tags.texts.index(""))
    if (among_others := np.bincount(entries.photos.codes)[entries.photos.codes[rows]] > 1).any():
        problem = (
            "the tag is empty. Fill it in or remove the row. "
            "(pandas empties tags such as null and nan, unless "
        )
        raise entries.error(
            problem + "it reads with keep_default_na=False.)", int(rows[among_others.argmax()])
        )
    entries.source.warn(
        f"no tag in {counted(len(rows), 'row')}, first on line {entries.line_of(int(rows[0]))}. "
        "Each is read as a photo without tags."
    )
    keep = lists.codes != empty
    return replace(
        listing,
        lists=lists.keep(keep),
        values=None if listing.values is None else listing.values[keep],
    )


def read_long(table: Table, *, gold: bool) -> list[Listing]:
    """Ordered by rank; else by score, with ties as they come; else as they come."""
    number = next((name for name in ("grade", "rank", "score") if name in table), None)
    if not (whole := _read_columns(table, number)):
        return []
    listings = []
    for system, entries in whole.by_system():
        if number == "grade" or (gold and number == "score" and are_labels(entries.values)):
            listing = entries.labelled()
        elif number == "rank" and not gold:
            listing = _by_rank(entries)
        elif number == "score":
            listing = entries.grouped(entries.score_order(stable=True), Values.SCORES)
        else:
            listing = entries.grouped(entries.file_order(), Values.RANKS if number else Values.NONE)
        listings.append(replace(_without_empty_tags(listing, entries), system=system))
    return listings


def are_labels(values: Floats) -> bool:
    """Whole numbers beside gold tags are labels, as in pytrec_eval's dicts and BEIR's tables."""
    return bool((np.isnan(values) | (values == np.floor(values))).all())
