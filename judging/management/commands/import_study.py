from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand, add_format_flag
from judging.publication.importing import import_study
from judging.publication.operations import ImportOptions
from scoring.support.options import add_flags


class Command(TagpoolCommand):
    help = "Make a study from a publication zip, with its photos, runs, pool and grades."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", metavar="PUBLICATION.zip", type=Path, help="The zip, or its unpacked folder."
        )
        add_flags(parser, ImportOptions)
        parser.add_argument("--dry-run", action="store_true", help="Check it, and store nothing.")
        add_format_flag(parser)

    def handle(self, **flags: Any) -> None:
        with self.progress() as progress:
            summary = import_study(
                path=flags["file"],
                source=str(flags["file"]),
                name=flags["name"],
                dry_run=flags["dry_run"],
                progress=progress,
            )
        self.show(summary, flags["format"])
