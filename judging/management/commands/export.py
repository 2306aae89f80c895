from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.crowd.pay import pay_sheet
from judging.management.base import TagpoolCommand
from judging.results.exports import EXPORTS, build_export
from judging.results.options import ExportOptions
from judging.studies.editing import find_study
from scoring.errors import InputError, some
from scoring.export.files import encoded, zipped
from scoring.support.options import add_flags
from scoring.support.output import write_files


class Command(TagpoolCommand):
    help = (
        "Write a study's qrels, runs, judgments or pool, a zip of everything for publishing, or "
        "the pay sheet of its workers."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("kind", choices=[*EXPORTS, "workers"])
        parser.add_argument(
            "-o",
            "--output",
            metavar="PATH",
            required=True,
            help="A file, or - for standard output. For runs, a folder.",
        )
        add_flags(parser, ExportOptions)

    def handle(self, **options: Any) -> None:
        kind, path, piped = options["kind"], Path(options["output"]), options["output"] == "-"
        study, chosen = find_study(options["study"]), ExportOptions.of_flags(options)
        if kind == "workers" and chosen != ExportOptions():
            raise InputError("The pay sheet lists all workers. Give no option but -o.")
        export = pay_sheet(study) if kind == "workers" else build_export(study, kind, chosen)
        first, *others = export.files.values()
        if piped and others:
            raise InputError(
                "This export has several files. Give a path with -o, or one --system for one run."
            )
        if piped:
            for piece in first:
                self.stdout.write(piece, ending="")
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
            self.stdout.write(f"{path}: {export.summary}")
