from typing import Any

from django.core.management.base import CommandParser

from judging.jobs.worker import start_worker
from judging.management.base import TagpoolCommand
from judging.people.accounts import setup_path
from judging.server.listening import reserve
from judging.server.serving import check_workers, serve
from judging.web.links import absolute_url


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
        parser.add_argument(
            "--workers",
            metavar="N",
            type=int,
            default=1,
            help="processes that answer requests; Windows allows only one (default: 1)",
        )

    def handle(self, **options: Any) -> None:
        workers = options["workers"]
        check_workers(workers)
        with reserve(options["host"], options["port"]) as address:
            serve(address, start_jobs=start_worker, workers=workers, lines=first_start_lines())


def first_start_lines() -> list[str]:
    if path := setup_path():
        return [f"Create the admin account (this link works once): {absolute_url(path)}"]
    return []
