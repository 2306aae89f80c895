"""A folder or zip with a small file of tags for each image."""

from typing import Any

from scoring.core.ids import IMAGE_SUFFIX, ids_of_files
from scoring.errors import some
from scoring.read.entries.listing import Listing
from scoring.read.given.document import Document, Fit
from scoring.read.layouts.collecting import Cells, read_cells
from scoring.read.text.folders import File
from scoring.read.text.jsontext import parse_json
from scoring.read.text.limits import LINE_CHARACTERS

_SUFFIXES = (".txt", ".json", ".caption", ".tags")
_OTHERS = ("readme", "license", "licence", "classes", "labels", "vocab", "vocabulary", "metadata")


def _stem(file: File) -> str:
    return IMAGE_SUFFIX.sub("", file.name if file.is_image else file.name.rpartition(".")[0])


def _sidecars(document: Document) -> tuple[list[File], bool]:
    """The files of tags, and whether they lie beside their images."""
    members = document.members or []
    images = {_stem(file) for file in members if file.is_image}
    files = [file for file in members if file.path.suffix.lower() in _SUFFIXES]
    paired = any(_stem(file) in images for file in files)
    files = [
        file for file in files if _stem(file) in images or file.path.stem.lower() not in _OTHERS
    ]
    # Beside each caption there may be a JSON file of other facts.
    suffixes = [file.path.suffix.lower() for file in files]
    most = max(_SUFFIXES, key=suffixes.count)
    return [file for file in files if file.path.suffix.lower() == most], paired


def fits(document: Document) -> Fit:
    files, paired = _sidecars(document)
    return Fit.NO if not files else Fit.SURE if paired else Fit.LOOSE


def read(document: Document) -> list[Listing]:
    files, _ = _sidecars(document)
    values: list[Any] = []
    for file in files:
        source = document.hints.open(file.path, file.name)
        text = source.read_text(LINE_CHARACTERS).strip()
        is_json = file.path.suffix.lower() == ".json" and text
        values.append(parse_json(text, file=file.name) if is_json else "\n".join(text.splitlines()))
        document.source.legacy_encoding = document.source.legacy_encoding or source.legacy_encoding
    taken = set(files)
    if others := [f.name for f in document.members or [] if f not in taken and not f.is_image]:
        document.source.warn(f"these files were not read: {some(others)}.")
    names = [file.name for file in files]
    return read_cells(document, Cells(ids_of_files(names), values, files=names))
