"""Bringing a backup back."""

from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from judging.backups.archive import Reader, reading_archive, sha256
from judging.backups.saving import back_up, contents
from judging.backups.tables import load_tables, up_to_date
from judging.db.bulk import execute
from judging.db.migrate import prepare_database
from judging.db.presence import alone_on_this_machine, require_no_heartbeat
from judging.db.storage import delete_folder, stored_files
from judging.db.transactions import atomic_write
from judging.jobs.lifecycle import discard_open_jobs
from judging.jobs.summary import Summary, tracked
from judging.models import Account, Study
from judging.models.studies import IS_DRAFT
from judging.queue import shelf
from scoring.errors import InputError, counted, some
from scoring.support.progress import Progress, silent


def restore(*, path: Path, replace: bool = False, progress: Progress = silent) -> Summary:
    """Check the whole archive, then replace this installation's data with it, all or nothing."""
    with alone_on_this_machine(), reading_archive(path) as archive:
        archive.verify(progress)
        require_no_heartbeat()
        with up_to_date(archive, progress) as tables:
            prepare_database()
            notes = [
                "Everyone has to sign in again. "
                "Passwords, invitation links and API tokens work as before."
            ]
            if replacing := _is_in_use(refuse=not replace):
                kept = settings.DATA_DIR / f"before-restore-{timezone.now():%Y%m%d-%H%M%S-%f}.zip"
                back_up(path=kept, progress=progress)
                notes.append(f"What was here before is kept in {kept}.")
            _switch(archive, tables, replacing, progress)
    if replacing:
        for name in set(stored_files("images")) - set(archive.manifest.files):
            default_storage.delete(name)
        delete_folder("uploads")
        shelf.clear()
    if connection.vendor == "postgresql":
        # Until it has counted the new rows, it plans queries as if the tables were empty.
        execute("ANALYZE")
    return Summary(
        f"Restored {contents(archive.manifest)}, as of {archive.manifest.created_at}.", notes=notes
    )


def _is_in_use(*, refuse: bool) -> bool:
    studies = list(Study.objects.exclude(IS_DRAFT).order_by("slug").values_list("slug", flat=True))
    accounts = Account.objects.count()
    if (studies or accounts) and refuse:
        held = "no study"
        if studies:
            held = f"{counted(len(studies), 'study', 'studies')} ({some(studies)})"
        raise InputError(
            f"This installation has {counted(accounts, 'account')} and {held}, which a restore "
            "would replace. Nothing was changed. Restore into an empty one, or add --replace."
        )
    return bool(studies or accounts)


def _switch(archive: Reader, tables: Reader, replacing: bool, progress: Progress) -> None:
    added = []
    try:
        for name in tracked(archive.manifest.files, "Restoring images", progress):
            if default_storage.exists(name):
                with default_storage.open(name) as present:
                    if sha256(present) == archive.manifest.sha256[f"files/{name}"]:
                        continue
                # A name comes from the original's checksum, so this is a damaged or older copy of
                # the same picture.
                default_storage.delete(name)
            else:
                added.append(name)
            with archive.open_file(name) as image:
                default_storage.save(name, ContentFile(image.read()))
        with atomic_write():
            require_no_heartbeat()
            _is_in_use(refuse=not replacing)
            load_tables(tables, progress)
            discard_open_jobs()
    except BaseException:
        with suppress(Exception):
            for name in added:
                default_storage.delete(name)
        raise
