"""What a piece of work did, or would do, in a form that pages, commands and the API all show."""

from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass, field
from typing import Any, TypeVar

from scoring.errors import InputError
from scoring.support.progress import Progress

Item = TypeVar("Item")

PREVIEW_PHOTOS, PREVIEW_TAGS = 5, 8


@dataclass
class Summary:
    headline: str = ""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: Every faulty item, such as each broken image.
    problems: list[str] = field(default_factory=list)
    #: From a dry run: the options that the real run needs, each with the sentence that a person
    #: agrees to.
    confirmations: dict[str, str] = field(default_factory=dict)
    #: For people: rows of text, of which the first is the header.
    table: list[list[str]] = field(default_factory=list)
    #: From a dry run, in the same form: the first rows of the files, as they were understood.
    preview: list[list[str]] = field(default_factory=list)
    #: For programs.
    data: dict[str, Any] = field(default_factory=dict)

    def remark(self, notes: Iterable[str], warnings: Iterable[str]) -> None:
        """Add those that it does not have yet."""
        self.notes = list(dict.fromkeys([*self.notes, *notes]))
        self.warnings = list(dict.fromkeys([*self.warnings, *warnings]))

    def require_confirmations(self) -> None:
        """Stop a real run that lacks an option."""
        if self.confirmations:
            raise InputError(
                "\n".join([*self.problems, "Nothing was stored.", *self.missing_flags()])
            )

    def missing_flags(self) -> list[str]:
        return [
            f"{text}: add --{option.replace('_', '-')}."
            for option, text in self.confirmations.items()
        ]


def tracked(
    items: Iterable[Item], stage: str, progress: Progress, total: int | None = None
) -> Iterator[Item]:
    """Yield `items`, telling `progress` about each."""
    if isinstance(items, Sized):
        total = len(items)
    progress(stage, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        progress(stage, done, total)
