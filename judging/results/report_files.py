"""The files made from a study's report, for its pages, its command and the API."""

from typing import NamedTuple

from judging.models import Study
from judging.results.downloads import Download
from judging.results.options import ReportOptions
from judging.results.reports import build_report
from scoring.report.formats import render
from scoring.report.formats.perphoto import render_study_photos
from scoring.report.model import Report

_EXTENSIONS = {"table": "txt", "methods": "txt", "latex": "tex"}
PER_PHOTO_HELP = "Give each photo's scores, as a table, JSON or CSV."


class ReportFile(NamedTuple):
    #: One of `scoring.report.formats.FORMATS`, or `methods`.
    format: str
    #: Which of the CSV tables.
    table: str = "scores"
    per_photo: bool = False

    def name(self, study: Study, options: ReportOptions) -> str:
        stem = {"csv": self.table, "methods": "methods"}.get(self.format, "report")
        stem = "per-photo" if self.per_photo else stem
        return options.file_name(study.slug, f"{stem}.{_EXTENSIONS.get(self.format, self.format)}")

    def text(self, report: Report, *, full: bool = True) -> str:
        if self.per_photo:
            return "".join(render_study_photos(report, self.format))
        return render(report, self.format, table=self.table, full=full)


def report_download(study: Study, options: ReportOptions, file: ReportFile) -> Download:
    report = build_report(study, options)
    content = file.text(report).encode()
    return Download(file.name(study, options), content, report.warnings)


def figure_download(study: Study, options: ReportOptions, figure: str, format: str) -> Download:
    """`figure` is scores, curves or classes; `format` is svg or pdf."""
    from scoring.report.formats.images import figure_file

    report = build_report(study, options)
    content = figure_file(report, figure, format)
    return Download(options.file_name(study.slug, f"{figure}.{format}"), content, report.warnings)
