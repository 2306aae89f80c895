from typing import Any

from judging.jobs.worker import start_worker
from judging.management.base import TagpoolCommand
from judging.management.commands.serve import first_start_lines
from judging.server.serving import work


class Command(TagpoolCommand):
    help = "Run background jobs until stopped, beside a web server of your own."

    def handle(self, **options: Any) -> None:
        for line in first_start_lines():
            self.stdout.write(line)
        self.stdout.flush()
        work(start_worker)
