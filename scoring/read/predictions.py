"""Reading a model's score or label for each photo and tag."""

from typing import NamedTuple

import numpy as np

from scoring.core.taglists import Floats, TagLists
from scoring.read.choosing import choose, read_document
from scoring.read.entries.listing import Listing, Values
from scoring.read.given.document import Document, Purpose
from scoring.read.given.hints import Hints
from scoring.read.text.source import FilePath, Source

MAX_MODELS = 10
#: Infinite scores are cut to this, which JSON can hold.
LARGEST_SCORE = 1e30
#: Of a matrix, so many tags a photo are kept.
MATRIX_DEPTH = 100


class Predictions(NamedTuple):
    model: str
    photos: list[str]
    lists: TagLists
    #: Along `lists.codes`.
    scores: Floats
    notes: list[str]
    warnings: list[str]


def read_predictions(
    path: FilePath, *, name: str | None = None, hints: Hints | None = None
) -> list[Predictions]:
    """Those of each model in a file that has a run's layout, or labels as gold has them."""
    hints = hints or Hints()
    source = hints.open(path, name)
    purpose = _purpose(source, hints)
    with Document(source, hints, purpose, depth=MATRIX_DEPTH, keeps_scores=True) as document:
        listings = read_document(document)
    return [
        Predictions(
            listing.system or source.stem[:100],
            listing.photos,
            listing.lists,
            _scores(listing),
            source.notes,
            source.warnings,
        )
        for listing in listings
    ]


def _purpose(source: Source, hints: Hints) -> Purpose:
    with Document(source, hints, "gold") as document:
        layouts = choose(document)
        if layouts == ["long"] and document.table:
            return "gold" if "grade" in document.table and "score" not in document.table else "run"
    return "gold" if layouts in (["qrels"], ["judgments"]) else "run"


def _scores(listing: Listing) -> Floats:
    """Where there are none, a tag scores the higher the earlier it comes."""
    given = listing.second if listing.kind is Values.RANKS else listing.values
    if given is not None and listing.kind is not Values.NONE:
        scores: Floats = given.astype(np.float64).clip(-LARGEST_SCORE, LARGEST_SCORE)
        return scores
    lists = listing.lists
    return lists.starts[:-1].repeat(lists.lengths) - np.arange(1.0, len(lists.codes) + 1)
