from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.results.options import ReportOptions
from judging.results.report_files import PER_PHOTO_HELP, ReportFile
from judging.results.reports import build_report
from judging.studies.editing import find_study
from scoring.errors import InputError
from scoring.report.formats import CSV_TABLES, FORMATS
from scoring.report.model import Report
from scoring.support.options import add_flags
from scoring.support.output import write_files


class Command(TagpoolCommand):
    help = "Print a study's scores, with intervals, paired tests and how much is judged."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("study", metavar="STUDY")
        add_flags(parser, ReportOptions)
        add("--format", choices=[*FORMATS, "methods"], default="table")
        add("--full", action="store_true", help="With --format table: every part, not one screen.")
        add("--table", choices=CSV_TABLES, help="With --format csv: which table. Default: scores.")
        add("--per-photo", action="store_true", help=PER_PHOTO_HELP)
        add("--figures", metavar="FOLDER", type=Path, help="Also write figures, as SVG and PDF.")
        add("-o", "--output", metavar="FILE", help="Write here, not to standard output.")

    def handle(self, **flags: Any) -> None:
        if flags["table"] and flags["format"] != "csv":
            raise InputError("--table picks one of the CSV tables. Add --format csv.")
        if flags["table"] and flags["per_photo"]:
            raise InputError("--per-photo is a table of its own. Leave --table out.")
        report = build_report(find_study(flags["study"]), ReportOptions.of_flags(flags))
        file = ReportFile(flags["format"], flags["table"] or "scores", flags["per_photo"])
        text = file.text(report, full=flags["full"])
        files = _figures(report, flags["figures"]) if flags["figures"] else {}
        if flags["output"] in (None, "-"):
            write_files(files)
            self.stdout.write(text, ending="")
        else:
            write_files(files | {Path(flags["output"]): text.encode()})
        for warning in report.warnings:
            self.warn(warning)


def _figures(report: Report, folder: Path) -> dict[Path, bytes]:
    from scoring.report.formats.images import figure_files

    return figure_files(report, folder)
