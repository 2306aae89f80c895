"""Pairs image files with the photos that they belong to, and makes photos of those that stand
alone.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from scoring.core.ids import ids_of_files
from scoring.core.records import PhotoRecord
from scoring.core.tags import clean
from scoring.read.text.folders import File, is_file, is_image, is_inside
from scoring.read.text.remarks import Remarks
from scoring.read.text.source import Named
from scoring.read.text.values import placed, read_id


def _parts(path: str) -> tuple[str, ...]:
    """Without what differs between the file systems of Linux, macOS and Windows."""
    return PurePosixPath(clean(path).casefold().replace("\\", "/")).parts


def _key(path: Path) -> str:
    return os.path.normcase(os.path.abspath(path))  # noqa: PTH100 - resolving would cost system calls for each photo


class Images:
    """The image files among the input."""

    def __init__(self, files: Iterable[File]) -> None:
        self._files = {_key(file.path): file for file in files}
        self._used: set[str] = set()
        self._by_name: defaultdict[str, list[tuple[tuple[str, ...], Path]]] = defaultdict(list)
        self._by_flickr_id: defaultdict[str, list[Path]] = defaultdict(list)
        self._listed: set[Path] = set()
        self._indexed: set[str] = set()
        for file in self._files.values():
            self._index(file.path, file.name)

    def use(self, path: Path) -> Path:
        self._used.add(_key(path))
        return path

    def is_used(self, path: Path) -> bool:
        return _key(path) in self._used

    def unused(self) -> list[File]:
        return [file for key, file in self._files.items() if key not in self._used]

    def by_path(self, text: str) -> Path | None:
        """The one image whose path ends as `text` does, or the other way round; its extension may
        be left out.
        """
        if not (wanted := _parts(text)):
            return None
        found = [
            path
            for folders, path in self._by_name.get(wanted[-1], ())
            if all(a == b for a, b in zip(reversed(folders), reversed(wanted[:-1]), strict=False))
        ]
        return found[0] if len(found) == 1 else None

    def by_flickr_id(self, photo_id: str, response: File, alone: bool) -> Path | None:
        """The largest image named as Flickr names them; else, for a response with one photo, the
        one named like it.
        """
        self._list_beside(response)
        found = self._by_flickr_id.get(photo_id, [])
        if not found and alone:
            same_name = self._by_name.get(_parts(response.path.stem)[-1], ())
            found = [path for _, path in same_name if path.parent == response.path.parent]
        return max(map(self.use, found), key=lambda path: path.stat().st_size, default=None)

    def _list_beside(self, response: File) -> None:
        folder = response.path.parent
        if (
            response.named
            and folder not in self._listed
            and is_file(response.path)
            and os.access(folder, os.R_OK)
        ):
            self._listed.add(folder)
            for path in sorted(folder.iterdir()):
                if (
                    is_file(path)
                    and (not response.fence or is_inside(path, response.fence))
                    and is_image(path)
                ):
                    self._index(path, str(path))

    def _index(self, path: Path, name: str) -> None:
        if _key(path) in self._indexed:
            return
        self._indexed.add(_key(path))
        *folders, last = _parts(name)
        for key in {last, PurePosixPath(last).stem}:
            self._by_name[key].append((tuple(folders), path))
        self._by_flickr_id[path.stem.partition("_")[0]].append(path)


def pair_by_path(wanted: list[tuple[PhotoRecord, str]], images: Images) -> list[PhotoRecord]:
    """Gives each photo the image that its text names, and returns those that got one.

    A wrong picture is worse than none, so an image that is taken, or that fits two texts, goes to
    neither.
    """
    found = {
        text: path
        for _, text in wanted
        if (path := images.by_path(text)) and not images.is_used(path)
    }
    claims = Counter(found.values())
    paired = [
        (photo, found[text]) for photo, text in wanted if text in found and claims[found[text]] == 1
    ]
    for photo, path in paired:
        photo.image_path = images.use(path)
    return [photo for photo, _ in paired]


def bare_photos(files: list[File], remarks: Remarks) -> Iterator[PhotoRecord]:
    """A photo for each image, with only an id: a file's name may give a tag away, so it is never a
    title.
    """
    for file, text in zip(files, ids_of_files([file.name for file in files]), strict=True):
        with placed(Named(file.name)):
            photo_id = read_id(text)
        kind = "path" if "/" in text else "name"
        remarks.note(f"Images read as photos, with their file's {kind} as id", photo_id)
        yield PhotoRecord(photo_id, file.name, image_path=file.path, only_image=True)
