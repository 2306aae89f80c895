"""What Tagpool's commands share."""

import json
from argparse import SUPPRESS
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from tqdm import tqdm

from judging.db.migrate import prepare_database
from judging.jobs.operations import Operation, Work
from judging.jobs.summary import Summary
from judging.studies.editing import find_study
from scoring.errors import printable
from scoring.support.options import add_flags
from scoring.support.progress import Progress
from scoring.support.tables import text_table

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


def add_format_flag(parser: CommandParser) -> None:
    text = "json gives the counts and results, for programs. Default: table."
    parser.add_argument("--format", choices=["table", "json"], default="table", help=text)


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
        for line in [summary.headline, *summary.notes]:
            self.stdout.write(printable(line))
        if tables := [table for table in (summary.table, summary.preview) if table]:
            self.stdout.write("\n\n".join(text_table(table, ruled=False) for table in tables))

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


class OperationCommand(TagpoolCommand):
    """Does at once what a page or the API does as a job."""

    operation: Operation[Any]
    takes_dry_run = True
    takes_format = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        self.add_options(parser)

    def add_options(self, parser: CommandParser) -> None:
        add_flags(parser, self.operation.options)
        for kind in self.operation.hint_files:
            text = self.operation.help_for(kind)
            parser.add_argument(f"--{kind}", metavar="FILE", type=Path, help=text)
        if self.takes_dry_run:
            text = "Show what would be done, and store nothing."
            parser.add_argument("--dry-run", action="store_true", help=text)
        if self.takes_format:
            add_format_flag(parser)

    def files(self, flags: dict[str, Any]) -> list[Path]:
        return []

    def handle(self, **flags: Any) -> None:
        study, options = find_study(flags["study"]), self.operation.options.of_flags(flags)
        work = Work(study, options, self.files(flags), dry_run=flags.get("dry_run", False))
        work.hint_files = {kind: flags[kind] for kind in self.operation.hint_files if flags[kind]}
        with self.progress() as work.progress:
            summary = self.operation.run(work)
        self.show(summary, flags.get("format", "table"))
