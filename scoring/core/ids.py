"""Matching the ids that a file gives to the photos that are known, where they are spelled as
file names, paths or addresses.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from scoring.errors import InputError, counted, quoted, some

IMAGE_SUFFIX = re.compile(r"\.(jpe?g|jpe|jfif|mpo|png|gif|webp|avif|hei[cf]|tiff?|bmp)$", re.I)
# Flickr names an image after the photo's id, a secret and a size.
_FLICKR_NAME = re.compile(r"([0-9]+)_[0-9a-f]{10}(?:_\w{1,2})?")

_Parts = tuple[str, ...]


class Matched(NamedTuple):
    #: From a given id to the known one, for those that are spelled differently.
    renamed: dict[str, str]
    notes: list[str]
    warnings: list[str]


def match_ids(
    given: Collection[str],
    known: Collection[str],
    *,
    images: Mapping[str, str] | None = None,
    file: str | None = None,
) -> Matched:
    """Match `a1.jpg` or `img/a1.jpg` to the photo `a1`, or to the one whose image in `images`
    is that, and the other way round.

    One path must end as the other does, so `sea/1.jpg` is never `dog/1.jpg`. Ids that collide
    are refused; if others match exactly, they are left as they are, with a warning.
    """
    if given == known:
        return Matched({}, [], [])
    exact = set(given).intersection(known)
    if len(exact) in (len(given), len(known)):
        return Matched({}, [], [])
    index = PathIndex()
    for photo in known:
        index.add(photo, photo)
        if images and images.get(photo):
            index.add(photo, images[photo])
    claims: defaultdict[str, list[str]] = defaultdict(list)
    collisions = []
    for text in given:
        found = [] if text in exact else index.find(text)
        if len(found) > 1:
            collisions.append(f"{quoted(text)} could be any of {some(found)}")
        elif found and found[0] not in exact:
            claims[found[0]].append(text)
    for photo, texts in claims.items():
        if len(texts) > 1:
            collisions.append(f"{some(texts)} could each be {quoted(photo)}")
    matched = Matched({texts[0]: photo for photo, texts in claims.items() if not texts[1:]}, [], [])
    place = f"{file}: " if file else ""
    if collisions:
        problem = (
            f"the ids do not match one to one: {'; '.join(collisions[:3])}. "
            "Spell them as the photos' ids are spelled."
        )
        if not exact:
            raise InputError(problem, file=file)
        matched.warnings.append(place + problem)
    if matched.renamed:
        text, photo = next(iter(matched.renamed.items()))
        matched.notes.append(
            f"{place}matched {counted(len(matched.renamed), 'id')} by file name, "
            f"such as {quoted(text)} to the photo {quoted(photo)}."
        )
    return matched


def name_of(text: str) -> str:
    """What is left of an id without its folders and its image's extension."""
    return _split(text)[0][-1]


def ids_of_files(paths: list[str]) -> list[str]:
    """Each file's name without its extension. If names repeat across folders, all are paths below
    the common folder; and files that differ only in their extensions keep those.
    """
    names = [PurePosixPath(path.replace("\\", "/")) for path in paths]
    folders, ids = {name.parent.parts for name in names}, [name.stem for name in names]
    if len(folders) > 1 and len(set(ids)) < len(ids):
        levels = zip(*folders, strict=False)
        shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
        ids = ["/".join((*name.parent.parts[shared:], name.stem)) for name in names]
    counts = Counter(ids)
    return [
        text if counts[text] == 1 else text + name.suffix
        for text, name in zip(ids, names, strict=True)
    ]


class PathIndex:
    """Photos by their path without its extension, and by each ending of that."""

    def __init__(self) -> None:
        self._whole: defaultdict[_Parts, list[tuple[str, str]]] = defaultdict(list)
        self._endings: defaultdict[_Parts, list[tuple[str, str]]] = defaultdict(list)

    def add(self, photo: str, text: str) -> None:
        parts, extension = _split(text)
        self._whole[parts].append((photo, extension))
        for start in range(1, len(parts)):
            self._endings[parts[start:]].append((photo, extension))
        if flickr := _FLICKR_NAME.fullmatch(parts[-1]):
            self._endings[flickr[1],].append((photo, extension))

    def find(self, text: str) -> list[str]:
        """The photos that share the most of `text`'s path; a few of them, if they are many."""
        parts, extension = _split(text)
        choices = [self._whole.get(parts), self._endings.get(parts)]
        choices += [self._whole.get(parts[start:]) for start in range(1, len(parts))]
        if flickr := _FLICKR_NAME.fullmatch(parts[-1]):
            choices.append(self._whole.get((flickr[1],)))
        for choice in filter(None, choices):
            fitting = [
                photo
                for photo, other in choice[:20]
                if other == extension or not other or not extension
            ]
            if fitting:
                return list(dict.fromkeys(fitting))
        return []


def _split(text: str) -> tuple[_Parts, str]:
    """The folders and the name, and the image's extension."""
    if "://" in text:
        from urllib.parse import unquote

        text = unquote(text.partition("?")[0])
    suffix = IMAGE_SUFFIX.search(text)
    path = text[: suffix.start()] if suffix else text
    parts = tuple(part for part in path.replace("\\", "/").split("/") if part not in ("", "."))
    return parts or (text,), suffix[1].lower() if suffix else ""
