"""How far a study has come with its budget."""

from dataclasses import dataclass

from judging.models import Study
from judging.queue.progress import StudyProgress
from judging.queue.reuse import reused
from scoring.report.formats.layout import Table
from scoring.report.formats.summary import scores
from scoring.report.study import study_report


@dataclass
class BudgetProgress:
    grades: int
    asked: int
    spent: int
    photos_reached: int
    drawing: str


def budget_progress(study: Study, progress: StudyProgress) -> BudgetProgress | None:
    if not study.budget:
        return None
    reached = study.pools.filter(judged__gt=0).count()
    spent = progress.spent(study)
    return BudgetProgress(study.budget, study.grades_drawn, spent, reached, study.drawing)


def results_so_far(study: Study) -> tuple[Table | None, list[str]]:
    """The scores on all photos with their intervals, and the warnings that change them."""
    if not study.budget or not study.runs.filter(pooled=True).exists():
        return None, []
    report = reused(study, study_report, study_report)
    return scores(report) if report.has_scores else None, report.alerts
