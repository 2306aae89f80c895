"""Importing a publication as a job, which belongs to the study that it makes."""

import hashlib
from dataclasses import dataclass
from datetime import timedelta

from django.core.files.uploadedfile import UploadedFile
from django.db.models import Q, QuerySet
from django.utils import timezone

from judging.jobs.lifecycle import start_job
from judging.jobs.operations import Operation, Work
from judging.jobs.summary import Summary
from judging.models import Account, Job, Role
from judging.models.jobs import UNFINISHED
from judging.publication.drafts import delete_draft, delete_old_drafts, new_draft
from judging.publication.importing import import_study
from judging.studies.editing import check_new_name
from judging.studies.options import NAME_HELP
from scoring.support.options import Options, option

#: For so long after an import, the same upload again is taken for a double click.
_ECHO = timedelta(seconds=30)


@dataclass(frozen=True, kw_only=True)
class ImportOptions(Options):
    name: str | None = option(
        None,
        f"The new study’s name. By default the one in the zip. {NAME_HELP}",
        label="Name",
        metavar="STUDY",
        longest=50,
    )
    #: Of the upload.
    digest: str = ""


def _import(work: Work[ImportOptions]) -> Summary:
    [path] = work.files
    return import_study(
        path=path,
        source=work.name_of(path),
        name=work.options.name,
        draft=work.study,
        progress=work.progress,
    )


IMPORT_STUDY = Operation(
    name="import_study",
    title="Import a published study",
    role=Role.ADMIN,
    options=ImportOptions,
    run=_import,
    page="study",
    confirm="",
    tidy_up=delete_old_drafts,
)


def imports_of(account: Account) -> QuerySet[Job]:
    jobs = Job.objects.filter(kind=IMPORT_STUDY.name, member__account=account)
    return jobs.select_related("study", "member").order_by("-pk")


def start_import(*, account: Account, file: "UploadedFile[bytes]", name: str | None) -> Job:
    """Queue the import, with the account as the study's admin, unless it has just been queued."""
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    options = ImportOptions(name=name or "", digest=digest.hexdigest())
    same = imports_of(account).filter(options__name=options.name, options__digest=options.digest)
    just_done = Q(error="", discarded=False, updated_at__gte=timezone.now() - _ECHO)
    if earlier := same.filter(UNFINISHED | just_done).first():
        return earlier
    if name:
        check_new_name(name)
    draft = new_draft(account)
    try:
        member = draft.members.get()
        return start_job(
            member=member, operation=IMPORT_STUDY, options=options, files=[file], review=False
        )
    except BaseException:
        delete_draft(draft)
        raise
