"""What Tagpool's commands share."""

import json
from argparse import SUPPRESS
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from tqdm import tqdm

from judging.db.migrate import prepare_database
from judging.jobs.summary import Summary
from scoring.support.progress import Progress

DJANGO_FLAGS = {
    "version",
    "verbosity",
    "settings",
    "pythonpath",
    "traceback",
    "no_color",
    "force_color",
    "skip_checks",
}


class TagpoolCommand(BaseCommand):
    """Prepares the database first. Bad input raises `InputError`, which `judging.cli` prints."""

    requires_system_checks = []
    needs_database = True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        for action in parser._actions:
            if action.dest in DJANGO_FLAGS:
                action.help = SUPPRESS
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        if self.needs_database:
            prepare_database()
        return super().execute(*args, **options)

    def warn(self, text: str) -> None:
        self.stderr.write(f"Warning: {text}", self.style.WARNING)

    def show(self, summary: Summary, output_format: str = "table") -> None:
        """The result to standard output, and what is wrong to standard error."""
        for text in summary.problems + summary.warnings + summary.missing_flags():
            self.warn(text)
        if output_format == "json":
            self.stdout.write(json.dumps(summary.data, ensure_ascii=False))
            return
        widths = [max(map(len, column)) for column in zip(*summary.table, strict=True)]
        table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in summary.table]
        for line in [summary.headline, *summary.notes, *table]:
            self.stdout.write("".join(c if c.isprintable() else " " for c in line))

    @contextmanager
    def progress(self) -> Iterator[Progress]:
        """A bar on standard error for each stage that takes more than a second."""
        bars: dict[str, tqdm[Any]] = {}

        def close() -> None:
            while bars:
                bars.popitem()[1].close()

        def report(stage: str, done: int, total: int | None) -> None:
            if stage not in bars or done < bars[stage].n:
                close()
                # A log file gets a line now and then, where a terminal gets a moving bar.
                interval = 0.1 if self.stderr.isatty() else 5
                bars[stage] = tqdm(
                    desc=stage, total=total, unit="", delay=1, leave=False, mininterval=interval
                )
            bars[stage].update(done - bars[stage].n)

        try:
            yield report
        finally:
            close()
