from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import OperationCommand
from judging.photos.operations import IMPORT_PHOTOS
from scoring.support.console import expand_wildcards


class Command(OperationCommand):
    help = (
        "Add or update photos from tables, folders, zips, Flickr responses, "
        "HARRISON's lists or YFCC100M rows."
    )
    operation = IMPORT_PHOTOS
    takes_format = False

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path)

    def files(self, flags: dict[str, Any]) -> list[Path]:
        return expand_wildcards(flags["paths"])
