from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.management.output import write_result
from judging.results.exports import KINDS, build_export
from judging.studies.editing import find_study
from scoring.core.selection import UNJUDGED
from scoring.errors import InputError, some
from scoring.export.files import encoded, zipped
from scoring.support.output import write_files


class Command(TagpoolCommand):
    help = "Write a study's qrels, runs, judgments or pool, or a zip of everything for publishing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("kind", choices=[*KINDS, "publication"])
        parser.add_argument(
            "-o",
            "--output",
            metavar="PATH",
            required=True,
            help="a file, or - for standard output; for runs, a folder",
        )
        parser.add_argument("--graded", action="store_true", help="label very good 2 in qrels")
        parser.add_argument("--split", metavar="S", help="only this split's photos")
        parser.add_argument(
            "--system",
            metavar="NAME",
            action="append",
            help="repeatable (default: the pooled ones)",
        )
        parser.add_argument(
            "--unjudged", choices=UNJUDGED, help="exactly the photos that `report` averages over"
        )

    def handle(self, **options: Any) -> None:
        kind, path, piped = options["kind"], Path(options["output"]), options["output"] == "-"
        export = build_export(
            find_study(options["study"]),
            kind,
            graded=options["graded"],
            split=options["split"],
            systems=options["system"] or (),
            unjudged=options["unjudged"],
        )
        first, *others = export.files.values()
        if piped and others:
            raise InputError(
                "This export has several files. Give a path with -o, or one --system for one run."
            )
        if piped:
            write_result(self.stdout, "".join(first))
        elif kind == "runs":
            write_files({path / name: encoded(pieces) for name, pieces in export.files.items()})
            if older := sorted({file.name for file in path.glob("*.run")} - export.files.keys()):
                export.warnings.append(
                    f"The folder also holds runs that are not from this export: {some(older)}."
                )
        else:
            write_files({path: zipped(export.files) if kind == "publication" else encoded(first)})
        for warning in export.warnings:
            self.warn(warning)
        if not piped:
            write_result(self.stdout, f"{path}: {export.summary}\n")
