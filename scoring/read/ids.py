"""The list of photo ids that goes with a file of one line of tags per photo, as in HARRISON."""

from collections.abc import Iterable
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from scoring.errors import InputError, quoted
from scoring.read.text.source import FilePath, Source
from scoring.read.text.values import are_plain, read_id

#: What HARRISON calls its list of ids.
HARRISON_IDS = "data_list.txt"


class Ids:
    """Read only if a file turns out to need them, and then once."""

    def __init__(self, given: FilePath | Iterable[str], name: str | None = None) -> None:
        self._given = given
        self.name = name or (str(given) if isinstance(given, str | PathLike) else "the list of ids")

    @property
    def used(self) -> bool:
        return "photos" in vars(self)

    @cached_property
    def photos(self) -> list[str]:
        if isinstance(self._given, str | PathLike):
            texts = list(map(str.strip, Source(self._given, self.name).lines()))
        else:
            texts = [str(photo).strip() for photo in self._given]
        if are_plain(texts) and len(set(texts)) == len(texts):
            return texts
        first_lines: dict[str, int] = {}
        for line, text in enumerate(texts, 1):
            try:
                if text and (first := first_lines.setdefault(read_id(text), line)) != line:
                    raise InputError(
                        f"the id {quoted(text)} is also on line {first}. "
                        "Give each photo its own id."
                    )
            except InputError as error:
                raise InputError(error.problem, file=self.name, line=line) from None
        return list(first_lines)


GivenIds: TypeAlias = FilePath | Iterable[str] | Ids | None


def as_ids(given: GivenIds, *, beside: FilePath | None = None) -> Ids | None:
    """The ids given; without any, HARRISON's list if it lies in the folder of the file `beside`."""
    if given is not None:
        return given if isinstance(given, Ids) else Ids(given)
    if beside is not None:
        for name in (HARRISON_IDS, HARRISON_IDS + ".gz"):
            if (path := Path(beside).parent / name).is_file():
                return Ids(path)
    return None
