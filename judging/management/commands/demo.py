import os
import sys
import threading
import webbrowser
from typing import Any

from django.core.management.base import CommandParser

from judging.demo.study import demo_links, prepare_demo
from judging.jobs.worker import start_worker
from judging.management.base import TagpoolCommand
from judging.server.listening import reserve
from judging.server.serving import serve
from judging.web.links import absolute_url


class Command(TagpoolCommand):
    help = (
        "Serve a simulated study that is partly judged, "
        "and print an admin link and an assessor link."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--port", type=int, default=8000, help="0 takes any free one (default: 8000)"
        )
        parser.add_argument(
            "--no-browser", action="store_true", help="do not open the assessor link in a browser"
        )

    def handle(self, **options: Any) -> None:
        with self.progress() as progress:
            study = prepare_demo(progress=progress)

        # New links end the earlier ones, so they are made only once the port is known to be free.
        with reserve("127.0.0.1", options["port"]) as address:
            admin, assessor = map(absolute_url, demo_links(study))
            lines = [
                "The demo's pictures, tags and grades are simulated.",
                f"Admin link:    {admin}",
                f"Assessor link: {assessor}",
                "A browser is signed in as one person at a time: "
                "open the other link in a private window.",
            ]

            def show() -> None:
                if not options["no_browser"]:
                    threading.Thread(target=open_browser, args=[assessor], daemon=True).start()

            serve(address, start_jobs=start_worker, lines=lines, when_ready=show)


def open_browser(url: str) -> None:
    # Without a screen, `webbrowser` would start a text browser in this terminal.
    named = os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}
    if named or sys.platform in ("win32", "darwin"):
        webbrowser.open(url)
