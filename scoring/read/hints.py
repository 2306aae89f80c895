"""What one command was told about its files, and what it made of each."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from scoring.read.options import ReadOptions
from scoring.read.text.source import FilePath

Listed = FilePath | Iterable[str] | None


@dataclass
class Understood:
    """How one file was read, or how far the reading got."""

    file: str
    layout: str | None = None
    others: list[str] = field(default_factory=list)
    columns: dict[str, str | None] = field(default_factory=dict)


class Hints:
    def __init__(
        self,
        options: ReadOptions | None = None,
        *,
        vocabulary: Listed = None,
        photos: Listed = None,
        ids: Listed = None,
    ) -> None:
        self.options = options or ReadOptions()
        self.vocabulary, self.photos, self.ids = vocabulary, photos, ids
        self.files: list[Understood] = []

    def unused(self) -> list[str]:
        return []
