"""Deleting a study."""

import logging

from django.db.models import Model

from judging.db.bulk import batches, execute
from judging.db.outages import outage
from judging.db.storage import delete_folder
from judging.db.transactions import writing
from judging.jobs.uploads import delete_uploads
from judging.models import (
    Account,
    Adjudication,
    Assignment,
    GradeChange,
    Job,
    Judgment,
    Member,
    Photo,
    PhotoPool,
    Ranking,
    Run,
    Study,
)
from judging.people.members import let_admins_replace
from judging.queue import shelf
from scoring.errors import InputError, quoted

logger = logging.getLogger(__name__)

OF_A_PHOTO: list[type[Model]] = [Judgment, Adjudication, GradeChange, Ranking]
OF_A_STUDY: list[type[Model]] = [Job, Assignment, PhotoPool, Run, Photo, Member]


def delete_study(*, study: Study, typed_name: str) -> None:
    """Delete a study with all that is in it, and the accounts that only its links reach."""
    if typed_name.strip() != study.slug:
        raise InputError(
            f"You typed {quoted(typed_name)}, not the study’s name. Nothing was deleted."
        )
    with writing(study) as current:
        let_admins_replace(current)
        jobs = list(current.jobs.only("handle", "files"))
        accounts = Account.objects.filter(
            memberships__study=study, password__startswith="!", is_superuser=False
        )
        account_ids = list(accounts.values_list("pk", flat=True))
        # Plain statements, since Django would first load every photo and run.
        for model in OF_A_PHOTO:
            photos = f"SELECT id FROM {Photo._meta.db_table} WHERE study_id = %s"
            execute(f"DELETE FROM {model._meta.db_table} WHERE photo_id IN ({photos})", [study.pk])
        for model in OF_A_STUDY:
            execute(f"DELETE FROM {model._meta.db_table} WHERE study_id = %s", [study.pk])
        for batch in batches(account_ids, 900):
            Account.objects.filter(pk__in=batch, memberships=None).delete()
        current.delete()
    shelf.clear(study.pk)
    logger.info("Deleted the study %s", study.slug)
    try:
        delete_folder(f"images/{study.pk}")
        for job in jobs:
            delete_uploads(job)
    except Exception as error:
        if not (isinstance(error, OSError) or outage(error)):
            raise
        logger.exception("Files of the deleted study are left in images/%s", study.pk)
