from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.backups.saving import back_up
from judging.management.base import TagpoolCommand


class Command(TagpoolCommand):
    help = "Write all studies, accounts and images to one archive. Judging can go on meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", metavar="FILE", type=Path, help="the archive to write, such as backup.zip"
        )
        parser.add_argument(
            "--replace", action="store_true", help="overwrite FILE once the new archive is complete"
        )

    def handle(self, **options: Any) -> None:
        with self.progress() as progress:
            summary = back_up(path=options["file"], replace=options["replace"], progress=progress)
        self.show(summary)
