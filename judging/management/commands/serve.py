from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.server.serving import serve


class Command(TagpoolCommand):
    help = "Serve the pages and the API, and run background jobs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--host",
            default="127.0.0.1",
            help="0.0.0.0 opens it to the network (default: 127.0.0.1)",
        )
        parser.add_argument(
            "--port", type=int, default=8000, help="0 takes any free one (default: 8000)"
        )

    def handle(self, **options: Any) -> None:
        serve(host=options["host"], port=options["port"])
