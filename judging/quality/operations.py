"""Importing judgments from a file."""

from dataclasses import dataclass

from judging.jobs.operations import Operation, Work
from judging.jobs.summary import Summary
from judging.models import Role
from judging.people.names import MAX_NAME
from judging.quality.importing import DEFAULT_ASSESSOR, import_judgments
from scoring.read.judgments import read_judgments
from scoring.support.options import Options, option


@dataclass(frozen=True, kw_only=True)
class ImportOptions(Options):
    assessor: str | None = option(
        None,
        "Who gave all these grades. "
        f"By default the file’s assessor column, or else “{DEFAULT_ASSESSOR}”.",
        label="Assessor’s name",
        metavar="NAME",
        longest=MAX_NAME,
    )
    replace: bool = option(False, "Correct an earlier import that named no assessor.")


def _import(work: Work[ImportOptions]) -> Summary:
    [path] = work.files
    return import_judgments(
        study=work.study,
        judgments=read_judgments(path, name=work.name_of(path)),
        source=work.name_of(path),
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
)
