from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import OperationCommand
from judging.runs.operations import IMPORT_PREDICTIONS


class Command(OperationCommand):
    help = "Add a model's score or label for each photo and tag. They help to spend a budget."
    operation = IMPORT_PREDICTIONS

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", metavar="FILE", type=Path)

    def files(self, flags: dict[str, Any]) -> list[Path]:
        return [flags["file"]]
