from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.management.output import write_result
from judging.results.reports import build_report
from judging.studies.editing import find_study
from scoring.core.selection import UNJUDGED
from scoring.errors import InputError
from scoring.report.formats import CSV_TABLES, FORMATS, render
from scoring.report.model import Report
from scoring.report.options import add_comparison_arguments, comparison_options
from scoring.support.output import write_files


class Command(TagpoolCommand):
    help = "Print a study's scores, with intervals, paired tests and how much is judged."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("--split", metavar="S", help="only this split's photos")
        parser.add_argument(
            "--system",
            metavar="NAME",
            action="append",
            help="repeatable (default: the pooled ones)",
        )
        parser.add_argument(
            "--unjudged",
            choices=UNJUDGED,
            default="skip",
            help="skip photos with unjudged tags (default), or count those tags as not good",
        )
        parser.add_argument(
            "-m", "--measure", action="append", help="repeatable (default: MRR, S@1, S@5, P@5)"
        )
        parser.add_argument("--format", choices=[*FORMATS, "methods"], default="table")
        parser.add_argument(
            "--full", action="store_true", help="with --format table: every table, and the methods"
        )
        parser.add_argument(
            "--table", choices=CSV_TABLES, help="with --format csv: which table (default: scores)"
        )
        parser.add_argument(
            "--figures", metavar="FOLDER", type=Path, help="also write the figures, as SVG and PDF"
        )
        parser.add_argument(
            "-o", "--output", metavar="FILE", help="write here, not to standard output"
        )
        add_comparison_arguments(parser)

    def handle(self, **options: Any) -> None:
        if options["table"] and options["format"] != "csv":
            raise InputError("--table picks one of the CSV tables. Add --format csv.")
        report = build_report(
            find_study(options["study"]),
            options=comparison_options(options),
            split=options["split"],
            systems=options["system"] or (),
            unjudged=options["unjudged"],
            measures=options["measure"] or (),
        )
        text = render(
            report, options["format"], table=options["table"] or "scores", full=options["full"]
        )
        files = _figures(report, options["figures"]) if options["figures"] else {}
        if options["output"] in (None, "-"):
            write_files(files)
            write_result(self.stdout, text)
        else:
            write_files(files | {Path(options["output"]): text.encode()})
        for warning in report.warnings:
            self.warn(warning)


def _figures(report: Report, folder: Path) -> dict[Path, bytes]:
    from scoring.report.formats.figures import figure_names
    from scoring.report.formats.images import FIGURE_FORMATS, figure_file

    if not report.photos:
        raise InputError(
            "There are no figures yet, since no photo is fully judged. Leave --figures out."
        )
    names = figure_names(report)
    return {
        folder / f"{name}.{kind}": figure_file(report, name, kind)
        for name in names
        for kind in FIGURE_FORMATS
    }
