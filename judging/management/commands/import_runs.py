from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.runs.importing import import_runs, read_run_files
from judging.studies.editing import find_study


class Command(TagpoolCommand):
    help = "Add systems' runs to a study."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("files", metavar="FILE", nargs="+", type=Path)
        parser.add_argument(
            "--system", metavar="NAME", help="the system's name (default: from the file)"
        )
        parser.add_argument(
            "--replace", action="store_true", help="replace a system's present run; judgments stay"
        )
        parser.add_argument(
            "--ids", metavar="FILE", type=Path, help="photo ids, for a run that is lines of tags"
        )
        parser.add_argument(
            "--tag-separator", help="what splits a cell of several tags (default: found by looking)"
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="show what was understood, and store nothing"
        )

    def handle(self, **options: Any) -> None:
        study = find_study(options["study"])
        with self.progress() as progress:
            runs = read_run_files(
                [(path, str(path)) for path in options["files"]],
                system=options["system"],
                ids=options["ids"],
                tag_separator=options["tag_separator"],
                progress=progress,
            )
            summary = import_runs(
                study=study,
                runs=runs,
                replace=options["replace"],
                dry_run=options["dry_run"],
                progress=progress,
            )
        self.show(summary)
