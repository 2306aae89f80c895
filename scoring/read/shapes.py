"""Telling which shape a run or a gold standard has, by its content, and reading it with the reader
for that shape.
"""

from itertools import islice
from typing import Literal

from scoring.read.ids import Ids
from scoring.read.text.entries import Listing
from scoring.read.text.source import Source
from scoring.read.text.values import to_number
from scoring.read.trec import reading
from scoring.read.trec.plain import split_line

SWAPPED = "If gold and run are swapped, give the gold first."


def _first_lines(source: Source) -> list[list[str]]:
    lines = map(split_line, source.head.replace("\r", "\n").split("\n", 2000)[:2000])
    return list(
        islice((fields for fields in lines if fields and not fields[0].startswith("#")), 20)
    )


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


def read_trec(source: Source, kind: str, *, gold: bool) -> list[Listing]:
    if kind == "run":
        return reading.read_runs(source)
    if not gold:
        raise source.error(f"this is a qrels file (photo, 0, tag, label), not a run. {SWAPPED}", 1)
    return [reading.read_qrels(source)]


def are_numbered_tags(source: Source) -> bool:
    """Lines of class numbers, such as `7 0 12 1`, look like TREC lines but for their changing
    second column.
    """
    lines = _first_lines(source)
    return (
        all(field.isdigit() for fields in lines for field in fields)
        and len({*(tuple(f[1:2]) for f in lines)}) > 1
    )


def read_listings(
    source: Source, *, gold: bool, ids: Ids | None, tag_separator: str | None
) -> list[Listing]:
    """One listing per system in the file."""
    kind = trec_kind(source, strict=True)
    if kind and not (ids and are_numbered_tags(source)):
        listings = read_trec(source, kind, gold=gold)
    else:
        # Not imported for TREC files, where start-up is a good part of the time.
        from scoring.read.othershapes import read_other

        listings = read_other(source, gold=gold, ids=ids, tag_separator=tag_separator)
        if any("NA" in listing.lists.vocabulary for listing in listings):
            source.warn(
                '"NA" is read as a tag. If it stands for a missing value, leave those cells empty.'
            )
    if not any(listing.photos for listing in listings):
        raise source.error(
            "the file holds no photos. Check that it was saved or copied completely."
        )
    if not any(len(listing.lists.codes) for listing in listings):
        source.warn("no photo has a tag.")
    return listings
