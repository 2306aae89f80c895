from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.runs.pool import build_pool
from judging.studies.editing import find_study


class Command(TagpoolCommand):
    help = (
        "Pool each system's top tags for judging. "
        "Tags that are already judged are not asked for again."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument(
            "--dry-run", action="store_true", help="show the cost, and change nothing"
        )
        parser.add_argument("--format", choices=["table", "json"], default="table")

    def handle(self, **options: Any) -> None:
        study = find_study(options["study"])
        with self.progress() as progress:
            summary = build_pool(study=study, dry_run=options["dry_run"], progress=progress)
        self.show(summary, options["format"])
