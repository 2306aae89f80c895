from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import OperationCommand
from judging.quality.operations import IMPORT_JUDGMENTS


class Command(OperationCommand):
    help = "Add grades that were made elsewhere, from a table or from qrels."
    operation = IMPORT_JUDGMENTS
    takes_format = False

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", metavar="FILE", type=Path)

    def files(self, flags: dict[str, Any]) -> list[Path]:
        return [flags["file"]]
