"""A study's report, and the files made from it. Pages, commands and the API all call here."""

from functools import partial

from judging.models import Study
from judging.queue.reuse import reused
from judging.results.downloads import Download
from judging.results.options import ReportOptions, Scope
from scoring.core.selection import Selection, select
from scoring.core.study import StudyData
from scoring.report.formats import render
from scoring.report.model import Report
from scoring.report.options import ComparisonOptions
from scoring.report.study import study_report

_EXTENSIONS = {"table": "txt", "methods": "txt", "latex": "tex"}


def build_report(study: Study, options: ReportOptions) -> Report:
    """It is shared with other requests, so it must not be changed."""

    def compute(data: StudyData) -> Report:
        return study_report(
            data,
            **options.scope,
            unjudged=options.unjudged,
            measures=options.measures,
            options=ComparisonOptions.of(vars(options)),
        )

    return reused(study, (Report, repr(options)), compute)


def study_selection(study: Study, scope: Scope) -> Selection:
    return reused(study, (Selection, repr(scope.scope)), partial(select, **scope.scope))


def report_download(
    study: Study, report: Report, format: str, *, table: str = "scores"
) -> Download:
    """`format` is one of `scoring.report.formats.FORMATS`, or `methods`.

    `table` picks among the CSV tables.
    """
    text = render(report, format, table=table, full=True)
    stem = {"csv": table, "methods": "methods"}.get(format, "report")
    return Download(
        f"{study.slug}-{stem}.{_EXTENSIONS.get(format, format)}", text.encode(), report.warnings
    )


def figure_download(study: Study, report: Report, figure: str, format: str) -> Download:
    """`figure` is scores, curves or classes; `format` is svg or pdf."""
    from scoring.report.formats.images import figure_file

    return Download(
        f"{study.slug}-{figure}.{format}", figure_file(report, figure, format), report.warnings
    )
