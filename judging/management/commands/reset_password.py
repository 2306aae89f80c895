from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.people.accounts import find_account, reset_path
from judging.web.links import absolute_url


class Command(TagpoolCommand):
    help = (
        "Print a one-time link at which an admin or researcher chooses a new password. "
        "It lasts three days."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", metavar="USERNAME")

    def handle(self, **options: Any) -> None:
        self.stdout.write(absolute_url(reset_path(find_account(options["username"]))))
