from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.people.members import invite
from judging.people.options import Invitation
from judging.people.topics import split_topics
from judging.studies.editing import find_study
from judging.web.links import absolute_url
from scoring.support.options import add_flags, declared


class Command(TagpoolCommand):
    help = (
        "Print a sign-in link for each name. "
        "A name that is already in the study gets a new link for its old one. "
        "To bring back someone who was removed, add --same-person."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("names", metavar="NAME", nargs="+")
        # How this text splits depends on the study's topics.
        parser.add_argument("--topics", metavar="A,B", help=declared(Invitation)["topics"].help)
        add_flags(parser, Invitation, "role", "days", "same_person")

    def handle(self, **flags: Any) -> None:
        study = find_study(flags["study"])
        if flags["topics"] is not None:
            flags["topics"] = split_topics(study, flags["topics"])
        invited = invite(study=study, invitation=Invitation.of(flags))
        for member, path in invited:
            link = absolute_url(path)
            self.stdout.write(f"{link}\t{member.name}" if len(invited) > 1 else link)
