"""Reading a run or a gold standard with the reader for the shape that its content has."""

from scoring.read.ids import Ids
from scoring.read.text.entries import NO_PHOTOS, Listing
from scoring.read.text.source import Source
from scoring.read.trec.reading import read_trec
from scoring.read.trec.recognising import are_numbered_tags, trec_kind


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
        raise source.error(NO_PHOTOS)
    if not any(len(listing.lists.codes) for listing in listings):
        source.warn("no photo has a tag.")
    return listings
