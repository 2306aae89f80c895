from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.photos.remote_images import copy_remote_images
from judging.studies.editing import find_study
from scoring.errors import InputError, counted
from scoring.fetch.images import MAX_MEGABYTES, SECONDS


class Command(TagpoolCommand):
    help = (
        "Make local copies of a study's images that were given as URLs. "
        "Run it again to go on or to retry."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument(
            "--max-mb",
            type=float,
            default=MAX_MEGABYTES,
            metavar="N",
            help="per image (default: %(default)s)",
        )
        parser.add_argument(
            "--timeout",
            type=float,
            default=SECONDS,
            metavar="SECONDS",
            help="per download (default: %(default)s)",
        )
        parser.add_argument(
            "--allow-private", action="store_true", help="also use private and loopback addresses"
        )
        parser.add_argument("--format", choices=("table", "json"), default="table")

    def handle(self, **options: Any) -> None:
        if not (0 < options["max_mb"] <= 1000 and 0 < options["timeout"] <= 3600):
            raise InputError(
                "--max-mb must be above 0 and at most 1,000, "
                "and --timeout above 0 and at most 3,600."
            )
        with self.progress() as progress:
            summary = copy_remote_images(
                study=find_study(options["study"]),
                megabytes=options["max_mb"],
                seconds=options["timeout"],
                allow_private=options["allow_private"],
                progress=progress,
            )
        self.show(summary, options["format"])
        if summary.problems:
            raise InputError(
                f"{counted(len(summary.problems), 'image')} failed. "
                "Another run tries only those again."
            )
