from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand, add_format_flag
from judging.photos.options import FetchOptions
from judging.photos.remote_images import copy_remote_images
from judging.studies.editing import find_study
from scoring.errors import InputError, counted
from scoring.support.options import add_flags


class Command(TagpoolCommand):
    help = (
        "Make local copies of a study's images that were given as URLs. "
        "Run it again to go on or to retry."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        add_flags(parser, FetchOptions)
        add_format_flag(parser)

    def handle(self, **flags: Any) -> None:
        options, study = FetchOptions.of_flags(flags), find_study(flags["study"])
        with self.progress() as progress:
            summary = copy_remote_images(study=study, options=options, progress=progress)
        self.show(summary, flags["format"])
        if summary.problems:
            raise InputError(
                f"{counted(len(summary.problems), 'image')} failed. "
                "Another run tries only those again."
            )
