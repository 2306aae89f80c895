"""From the rows of a matrix of scores or flags, some at a time, to a listing."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from scoring.core.matrix import code_type, ranked, require_numbers
from scoring.core.taglists import TagLists, recode, starts_of
from scoring.errors import counted
from scoring.read.cells.numeric import as_numbers
from scoring.read.entries.listing import SWAPPED, Listing, Values
from scoring.read.given.document import Document
from scoring.read.text.values import placed


def column_names(document: Document, width: int) -> list[str]:
    """The tags of a matrix that has no header."""
    source, vocabulary = document.source, document.hints.vocabulary
    if vocabulary and len(vocabulary.by_key) != width:
        raise source.error(
            f"the matrix has {counted(width, 'column')}, but {vocabulary.name} has "
            f"{counted(len(vocabulary.by_key), 'tag')}. Give one tag for each column."
        )
    if vocabulary:
        vocabulary.used = True
        return list(vocabulary.by_key.values())
    problem = f"it is a matrix of flags or scores, whose {width:,} columns have no names"
    if document.hints.names_needed:
        raise source.error(f"{problem}. Give their tags with --vocabulary, one a line.")
    source.warn(f"{problem}, so each tag is a column's number from 0. --vocabulary names them.")
    return list(map(str, range(width)))


def to_block(rows: Sequence[Sequence[Any]]) -> Any:
    """Rows of cells as an array, with NaN for what is no number."""
    try:
        return np.array(rows, np.float64).reshape(len(rows), len(rows[0]))
    except (ValueError, TypeError, OverflowError):
        return np.array([[(as_numbers([cell]) or [np.nan])[0] for cell in row] for row in rows])


def read_scores(
    document: Document, photos: list[str], tags: list[str], blocks: Iterable[Any]
) -> Listing:
    """`photos` may grow while `blocks` is read, as long as it keeps ahead."""
    document.understood.layout = "matrix"
    if tags == list(map(str, range(len(tags)))):
        document.hints.require_width(document.source, len(tags))
    # Growing one buffer needs no second copy, as joining the blocks would.
    codes, values, counts, done = bytearray(), bytearray(), [], 0
    only_flags, width = not document.keeps_scores, min(len(tags), document.depth or len(tags))
    for given in blocks:
        block = np.where(np.isnan(given), -np.inf, given) if document.keeps_scores else given
        with placed(document.source):
            require_numbers(block, photos, tags, done)
        done += len(block)
        if document.is_run:
            only_flags = only_flags and bool(np.isin(block, (-1, 0, 1)).all())
            counts.append((block > 0).sum(axis=1).clip(max=width))
            codes += (top := ranked(block, width)).tobytes()
            if document.keeps_scores:
                values += np.take_along_axis(block, top, axis=1).astype(np.float64).tobytes()
        else:
            wanted = _labelled(document, block)
            counts.append(wanted.sum(axis=1))
            codes += wanted.nonzero()[1].astype(code_type(len(tags))).tobytes()
            values += block[wanted].astype(np.float64).clip(min=0).tobytes()
    lengths = np.concatenate(counts) if counts else np.zeros(0, int)
    coded = np.frombuffer(codes, code_type(len(tags)))
    if document.is_run and only_flags:
        document.source.warn("flags have no order, so each photo's tags go in column order.")
        coded = coded[(np.arange(width) < lengths[:, None]).ravel()]
    elif document.is_run:
        lengths = np.full(done, width)
    # Some vocabularies, such as ImageNet's, have a word twice.
    if len(set(tags)) < len(tags):
        tags, coded = recode(list(map(str, range(len(tags)))), coded, lambda n: tags[int(n)])
    listing = Listing(photos, TagLists(tags, coded, starts_of(lengths)))
    if not document.is_run:
        listing.kind, listing.values = Values.LABELS, np.frombuffer(values)
    elif document.keeps_scores:
        listing.kind, listing.values = Values.SCORES, np.frombuffer(values)
    return listing


def _labelled(document: Document, block: Any) -> Any:
    """Gold is whole by nature, and keeps its good tags alone. Judgments keep every cell."""
    if document.min_grade is None and block.dtype.kind == "f" and (block != np.floor(block)).any():
        raise document.source.error(
            f"it is a matrix of scores, like a run. {SWAPPED} "
            "If these are labels, say from which one a tag is good, as in --min-grade 0.5."
        )
    if document.purpose == "judgments":
        return np.ones(block.shape, bool)
    return (block > 0) | (block >= (1 if document.min_grade is None else document.min_grade))
