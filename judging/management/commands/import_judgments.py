from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.quality.importing import import_judgments
from judging.studies.editing import find_study
from scoring.read.judgments import read_judgments


class Command(TagpoolCommand):
    help = "Add grades that were made elsewhere, from a table or from qrels."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument(
            "--assessor",
            metavar="NAME",
            help='who gave them (default: the assessor column, else "imported")',
        )
        parser.add_argument(
            "--replace",
            action="store_true",
            help="correct an earlier import that named no assessor",
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="show what was understood, and store nothing"
        )

    def handle(self, **options: Any) -> None:
        study = find_study(options["study"])
        with self.progress() as progress:
            summary = import_judgments(
                study=study,
                judgments=read_judgments(options["file"]),
                source=str(options["file"]),
                assessor=options["assessor"],
                replace=options["replace"],
                dry_run=options["dry_run"],
                progress=progress,
            )
        self.show(summary)
