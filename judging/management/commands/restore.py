from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.backups.restoring import restore
from judging.management.base import TagpoolCommand


class Command(TagpoolCommand):
    help = "Check an archive from `tagpool backup`, and bring it back on either database."
    # It is prepared only once the archive has passed its checks.
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument(
            "--replace",
            action="store_true",
            help="replace the studies and accounts here, after backing them up",
        )

    def handle(self, **options: Any) -> None:
        with self.progress() as progress:
            summary = restore(path=options["file"], replace=options["replace"], progress=progress)
        self.show(summary)
