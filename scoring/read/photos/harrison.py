"""HARRISON's two lists: a photo's path in `data_list.txt`, and its gold tags on the same line of
`tag_list.txt`.
"""

import re
from collections.abc import Iterator

from scoring.core.records import PhotoRecord
from scoring.errors import InputError, counted
from scoring.read.text.folders import File, is_file, is_inside
from scoring.read.text.source import Source
from scoring.read.text.values import read_id, read_tag

_LIST = re.compile(r"(?<![a-z])(data|tag)(?=_list\b[^/]*$)")


def find_lists(file: File) -> tuple[File, File] | None:
    """The list of paths and the list of tags, if `file` is one of them and the other lies beside
    it.
    """
    if not (match := _LIST.search(file.path.name)):
        return None
    other = "tag" if match[1] == "data" else "data"
    name = _LIST.sub(other, file.path.name)
    for candidate in (name, name.removesuffix(".gz"), name + ".gz"):
        path = file.path.with_name(candidate)
        if is_file(path) and (not file.fence or is_inside(path, file.fence)):
            partner = file._replace(
                path=path, name=file.name.removesuffix(file.path.name) + candidate
            )
            return (file, partner) if other == "tag" else (partner, file)
    if file.path.name.removesuffix(".gz") in ("data_list.txt", "tag_list.txt"):
        raise InputError(
            f"HARRISON's lists are read together. Put {other}_list.txt beside it.", file=file.name
        )
    return None


def harrison_photos(paths: Source, tags: Source) -> Iterator[PhotoRecord]:
    photos, tagged = _length(paths), _length(tags)
    lines = sum(1 for _ in tags.lines())
    # Blank lines at the end are photos without tags only as far as the other list goes.
    if not tagged <= photos <= lines:
        raise tags.error(
            f"it has {counted(tagged, 'line')} and {paths.name} has {photos:,}, "
            "but they are joined by line. Use two lists that belong together."
        )
    for number, path, line in zip(range(1, photos + 1), paths.lines(), tags.lines(), strict=False):
        if not path.strip() and not line.strip():
            continue
        blamed = paths
        try:
            photo_id = read_id(path)
            blamed = tags
            gold = list(dict.fromkeys(map(read_tag, line.split())))
        except InputError as error:
            raise blamed.error(error.problem, number) from None
        yield PhotoRecord(photo_id, f"{paths.name}, line {number}", gold_tags=gold)


def _length(source: Source) -> int:
    """The number of the last line that is not blank."""
    return max((number for number, line in enumerate(source.lines(), 1) if line.strip()), default=0)
