"""Photos as a caller of the library may give them."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike

from scoring.core.records import PhotoRecord, Reading
from scoring.errors import InputError, quoted
from scoring.read.photos import iter_photos, read_photos

#: A file or folder of photos, a dict from photo id to tags, or records.
Photos = str | PathLike[str] | Mapping[str, Iterable[str]] | Iterable[PhotoRecord]


def records(source: Photos, into: Reading[PhotoRecord] | None = None) -> Iterator[PhotoRecord]:
    """A file's notes and warnings go to `into`."""
    if isinstance(source, str | PathLike):
        return iter_photos(source, into=into)
    if isinstance(source, Mapping):
        return (PhotoRecord(photo, tags=_listed(photo, tags)) for photo, tags in source.items())
    return iter(source)


def with_images(source: Photos) -> Iterable[PhotoRecord]:
    """As `records`, but a path's images are looked for, and an image alone is a photo too."""
    return read_photos(source).records if isinstance(source, str | PathLike) else records(source)


def _listed(photo: object, tags: Iterable[str]) -> list[str]:
    if not isinstance(photo, str):
        raise InputError(f"The photo id {photo!r} is not text. Give ids as strings.")
    if not isinstance(tags, str) and isinstance(tags, Iterable):
        listed = tags if isinstance(tags, list) else list(tags)
        if all(isinstance(tag, str) for tag in listed):
            return listed
    raise InputError(
        f"The tags of photo {quoted(photo)} are {quoted(repr(tags))}. Give a list of strings."
    )
