"""What one command was told about its files, and what it made of each."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scoring.errors import InputError, quoted
from scoring.read.given.lists import Given, Ids, Vocabulary
from scoring.read.given.options import ReadOptions
from scoring.read.tables.columns import name_key
from scoring.read.text.source import FilePath, Source

#: What HARRISON calls its list of ids.
_HARRISON_IDS = ("data_list.txt", "data_list.txt.gz")


@dataclass
class Understood:
    """How one file was read, or how far the reading got."""

    file: str
    layout: str | None = None
    #: The other layouts that fit.
    others: list[str] = field(default_factory=list)
    #: The role of each column or key; None if it was not read.
    columns: dict[str, str | None] = field(default_factory=dict)
    #: What its cells of several tags were split at.
    separator: str | None = field(default=None, compare=False)


class Hints:
    """`photos` and `ids` name the rows of files without ids, and `vocabulary` the columns of a
    matrix or the classes behind numbers.

    Without `names_needed`, a class that has no name goes by its number. That serves for scoring,
    but not for assessors.
    """

    def __init__(
        self,
        options: ReadOptions | None = None,
        *,
        vocabulary: Given | None = None,
        photos: Given | None = None,
        ids: Given | None = None,
        names_needed: bool = True,
    ) -> None:
        self.options, self.names_needed = options or ReadOptions(), names_needed
        encoding = self.options.encoding or None
        self.ids = None if ids is None else Ids(ids, encoding, "the list of ids")
        self.photos = None if photos is None else Ids(photos, encoding, "the list of photos")
        self.vocabulary = None
        if vocabulary is not None:
            self.vocabulary = Vocabulary(vocabulary, encoding, "the vocabulary")
        self.files: list[Understood] = []
        #: The names of the options that some file was read with.
        self.used: set[str] = set()
        #: The COCO annotations that were read last, which name the photos and classes of results.
        self.coco: dict[str, Any] = {}
        #: Whether rows that no list names pair up by their position in each file.
        self.by_position = False
        self._beside: Ids | None = None
        #: The file and the width of the first matrix whose columns go by their numbers.
        self._matrix: tuple[str, int] | None = None

    @property
    def classes(self) -> int | None:
        """How many there are, if the vocabulary or an earlier matrix tells."""
        if self.vocabulary:
            return len(self.vocabulary.by_key)
        return self._matrix[1] if self._matrix else None

    def require_width(self, source: Source, width: int) -> None:
        """Columns that go by their numbers must be the same in all matrices."""
        name, first = self._matrix = self._matrix or (source.name, width)
        if width != first:
            raise source.error(
                f"the matrix has {width:,} columns, but {name} has {first:,}. "
                "Give both a column for each tag, in the same order."
            )

    def open(self, path: FilePath, name: str | None = None) -> Source:
        return Source(path, name, self.options.encoding or None)

    def look_beside(self, path: FilePath) -> None:
        """Without `ids`, HARRISON's list serves if it lies in the folder of `path`."""
        for name in _HARRISON_IDS:
            if not self.ids and not self._beside and (found := Path(path).parent / name).is_file():
                self._beside = Ids(found, None, name)

    def row_names(self, *, run: bool) -> list[Ids]:
        """The lists that may name a file's rows, the likelier first."""
        lists = [self.photos, self.ids, self._beside]
        return [each for each in (lists if run else lists[1:] + lists[:1]) if each]

    def understood(self, file: str | None) -> Understood:
        return next((each for each in reversed(self.files) if each.file == file), Understood(""))

    def unused(self) -> list[str]:
        """Warnings of the options that fitted no file. A layout or a column is refused."""
        options, last = self.options, self.files[-1] if self.files else Understood("")
        if options.layout and "layout" not in self.used:
            fitting = ", ".join(filter(None, [last.layout, *last.others])) or "none"
            raise InputError(
                f"--layout {quoted(options.layout)} fits no file. "
                f"The layouts that fit {last.file} are: {fitting}."
            )
        read = {
            name_key(name) for file in self.files for name, role in file.columns.items() if role
        }
        for role, name in options.columns.items():
            if name_key(name) not in read:
                names = [quoted(name) for file in self.files for name in list(file.columns)[:12]]
                raise InputError(
                    f"--column {role}={quoted(name)} fits no file. "
                    f"The columns are: {', '.join(dict.fromkeys(names)) or 'none'}."
                )
        reasons = {
            "tag_separator": "no file has cells of several tags to split",
            "encoding": "every file is in Unicode",
        }
        warnings = [
            f"--{key.replace('_', '-')} was not used, since {reason}."
            for key, reason in reasons.items()
            if getattr(options, key) and key not in self.used
        ]
        for each in (self.ids, self.photos, self.vocabulary):
            if each and not each.used:
                own = "names its tags" if each is self.vocabulary else "gives its own photo ids"
                warnings.append(f"{each.name} was not used, since every file {own}.")
        return warnings

    def finish(self, source: Source) -> None:
        """Once `source` has been read."""
        if source.legacy_encoding and self.options.encoding:
            self.used.add("encoding")
        elif source.legacy_encoding:
            source.note("not UTF-8, so read as Windows-1252. For another, give --encoding.")
