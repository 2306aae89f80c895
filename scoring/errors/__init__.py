"""The one error that bad input raises."""

from collections.abc import Iterable
from itertools import islice


class InputError(ValueError):
    """Input that cannot be used.

    The message gives the place, the cause and the remedy, and is fit to show.
    """

    def __init__(self, problem: str, *, file: str | None = None, line: int | None = None) -> None:
        self.problem, self.file, self.line = problem, file, line
        place = ", ".join(part for part in (file, f"line {line}" if line else None) if part)
        super().__init__(f"{place}: {problem}" if place else problem)


class Alert(str):
    """A warning that changes the answer, as against a lesser remark. Reports show these first."""


def printable(text: str) -> str:
    """`text` on one line, with escapes for what a terminal would obey or XML would refuse."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def quoted(text: str, limit: int = 60) -> str:
    """A user's text for a message: in quotes, shortened and printable."""
    shown = text if len(text) <= limit else text[: limit - 1] + "…"
    return f'"{printable(shown)}"'


def some(texts: Iterable[str], limit: int = 3) -> str:
    """The first few of `texts` for a message: `"a", "b", "c" and more`."""
    first = list(islice(texts, limit + 1))
    shown = ", ".join(quoted(text) for text in first[:limit])
    return f"{shown} and more" if len(first) > limit else shown


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 photo`, `1,200 photos`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def no_shared_photo(first_name: str, first_id: str, second_name: str, second_id: str) -> str:
    """The sentence for two inputs that have no photo in common, with an id from each."""
    return (
        f"{first_name} and {second_name} share no photo: ids look like {quoted(first_id)} in one "
        f"and {quoted(second_id)} in the other."
    )
