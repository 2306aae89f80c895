"""A study while it is being imported.

One transaction for a large study would hold up every save on SQLite for many seconds. So it is
filled in short ones, as a draft that nobody can see or reach, and gets its name when it is whole.
"""

from datetime import timedelta

from django.utils import timezone

from judging.db.changes import changing
from judging.db.transactions import atomic_write
from judging.models import Account, Job, Study
from judging.models.handles import new_handle
from judging.models.jobs import UNFINISHED
from judging.models.studies import DRAFT_MARK, IS_DRAFT
from judging.people.members import admit_admin
from judging.studies.deletion import delete_photos_later, delete_study

#: Longer than any import takes. A failed job's error can be read for as long.
LIFETIME = timedelta(days=1)


def new_draft(admin: Account | None = None) -> Study:
    with atomic_write():
        draft = Study.objects.create(slug=DRAFT_MARK + new_handle())
        if admin:
            admit_admin(study=draft, account=admin)
    return draft


def empty_draft(draft: Study) -> None:
    """Delete its photos with all that belongs to them, as gently as they were stored."""
    if Study.objects.filter(IS_DRAFT, pk=draft.pk).exists():
        with changing(draft) as current:
            delete_photos_later(current)


def delete_draft(draft: Study) -> None:
    """Unless it has become a study."""
    if Study.objects.filter(IS_DRAFT, pk=draft.pk).exists():
        # Else its admin would gain the right to create a study in its place.
        draft.members.update(account=None)
        delete_study(study=draft, typed_name=draft.slug)


def delete_old_drafts() -> None:
    """Those that a crash or a failed job has left behind."""
    old = Study.objects.filter(IS_DRAFT, steps_left=0, created_at__lt=timezone.now() - LIFETIME)
    for draft in old.exclude(pk__in=Job.objects.filter(UNFINISHED).values("study")):
        delete_draft(draft)
