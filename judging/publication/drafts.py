"""A study while it is being imported.

One transaction for a large study would hold up every save on SQLite for many seconds. So it is
filled in short ones, as a draft that nobody can see or reach, and gets its name when it is whole.
"""

from datetime import timedelta

from django.utils import timezone

from judging.db.bulk import execute, marks
from judging.db.transactions import atomic_write, in_turns, writing
from judging.models import Account, Job, Photo, PhotoPool, Study
from judging.models.handles import new_handle
from judging.models.jobs import UNFINISHED
from judging.models.studies import DRAFT_MARK, IS_DRAFT
from judging.people.members import admit_admin
from judging.studies.deletion import OF_A_PHOTO, delete_study

#: Longer than any import takes. A failed job's error can be read for as long.
LIFETIME = timedelta(days=1)
_PHOTOS_AT_ONCE = 200


def new_draft(admin: Account | None = None) -> Study:
    with atomic_write():
        draft = Study.objects.create(slug=DRAFT_MARK + new_handle())
        if admin:
            admit_admin(study=draft, account=admin)
    return draft


def empty_draft(draft: Study) -> None:
    """Delete its photos with all that belongs to them, as gently as they were stored."""
    photos = Photo.objects.filter(study__in=Study.objects.filter(IS_DRAFT, pk=draft.pk))
    tables = [model._meta.db_table for model in OF_A_PHOTO] + [PhotoPool._meta.db_table]
    while batch := list(photos.values_list("pk", flat=True)[:_PHOTOS_AT_ONCE]):
        with in_turns(), writing(draft):
            for table in tables:
                execute(f"DELETE FROM {table} WHERE photo_id IN {marks(batch)}", batch)
            execute(f"DELETE FROM {Photo._meta.db_table} WHERE id IN {marks(batch)}", batch)


def delete_draft(draft: Study) -> None:
    """Unless it has become a study."""
    if Study.objects.filter(IS_DRAFT, pk=draft.pk).exists():
        empty_draft(draft)
        delete_study(study=draft, typed_name=draft.slug)


def delete_old_drafts() -> None:
    """Those that a crash or a failed job has left behind."""
    old = Study.objects.filter(IS_DRAFT, created_at__lt=timezone.now() - LIFETIME)
    for draft in old.exclude(pk__in=Job.objects.filter(UNFINISHED).values("study")):
        delete_draft(draft)
