from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import OperationCommand
from judging.runs.operations import IMPORT_RUNS
from scoring.support.console import expand_wildcards


class Command(OperationCommand):
    help = "Add systems' runs to a study."
    operation = IMPORT_RUNS
    takes_format = False

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("files", metavar="FILE", nargs="+", type=Path)

    def files(self, flags: dict[str, Any]) -> list[Path]:
        return expand_wildcards(flags["files"])
