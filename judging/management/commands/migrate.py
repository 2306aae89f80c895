from typing import Any

from django.core.management.commands import migrate

from judging.db.migrate import keep_sqlite_copy, pending_migrations, schema_lock


class Command(migrate.Command):
    """Django's command, with the precautions that Tagpool's own commands take."""

    def handle(self, *args: Any, **options: Any) -> None:
        with schema_lock():
            changes = pending_migrations() or options["migration_name"]
            if changes and not (options["plan"] or options["check_unapplied"]):
                keep_sqlite_copy()
            super().handle(*args, **options)
