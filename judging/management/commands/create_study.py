from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.studies.editing import create_study
from judging.studies.options import NAME_HELP, StudySettings
from scoring.support.options import add_flags

SETTINGS = (
    "depth",
    "overlap",
    "overlap_share",
    "normalize",
    "own_tags",
    "economy",
    "budget",
    "seed",
)


class Command(TagpoolCommand):
    help = "Create a study."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY", help=NAME_HELP)
        add_flags(parser, StudySettings, *SETTINGS)

    def handle(self, **flags: Any) -> None:
        settings = asdict(StudySettings.of_flags(flags))
        study = create_study(slug=flags["study"], **{name: settings[name] for name in SETTINGS})
        self.stdout.write(f"Created the study {study}. Next: tagpool import_photos {study} PATH")
