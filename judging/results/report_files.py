"""The files made from a study's report, for its pages and the API."""

from judging.models import Study
from judging.results.downloads import Download
from judging.results.options import ReportOptions
from judging.results.reports import build_report
from scoring.report.formats import render

_EXTENSIONS = {"table": "txt", "methods": "txt", "latex": "tex"}


def report_file_name(study: Study, options: ReportOptions, format: str, table: str) -> str:
    stem = {"csv": table, "methods": "methods"}.get(format, "report")
    return options.file_name(study.slug, f"{stem}.{_EXTENSIONS.get(format, format)}")


def report_download(study: Study, options: ReportOptions, format: str, table: str) -> Download:
    """`format` is one of `scoring.report.formats.FORMATS`, or `methods`.

    `table` picks among the CSV tables.
    """
    report = build_report(study, options)
    text = render(report, format, table=table, full=True)
    name = report_file_name(study, options, format, table)
    return Download(name, text.encode(), report.warnings)


def figure_download(study: Study, options: ReportOptions, figure: str, format: str) -> Download:
    """`figure` is scores, curves or classes; `format` is svg or pdf."""
    from scoring.report.formats.images import figure_file

    report = build_report(study, options)
    content = figure_file(report, figure, format)
    return Download(options.file_name(study.slug, f"{figure}.{format}"), content, report.warnings)
