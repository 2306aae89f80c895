"""Files that Tagpool writes and that no reader should take for tags."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from scoring.errors import InputError
from scoring.read.text.source import Source

_PUBLICATION = (
    "a Tagpool publication",
    "Import it with `tagpool import_study`, or unpack it and score against its qrels.txt",
)
_PART = ("a part of a Tagpool publication", "Import the whole with `tagpool import_study`")
_BACKUP = ("a Tagpool backup", "Restore it with `tagpool restore`")
_RESULTS = "Give the runs, qrels or judgments that it was made from"
_REPORT = ("a Tagpool report", _RESULTS)
_MEASURE = r"(?:MRR|MAP|bpref|(?:MRR|S|P|F1|nDCG|Judged|precision|recall|accuracy)@[0-9]+)\b"
_BY_START = {
    r'\{\s*"tagpool_publication"|\{"photo_id".*"queue_position":.*"rankings":': _PART,
    r'\{\s*"tagpool_backup"': _BACKUP,
    r'\{\s*(?:"photos": *[0-9]+,\s*"depth"|"verdict":\s*\{\s*"measure"):': _REPORT,
    r"% Needs \\usepackage|We (?:evaluated|scored|set out to evaluate) [0-9]+ system": _REPORT,
    r"(?:[\w-]+: .*)?[0-9,]+ photos?\b.*, (?:depth [0-9]|rankings not cut)": _REPORT,
    r"<!doctype html>": ("a web page, such as a Tagpool report", _RESULTS),
    r"(?=.*\bphotos\b).*\bdepth\W+provisional\b": ("a table of a Tagpool report", _RESULTS),
    rf"(?i:\W*system\W+photo(?:_id)?\b).*?\W{_MEASURE}": ("a table of scores by photo", _RESULTS),
}
_BY_NAMES = {
    ("pool.csv", "credits.csv", "judgments.csv", "report.json"): _PUBLICATION,
    ("manifest.json", "tables"): _BACKUP,
}


_PUBLISHED_PHOTOS = r'\{"photo_id":.*,"image":.*,"shown_tags":.*,"gold_tags":'


def refuse_own_file(source: Source, *, as_photos: bool = False) -> None:
    """`as_photos`: a publication's photos can serve, with their own or gold tags."""
    patterns = _BY_START if as_photos else _BY_START | {_PUBLISHED_PHOTOS: _PART}
    if re.match(r"[{<%]|.*(provisional|[Pp]hoto)", source.head):
        for pattern, (kind, remedy) in patterns.items():
            if re.match(pattern, source.head[:4000]):
                raise source.error(f"this is {kind}, which cannot be read here. {remedy}.")


def refuse_own_folder(name: str, paths: Iterable[str]) -> None:
    """`paths` are those of the files in the folder or zip that is called `name`."""
    held = {part for path in paths for part in PurePosixPath(path).parts[-2:]}
    for names, (kind, remedy) in _BY_NAMES.items():
        if held.issuperset(names):
            raise InputError(f"this is {kind}. {remedy}.", file=name)
