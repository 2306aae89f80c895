"""Importing runs and predictions from files, and pooling."""

from judging.jobs.operations import Operation, Work
from judging.jobs.summary import Summary, tracked
from judging.models import Role
from judging.models.studies import MAX_DEPTH
from judging.runs.importing import NewRun, import_runs
from judging.runs.options import ImportOptions, PredictionOptions
from judging.runs.pool import build_pool
from judging.runs.predictions import import_predictions
from scoring.errors import InputError
from scoring.read.given.options import RUN_ROLES
from scoring.read.predictions import read_predictions
from scoring.read.runs import read_runs
from scoring.support.options import Options


def _import(work: Work[ImportOptions]) -> Summary:
    system = work.options.system or None
    if system and len(work.files) > 1:
        raise InputError(
            "One system’s name was given for several files. "
            "Import them one at a time, or give no name."
        )
    runs = []
    for path in tracked(work.files, "Reading runs", work.progress):
        name = work.name_of(path)
        for run in read_runs(path, name=name, system=system, hints=work.hints, depth=MAX_DEPTH):
            runs.append(NewRun(run.name, run, name, notes=run.notes, warnings=run.warnings))
    unused = work.hints.unused()
    summary = import_runs(
        study=work.study,
        runs=runs,
        member=work.member,
        replace=work.options.replace,
        dry_run=work.dry_run,
        progress=work.progress,
    )
    summary.warnings += unused
    return summary


def _import_predictions(work: Work[PredictionOptions]) -> Summary:
    [path] = work.files
    name = work.name_of(path)
    found = read_predictions(path, name=name, hints=work.hints)
    if work.options.model:
        if len(found) > 1:
            raise InputError(f"{name} holds several models, which it names. Give no name.")
        found = [found[0]._replace(model=work.options.model)]
    found[0].warnings.extend(work.hints.unused())
    return import_predictions(
        study=work.study,
        predictions=found,
        source=name,
        member=work.member,
        dry_run=work.dry_run,
        progress=work.progress,
    )


def _pool(work: Work[Options]) -> Summary:
    return build_pool(study=work.study, dry_run=work.dry_run, progress=work.progress)


IMPORT_RUNS = Operation(
    name="import_runs",
    title="Import runs",
    role=Role.RESEARCHER,
    options=ImportOptions,
    run=_import,
    page="runs",
    confirm="Import these runs",
    hint_files=("vocabulary", "ids", "photos"),
    column_roles=RUN_ROLES,
)
IMPORT_PREDICTIONS = Operation(
    name="import_predictions",
    title="Import predictions",
    role=Role.RESEARCHER,
    options=PredictionOptions,
    run=_import_predictions,
    page="predictions",
    confirm="Import these predictions",
    hint_files=("vocabulary", "ids", "photos"),
    column_roles=RUN_ROLES,
)
POOL = Operation(
    name="pool",
    title="Pool",
    role=Role.ADMIN,
    options=Options,
    run=_pool,
    page="pool",
    confirm="Pool these tags",
)
