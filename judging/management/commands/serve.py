import threading
from typing import Any

from django.core.management.base import CommandParser
from django.core.wsgi import get_wsgi_application
from waitress import serve

from judging.jobs.worker import start_worker
from judging.management.base import TagpoolCommand
from judging.services.accounts import setup_path


class Command(TagpoolCommand):
    help = "Serve the pages and the API, and run background jobs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, **options: Any) -> None:
        address = f"http://{options['host']}:{options['port']}"
        self.stdout.write(f"Tagpool is at {address}/")
        if path := setup_path():
            self.stdout.write(f"Create the admin account: {address}{path}")
        self.stdout.flush()
        start_worker(threading.Event())
        serve(get_wsgi_application(), host=options["host"], port=options["port"])
