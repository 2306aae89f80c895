"""Reads photos from any mix of sources."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from scoring.core.records import PhotoRecord, Reading
from scoring.errors import InputError, counted, quoted
from scoring.read.given.hints import Hints
from scoring.read.photos.pairing import Images, bare_photos, pair_by_path
from scoring.read.photos.sources import Found, Kind, find_sources
from scoring.read.text.folders import File, gather, is_file
from scoring.read.text.remarks import Remarks
from scoring.read.text.source import FilePath
from scoring.support.progress import Progress, silent

_Listed = tuple[Found, list[PhotoRecord]]

#: Fields that are taken from a source together.
_GROUPS = (
    ("image_path", "image_url"),
    ("tags", "shown_tags"),
    ("gold_tags",),
    ("title",),
    ("description",),
    ("owner",),
    ("page_url",),
    ("licence",),
    ("topic",),
    ("split",),
)


def read_photos(
    paths: FilePath | Iterable[FilePath],
    *,
    root: Path | None = None,
    hints: Hints | None = None,
    progress: Progress = silent,
) -> Reading[PhotoRecord]:
    """One record for each photo in the given files, folders and zips.

    Images are found, but not opened.

    With `root`, the input is an upload in that folder: no path may leave it, and messages name
    files relative to it.
    """
    reading: Reading[PhotoRecord] = Reading()
    remarks = Remarks(reading)
    given: list[FilePath] = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    groups = [list(gather(Path(path), None, root, remarks, progress)) for path in given]
    files = [file for group in groups for file in group]
    images = Images(file for file in files if file.is_image)
    listed: list[_Listed] = []
    count = 0
    for found in find_sources(files, remarks, hints or Hints()):
        listed.append((found, []))
        for photo in found.photos:
            listed[-1][1].append(photo)
            if (count := count + 1) % 1000 == 0:
                progress("Reading photos", count, None)
    listed = list(_without_runs(listed, remarks))
    _find_images(listed, images, remarks)
    photos = _merge(listed, remarks)
    for kind in Kind:
        ids = {photo.id for found, records in listed if found.kind is kind for photo in records}
        if ids:
            reading.notes.append(f"{counted(len(ids), 'photo')} from {kind.value}.")
    for photo in bare_photos(list(_standing_alone(groups, listed, images, remarks)), remarks):
        _fill(photos.setdefault(photo.id, photo), photo)
    reading.records = list(photos.values())
    _name_images(reading.records, given, groups)
    _tell_of_images(reading.records, remarks)
    remarks.finish()
    if not photos:
        raise _nothing(reading)
    return reading


def iter_photos(
    path: FilePath,
    *,
    name: str | None = None,
    root: Path | None = None,
    hints: Hints | None = None,
    into: Reading[PhotoRecord] | None = None,
) -> Iterator[PhotoRecord]:
    """The photos that a file, folder or zip lists, as a stream. Notes and warnings go to `into`.

    Image files are not looked for. Flickr's overlapping pages give each photo once; other repeated
    ids are not found.
    """
    remarks = Remarks(into or Reading())
    from_flickr: set[str] = set()
    empty = True
    files = list(gather(Path(path), name, root, remarks, silent))
    for found in find_sources(files, remarks, hints or Hints()):
        for photo in found.photos:
            if found.kind is Kind.FLICKR:
                if photo.id in from_flickr:
                    remarks.note("Photos listed more than once, read as one", photo.id)
                    continue
                from_flickr.add(photo.id)
            empty = False
            yield photo
    remarks.finish()
    if empty:
        raise _nothing(remarks.reading, name or (Path(path).name if root else os.fspath(path)))


def _nothing(reading: Reading[PhotoRecord], name: str | None = None) -> InputError:
    remedy = (
        "Give a photos table with rows, images, Flickr responses, "
        "HARRISON's lists or YFCC100M rows."
    )
    return InputError(
        " ".join(
            ["found no photos." if name else "Found no photos.", *reading.warnings[:5], remedy]
        ),
        file=name,
    )


def _without_runs(listed: list[_Listed], remarks: Remarks) -> Iterator[_Listed]:
    """A run that lies among the photos must not pass for their owners' tags, which assessors are
    shown.
    """
    tagged = {
        photo.id
        for found, photos in listed
        if not found.may_be_run
        for photo in photos
        if photo.tags
    }
    for found, photos in listed:
        if found.may_be_run and any(photo.id in tagged for photo in photos):
            remarks.warn("Files that look like runs, not read", found.file.name)
        else:
            yield found, photos


def _find_images(listed: list[_Listed], images: Images, remarks: Remarks) -> None:
    misplaced: list[tuple[PhotoRecord, str]] = []
    unnamed: list[tuple[PhotoRecord, str]] = []
    for (kind, file, *_), photos in listed:
        beside: set[str] = set()
        if kind is Kind.HARRISON:
            beside = {".", *(path.name for path in file.path.parent.glob("*"))}
        for photo in photos:
            if kind in (Kind.FLICKR, Kind.YFCC):
                if path := images.by_flickr_id(photo.id, file, alone=len(photos) == 1):
                    photo.image_path, photo.image_url = path, None
            elif photo.id.partition("/")[0] in beside:
                photo.image_path = _beside(file, photo)
            if photo.image_path and is_file(photo.image_path):
                images.use(photo.image_path)
            elif photo.image_path and photo.image_path.is_relative_to(file.path.parent):
                misplaced.append((photo, str(photo.image_path.relative_to(file.path.parent))))
            elif not photo.image_path and not photo.image_url:
                unnamed.append((photo, photo.id))
    # Browsers upload files without their folders, and images often come in a zip of their own.
    for photo in pair_by_path(misplaced, images):
        remarks.note("Photos whose image was not at its path, but was found by its name", photo.id)
    for photo in pair_by_path(unnamed, images):
        remarks.note("Photos whose image was found by their id", photo.id)


def _standing_alone(
    groups: list[list[File]], listed: list[_Listed], images: Images, remarks: Remarks
) -> Iterator[File]:
    """The images that are photos of their own.

    `groups` holds the files of each path that was given.

    A list of photos says which of a folder's images are wanted. A folder that has nothing to do
    with any list is wanted whole, unless listed photos lack an image: then it was probably meant
    for them, under other names.
    """
    unused = dict.fromkeys(images.unused())
    lists = {found.file.path for found, _ in listed}
    complete = all(
        p.image_url or (p.image_path and is_file(p.image_path))
        for _, photos in listed
        for p in photos
    )
    for group in groups:
        apart = complete and not any(
            file.path in lists or images.is_used(file.path) for file in group
        )
        for file in filter(unused.__contains__, group):
            del unused[file]
            if file.named or apart:
                yield file
            else:
                remarks.warn("Images that belong to none of the listed photos, left out", file.name)


def _beside(file: File, photo: PhotoRecord) -> Path | None:
    try:
        path = file.locate(photo.id)
    except InputError as error:
        raise InputError(error.problem, file=photo.place) from None
    return path if is_file(path) else None


def _merge(listed: list[_Listed], remarks: Remarks) -> dict[str, PhotoRecord]:
    """One record for each id.

    Tables must agree with each other; from Flickr, getInfo goes before a search.
    """
    order = {kind: place for place, kind in enumerate(Kind)}
    ranked = [(found.kind, photo) for found, photos in listed for photo in photos]
    ranked.sort(
        key=lambda entry: (order[entry[0]], entry[0] is Kind.FLICKR and entry[1].shown_tags is None)
    )
    merged: dict[str, PhotoRecord] = {}
    kinds: dict[str, Kind] = {}
    for kind, photo in ranked:
        first, first_kind = merged.setdefault(photo.id, photo), kinds.setdefault(photo.id, kind)
        if first is photo:
            continue
        remarks.note("Photos listed more than once, read as one", photo.id)
        # Flickr's responses about one photo were given at different times, and may well differ.
        if first_kind is not Kind.FLICKR and (field := _difference(first, photo)):
            if first_kind is kind:
                problem = (
                    f"the photo {quoted(photo.id)} is also at {first.place}, where {field} differs."
                )
                raise InputError(f"{problem} Keep one entry for each photo.", file=photo.place)
            remarks.warn(
                f"Photos whose {field} in {first_kind.value} replaces that in {kind.value}",
                photo.id,
            )
        _fill(first, photo)
    return merged


def _difference(first: PhotoRecord, second: PhotoRecord) -> str | None:
    """A field that both give, and differently."""
    for field in (field for group in _GROUPS for field in group):
        a, b = getattr(first, field), getattr(second, field)
        if a and b and a != b:
            return "image" if field.startswith("image") else field
    return None


def _fill(photo: PhotoRecord, other: PhotoRecord) -> None:
    """Gives `photo` what only `other` has."""
    if not photo.image_path and not photo.image_url:
        photo.image_name = other.image_name
    for group in _GROUPS:
        if not any(getattr(photo, field) for field in group):
            for field in group:
                if getattr(other, field) is not None:
                    setattr(photo, field, getattr(other, field))


def _name_images(
    photos: list[PhotoRecord], given: list[FilePath], groups: list[list[File]]
) -> None:
    """Runs may know a photo by its image: as a table names it, or else by its path from the
    folder that was given, or within its zip.
    """
    names = {
        file.path: file.name.removeprefix(Path(path).parent.as_posix() + "/").rpartition(".zip/")[2]
        for path, group in zip(given, groups, strict=True)
        for file in group
    }
    for photo in photos:
        if photo.image_path and not photo.image_name:
            photo.image_name = names.get(photo.image_path, photo.image_path.name)


def _tell_of_images(photos: list[PhotoRecord], remarks: Remarks) -> None:
    # Among photos with image files, one without is probably a mistake.
    tell = remarks.warn if any(photo.image_path for photo in photos) else remarks.note
    for photo in photos:
        if photo.image_url:
            tell(
                "Photos without an image file, which assessors will load from their address",
                photo.id,
            )
        elif not photo.image_path:
            tell("Photos for which no image is given", photo.id)
