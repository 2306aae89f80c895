"""How long work tells its caller where it is."""

from collections.abc import Callable

#: Called with the stage ("Checking images"), the units done, and their total where it is known.
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    """The `Progress` of a caller who is not watching."""
