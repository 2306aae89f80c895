from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.models import Study
from judging.studies.editing import create_study
from scoring.core.tags import NORMALIZATIONS


class Command(TagpoolCommand):
    help = "Create a study."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY", help="its name: letters, digits, - and _")
        parser.add_argument(
            "--depth", type=int, default=10, help="tags pooled from each system (default 10)"
        )
        parser.add_argument(
            "--overlap", type=int, default=1, help="assessors per photo (default 1)"
        )
        parser.add_argument(
            "--overlap-share",
            type=int,
            default=100,
            metavar="PERCENT",
            help="give the overlap to this share of photos",
        )
        parser.add_argument(
            "--normalize", choices=NORMALIZATIONS, default="", help="count tags spelt alike as one"
        )
        parser.add_argument(
            "--own-tags",
            choices=Study.OwnTags.values,
            default="keep",
            help="drop a photo's own tags from the runs",
        )
        parser.add_argument(
            "--economy",
            action="store_true",
            help="ask only for tags that can change MRR, S@1, S@5 or P@5",
        )

    def handle(self, **options: Any) -> None:
        names = ("depth", "overlap", "overlap_share", "normalize", "own_tags", "economy")
        study = create_study(slug=options["study"], **{name: options[name] for name in names})
        self.stdout.write(f"Created the study {study}. Next: tagpool import_photos {study} PATH")
