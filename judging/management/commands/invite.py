from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.models import Role
from judging.people.members import invite
from judging.people.topics import split_topics
from judging.studies.editing import find_study
from judging.web.links import absolute_url


class Command(TagpoolCommand):
    help = (
        "Print a sign-in link for each name. "
        "A name that is already in the study gets a new link for its old one."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("names", metavar="NAME", nargs="+")
        parser.add_argument("--role", choices=Role.values, help="default for a new name: assessor")
        parser.add_argument(
            "--topics", metavar="A,B", help="the topics that they know (default: all)"
        )
        parser.add_argument(
            "--days", type=int, help="let the link expire after this many days (default: never)"
        )

    def handle(self, **options: Any) -> None:
        study = find_study(options["study"])
        topics = None if options["topics"] is None else split_topics(study, options["topics"])
        invited = invite(
            study=study,
            names=options["names"],
            role=options["role"],
            topics=topics,
            days=options["days"],
        )
        for member, path in invited:
            self.stdout.write(absolute_url(path) + (f"\t{member.name}" if len(invited) > 1 else ""))
