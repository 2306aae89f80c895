"""Operations: long work on a study, which a command does at once, and a page or the API as a job.

Each subject declares its own, and names them in the setting OPERATIONS.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.utils.module_loading import import_string

from judging.jobs.summary import Summary
from judging.models import Member, Role, Study
from scoring.read.given.hints import Hints
from scoring.read.given.options import ReadOptions
from scoring.support.options import Options
from scoring.support.progress import Progress, silent

Declared = TypeVar("Declared", bound=Options)

#: The queues of jobs. Those of `MODELS` may take hours, and wait only for each other.
ORDINARY, MODELS = "default", "models"

#: Files that help to read the others, each with its help.
HINT_FILES = {
    "vocabulary": "One tag on each line: the columns of a matrix, or the classes behind numbers.",
    "ids": "One id on each line, for a matrix or lines of tags that have no ids of their own.",
    "photos": "The same as ids.",
}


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
    #: By their names in `HINT_FILES`.
    hint_files: Mapping[str, Path] = field(default_factory=dict)
    #: Who started it. None for a command, which acts with full rights.
    member: Member | None = None

    @cached_property
    def hints(self) -> Hints:
        """For the readers, which also note in it how they understood each file."""
        options = self.options if isinstance(self.options, ReadOptions) else None
        file = self.hint_files.get
        return Hints(options, vocabulary=file("vocabulary"), ids=file("ids"), photos=file("photos"))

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
    #: The `HINT_FILES` that it takes, and what the columns of its tables can be.
    hint_files: tuple[str, ...] = ()
    column_roles: tuple[str, ...] = ()
    #: Its own help for any of those files.
    hint_help: Mapping[str, str] = field(default_factory=dict)
    queue: str = ORDINARY
    #: Raises `NotAllowed` if a member with the role may still not start it with these options.
    admit: Callable[[Member, Declared], None] | None = None

    def help_for(self, hint_file: str) -> str:
        return self.hint_help.get(hint_file, HINT_FILES[hint_file])


@cache
def operations() -> dict[str, Operation[Any]]:
    """By name."""
    return {each.name: each for each in map(import_string, settings.OPERATIONS)}
