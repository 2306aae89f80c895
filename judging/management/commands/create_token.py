from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.people.accounts import find_account
from judging.people.api_tokens import create_token


class Command(TagpoolCommand):
    help = (
        "Print a new API token, which can do all that the account can. "
        "It is revoked on the API tokens page."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", metavar="USERNAME")
        parser.add_argument(
            "--label", default="command line", help="its name on that page (default: %(default)s)"
        )

    def handle(self, **options: Any) -> None:
        self.stdout.write(
            create_token(account=find_account(options["username"]), label=options["label"])
        )
