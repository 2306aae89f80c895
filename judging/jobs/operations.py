"""Operations: long work on a study, which a command does at once, and a page or the API as a job.

Each subject declares its own, and names them in the setting OPERATIONS.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.utils.module_loading import import_string

from judging.jobs.summary import Summary
from judging.models import Role, Study
from scoring.support.options import Options, option
from scoring.support.progress import Progress, silent

Declared = TypeVar("Declared", bound=Options)


@dataclass(frozen=True, kw_only=True)
class TableOptions(Options):
    """For every operation that reads tables."""

    tag_separator: str | None = option(
        None,
        "What splits a cell of several tags. By default it is found from the file.",
        label="Tag separator",
        metavar="SEP",
    )


@dataclass
class Work(Generic[Declared]):
    """All that an operation is given."""

    study: Study
    options: Declared
    files: list[Path]
    #: For uploads: the scratch folder that holds them and nothing else, and that no file may leave.
    folder: Path | None = None
    dry_run: bool = False
    progress: Progress = silent

    def name_of(self, file: Path) -> str:
        """As its user knows it."""
        return file.name if self.folder else str(file)


@dataclass(frozen=True, kw_only=True)
class Operation(Generic[Declared]):
    name: str
    title: str
    role: Role
    options: type[Declared]
    run: Callable[[Work[Declared]], Summary]
    #: The URL name of the page where it starts, and to which its job's page leads back.
    page: str
    #: The text of the button that confirms a dry run.
    confirm: str
    #: Removes what a crash of it may leave. The worker calls it now and then.
    tidy_up: Callable[[], None] | None = None


@cache
def operations() -> dict[str, Operation[Any]]:
    """By name."""
    return {each.name: each for each in map(import_string, settings.OPERATIONS)}
