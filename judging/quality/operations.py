"""Importing judgments from a file."""

from judging.jobs.operations import Operation, Work
from judging.jobs.summary import Summary
from judging.models import Role
from judging.quality.importing import import_judgments
from judging.quality.options import ImportOptions
from scoring.read.given.options import JUDGMENT_ROLES
from scoring.read.judgments import read_judgments


def _import(work: Work[ImportOptions]) -> Summary:
    [path] = work.files
    name, min_grade = work.name_of(path), work.options.min_grade
    judgments = read_judgments(path, name=name, hints=work.hints, min_grade=min_grade)
    judgments.warnings += work.hints.unused()
    return import_judgments(
        study=work.study,
        judgments=judgments,
        source=name,
        assessor=work.options.assessor,
        replace=work.options.replace,
        dry_run=work.dry_run,
        progress=work.progress,
    )


IMPORT_JUDGMENTS = Operation(
    name="import_judgments",
    title="Import judgments",
    role=Role.ADMIN,
    options=ImportOptions,
    run=_import,
    page="judgments",
    confirm="Import these grades",
    hint_files=("vocabulary", "ids", "photos"),
    column_roles=JUDGMENT_ROLES,
)
