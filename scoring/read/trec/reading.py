"""From the columns of a TREC file, whichever reader split them, to rankings and labels."""

from dataclasses import replace

import numpy as np

from scoring.core.taglists import Ints, TagLists
from scoring.read.entries.columns import Entries
from scoring.read.entries.listing import Listing, Values
from scoring.read.text.source import Source
from scoring.read.text.values import read_id, read_name, read_tag
from scoring.read.trec import fast, plain
from scoring.read.trec.encoding import (
    EMPTY_RANKING,
    NOTHING_POOLED,
    REPEAT,
    decode_photo,
    decode_tag,
)

# A placeholder's text while it is among real tags, none of which can start with a space.
_MARK = " "


def _decoded_tag(text: str) -> str:
    if text in (EMPTY_RANKING, NOTHING_POOLED) or (
        text.startswith(REPEAT) and text[len(REPEAT) :].isdigit()
    ):
        return _MARK + text
    return read_tag(decode_tag(text))


def _decoded(entries: Entries) -> Entries:
    return replace(
        entries,
        photos=entries.photos.checked(lambda text: read_id(decode_photo(text)), entries.error),
        tags=entries.tags.checked(_decoded_tag, entries.error),
    )


def read_qrels_entries(source: Source) -> Entries:
    return _decoded(fast.read_qrels(source) or plain.read_qrels(source))


def is_placeholder(tag: str) -> bool:
    return tag.startswith(_MARK)


def read_qrels(source: Source) -> Listing:
    return _without_placeholders(read_qrels_entries(source).labelled())


def read_runs(source: Source, *, keeps_scores: bool = False) -> list[Listing]:
    entries = fast.read_run(source) or plain.read_run(source)
    assert entries.systems
    systems = entries.systems.checked(
        lambda text: read_name(decode_tag(text)), entries.error, glance=False
    )
    return [
        replace(_ranked(part, keeps_scores), system=name)
        for name, part in replace(entries, systems=systems).by_system()
    ]


def _ranked(written: Entries, keeps_scores: bool) -> Listing:
    """Score descending, and ties by tag descending as the file spells it: trec_eval's order."""
    entries = _decoded(written)
    order = entries.score_order(stable=False)
    listing = entries.grouped(order, Values.TREC_SCORES)
    scores, codes = listing.values, listing.lists.codes
    assert scores is not None
    tied = np.zeros(len(codes) + 1, bool)
    tied[1:-1] = scores[1:] == scores[:-1]
    tied[listing.lists.starts] = False
    if tied.any():
        members = np.flatnonzero(tied[:-1] | tied[1:])
        spelled = written.tags.codes[order][members]
        keys = (np.cumsum(~tied[members], dtype=np.int64) << 32) - _text_order(
            written.tags.texts, spelled
        )
        codes[members] = codes[members[keys.argsort()]]
        listing.ties = np.flatnonzero(tied)
    listing.values = scores if keeps_scores else None
    return _without_placeholders(listing)


def _text_order(texts: list[str], codes: Ints) -> Ints:
    """For each of `codes`, a number that sorts as its text does."""
    used = np.flatnonzero(np.bincount(codes)).tolist()
    order = np.zeros(len(texts), np.int64)
    order[sorted(used, key=texts.__getitem__)] = np.arange(len(used))
    return order[codes]


def _without_placeholders(listing: Listing) -> Listing:
    lists = listing.lists
    if "\n" + _MARK not in "\n" + "\n".join(lists.vocabulary):
        return listing
    marked = np.array([is_placeholder(tag) for tag in lists.vocabulary])
    codes = lists.codes.copy()
    if listing.kind is Values.TREC_SCORES:
        # The file does not say which tag came again. For every measure and pool, the first one does
        # as well.
        repeats = np.flatnonzero(
            np.array([tag.startswith(_MARK + REPEAT) for tag in lists.vocabulary])[codes]
        )
        codes[repeats] = codes[lists.starts[lists.locate(repeats)[0]]]
    listing.lists = TagLists(lists.vocabulary, codes, lists.starts)
    return listing.keep(~marked[codes])
