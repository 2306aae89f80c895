"""What `recommend` and `tune` share."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import OperationCommand
from judging.systems.options import CORPUS_HELP


class CorpusCommand(OperationCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--corpus", metavar="FILE", type=Path, help=CORPUS_HELP)
        super().add_arguments(parser)

    def files(self, flags: dict[str, Any]) -> list[Path]:
        return [flags["corpus"]] if flags["corpus"] else []
