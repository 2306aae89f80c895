from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.photos.importing import import_photos
from judging.studies.editing import find_study
from scoring.read.photos import read_photos


class Command(TagpoolCommand):
    help = (
        "Add or update photos from tables, folders, zips, Flickr responses, "
        "HARRISON's lists or YFCC100M rows."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path)
        parser.add_argument(
            "--tag-separator", help="what splits a cell of several tags (default: found by looking)"
        )
        parser.add_argument(
            "--skip-broken", action="store_true", help="go on without broken or missing images"
        )
        parser.add_argument(
            "--replace-images", action="store_true", help="allow new images for judged photos"
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="show what was understood, and store nothing"
        )

    def handle(self, **options: Any) -> None:
        study = find_study(options["study"])
        with self.progress() as progress:
            summary = import_photos(
                study=study,
                photos=read_photos(
                    options["paths"], tag_separator=options["tag_separator"], progress=progress
                ),
                skip_broken=options["skip_broken"],
                replace_images=options["replace_images"],
                dry_run=options["dry_run"],
                progress=progress,
            )
        self.show(summary)
