"""A study's report. Pages, commands and the API all call here."""

from functools import partial

from judging.models import Study
from judging.queue.reuse import reused
from judging.results.options import ReportOptions, Scope
from scoring.core.selection import Selection, select
from scoring.core.study import StudyData
from scoring.report.model import Report
from scoring.report.options import ComparisonOptions
from scoring.report.study import study_report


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
