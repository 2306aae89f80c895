"""Importing runs from files, and pooling them."""

from dataclasses import dataclass

from judging.jobs.operations import Operation, TableOptions, Work
from judging.jobs.summary import Summary, tracked
from judging.models import Role
from judging.people.names import MAX_NAME
from judging.runs.importing import NewRun, import_runs
from judging.runs.pool import build_pool
from scoring.errors import InputError
from scoring.read.hints import Hints
from scoring.read.options import ReadOptions
from scoring.read.runs import read_runs
from scoring.support.options import Options, option

IDS_HELP = "The photos’ ids, for runs that are one line of tags per photo."


@dataclass(frozen=True, kw_only=True)
class ImportOptions(TableOptions):
    system: str | None = option(
        None,
        "The system’s name, for one file. Otherwise the file gives it.",
        metavar="NAME",
        longest=MAX_NAME,
    )
    replace: bool = option(False, "Replace other runs of the same systems. All judgments stay.")
    #: The last file is no run, but holds the ids.
    with_ids: bool = False


def _import(work: Work[ImportOptions]) -> Summary:
    options, files = work.options, list(work.files)
    ids = files.pop() if options.with_ids else None
    if options.system and len(files) > 1:
        raise InputError(
            "One system’s name was given for several files. "
            "Import them one at a time, or give no name."
        )
    runs = []
    for path in tracked(files, "Reading runs", work.progress):
        name = work.name_of(path)
        found = read_runs(
            path,
            name=name,
            system=options.system or None,
            hints=Hints(ReadOptions(tag_separator=options.tag_separator), ids=ids),
        )
        runs += [
            NewRun(run.name, run, name, notes=run.notes, warnings=run.warnings) for run in found
        ]
    return import_runs(
        study=work.study,
        runs=runs,
        replace=options.replace,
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
