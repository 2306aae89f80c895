"""Deleting a study."""

import logging
from collections.abc import Sequence

from judging.db.bulk import batches, execute, marks
from judging.db.changes import changing, later, step, steps
from judging.db.outages import outage
from judging.db.storage import delete_folder
from judging.jobs.uploads import delete_uploads
from judging.models import (
    Account,
    Adjudication,
    Assignment,
    GradeChange,
    Judgment,
    PhotoPool,
    Practice,
    Prediction,
    Ranking,
    Study,
)
from judging.models.handles import new_handle
from judging.models.studies import DRAFT_MARK
from judging.people.members import let_admins_replace
from judging.queue import shelf
from judging.queue.workload import photos_per_step
from scoring.errors import InputError, quoted

logger = logging.getLogger(__name__)


def delete_study(*, study: Study, typed_name: str) -> None:
    """Delete a study with all that is in it, and the accounts that only its links reach.

    It is out of everyone's reach at once, as a draft, and its rows go in steps.
    """
    if typed_name.strip() != study.slug:
        raise InputError(
            f"You typed {quoted(typed_name)}, not the study’s name. Nothing was deleted."
        )
    with changing(study) as current:
        let_admins_replace(current)
        jobs = list(current.jobs.only("handle", "files"))
        accounts = Account.objects.filter(
            memberships__study=study, password__startswith="!", is_superuser=False
        )
        account_ids = list(accounts.values_list("pk", flat=True))
        current.jobs.all().delete()
        current.members.update(account=None, link_hash="")
        for batch in batches(account_ids, 900):
            Account.objects.filter(pk__in=batch, memberships=None).delete()
        current.slug, current.state = DRAFT_MARK + new_handle(), Study.State.CLOSED
        current.save()
        delete_photos_later(current)
        later(current, [step(_delete_the_rest)])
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


def delete_photos_later(study: Study) -> None:
    """All of the study's. Needs `changing`."""
    photo_ids = study.photos.order_by("pk").values_list("pk", flat=True)
    later(study, steps(delete_photos, photo_ids, photos_per_step(study)))


def delete_photos(study: Study, photo_ids: Sequence[int]) -> None:
    """With all that belongs to them, in plain statements, since Django would load every row."""
    graded = (Judgment, Adjudication, GradeChange, Practice)
    for model in (*graded, Ranking, Prediction, Assignment, PhotoPool):
        table = model._meta.db_table
        execute(f"DELETE FROM {table} WHERE photo_id IN {marks(photo_ids)}", photo_ids)
    execute(f"DELETE FROM judging_photo WHERE id IN {marks(photo_ids)}", photo_ids)


def _delete_the_rest(study: Study) -> None:
    Study.objects.filter(pk=study.pk).delete()
