"""Reading a gold standard: qrels, judgments, or any shape of a run."""

import numpy as np

from scoring.core.runs import Gold
from scoring.errors import some
from scoring.read.ids import GivenIds, as_ids
from scoring.read.shapes import read_listings
from scoring.read.text.entries import SWAPPED, Values
from scoring.read.text.source import FilePath, Source


def read_gold(
    path: FilePath, *, ids: GivenIds = None, min_grade: int = 1, tag_separator: str | None = None
) -> Gold:
    """Read each photo's good tags from qrels, a table of judgments, or a file in any shape of a
    run.

    Where the file has labels, a tag is good from `min_grade` up; very good is 2 and good is 1.
    `ids`, a file or a list, gives the photos for a file with one line of tags per photo, and
    defaults to a `data_list.txt` beside it.
    """
    source = Source(path)
    listing, *others = read_listings(
        source, gold=True, ids=as_ids(ids, beside=path), tag_separator=tag_separator
    )
    if others:
        names = some(str(each.system) for each in (listing, *others))
        raise source.error(
            f"it holds the runs of several systems ({names}), not a gold standard. {SWAPPED}"
        )
    lists, kind, values = listing.lists, listing.kind, listing.values
    if kind is Values.SCORES and values is not None and (values == np.floor(values)).all():
        kind = Values.LABELS
    if kind is Values.LABELS and values is not None:
        gold = Gold.with_labels(
            listing.photos, lists, values, min_grade=min_grade, name=source.stem, file=source.name
        )
        if not len(gold.lists.codes):
            source.warn(f"no tag has a label of {min_grade} or more, so every score is 0.")
    elif min_grade != 1:
        raise source.error(
            "it has no labels, so a minimum grade cannot apply. Leave that out, or give qrels."
        )
    else:
        gold = Gold(listing.photos, lists, name=source.stem, file=source.name)
    if kind not in (Values.NONE, Values.LABELS):
        source.warn(
            "it has ranks or scores, like a run. They are ignored, and every tag counts as good. "
            f"{SWAPPED}"
        )
    gold.notes, gold.file_warnings = source.notes, source.warnings
    return gold
