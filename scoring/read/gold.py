"""Reading a gold standard: qrels, judgments, or any layout of a run."""

from collections.abc import Mapping

import numpy as np

from scoring.core.pairing import limit_gold
from scoring.core.runs import Gold
from scoring.errors import some
from scoring.read.choosing import read_document
from scoring.read.entries.listing import SWAPPED, Listing, Values
from scoring.read.given.document import Document
from scoring.read.given.hints import Hints
from scoring.read.given.lists import Given, Ids
from scoring.read.runs import public_hints
from scoring.read.text.source import FilePath


def read_gold(
    path: FilePath,
    *,
    ids: Given | None = None,
    min_grade: float = 1,
    tag_separator: str | None = None,
    layout: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    vocabulary: Given | None = None,
    photos: Given | None = None,
) -> Gold:
    """Read each photo's good tags from qrels, a table of judgments, or a file in any layout of a
    run.

    Where the file has labels, a tag is good from `min_grade` up; very good is 2 and good is 1.
    `ids` defaults to a `data_list.txt` beside the file. `photos`, a file or a list, keeps only
    those photos. The other arguments are as for `read_run`.
    """
    hints = public_hints(ids, tag_separator, layout, columns, encoding, vocabulary, photos)
    gold = load_gold(path, hints, min_grade)
    gold = listed_part(gold, hints.photos)
    gold.notes += hints.unused()
    return gold


def load_gold(path: FilePath, hints: Hints, least: float) -> Gold:
    source, min_grade = hints.open(path), None if least == 1 else least
    hints.look_beside(path)
    with Document(source, hints, "gold", min_grade=min_grade) as document:
        listing = read_labels(document)
    labels = listing.values
    if listing.kind is Values.LABELS and labels is not None:
        rated = min_grade is None and document.understood.layout != "qrels"
        if rated and labels.min(initial=1) >= 1 and labels.max(initial=1) > 2:
            source.warn("all its labels count as good. For a higher bar, give --min-grade.")
        if not float(least).is_integer() or (labels != np.floor(labels)).any():
            if low := int(((labels > 0) & (labels < least)).sum() if min_grade is None else 0):
                source.warn(
                    f"a label between 0 and 1 counts as not good, and it has {low:,}. "
                    f"To change that, give a lower --min-grade, such as 0.5. {SWAPPED}"
                )
            # The measures take whole labels.
            labels, least = np.where(labels >= least, np.floor(labels).clip(min=1), 0), 1
        gold = Gold.with_labels(
            listing.photos, listing.lists, labels, min_grade=int(least), name=source.stem
        )
        if not len(gold.lists.codes):
            source.warn(f"no tag has a label of {min_grade or 1:g} or more, so every score is 0.")
    elif least != 1:
        raise source.error(
            "it has no labels, so a minimum grade cannot apply. Leave that out, or give qrels."
        )
    else:
        gold = Gold(listing.photos, listing.lists, name=source.stem)
    if listing.kind not in (Values.NONE, Values.LABELS):
        source.warn(
            "it has ranks or scores, like a run. They are ignored, and every tag counts as good. "
            f"{SWAPPED}"
        )
    if listing.splits:
        gold.splits = [listing.splits.get(photo, "") for photo in listing.photos]
    gold.file, gold.images = source.name, listing.images
    gold.notes, gold.file_warnings = source.notes, source.warnings
    return gold


def read_labels(document: Document) -> Listing:
    """The one listing of a gold standard, where scores are labels if they look like them."""
    listing, *others = read_document(document)
    if others:
        names = some(str(each.system) for each in (listing, *others))
        raise document.source.error(
            f"it holds the runs of several systems ({names}), not a gold standard. {SWAPPED}"
        )
    if listing.kind is Values.SCORES and (values := listing.values) is not None:
        # No tagger gives a score of exactly 0 or -1 to a tag that it proposes.
        like_labels = (values == np.floor(values)).all() or np.isin(values, (0, -1)).any()
        if like_labels or document.min_grade is not None:
            listing.kind = Values.LABELS
    return listing


def listed_part(gold: Gold, wanted: Ids | None) -> Gold:
    """Only the photos that `wanted` lists, if it was given."""
    if not wanted:
        return gold
    wanted.used = True
    return limit_gold(gold, wanted.photos, wanted.name)
