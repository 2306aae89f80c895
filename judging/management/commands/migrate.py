from typing import Any

from django.core.management.commands import migrate

from judging.db.migrate import pending_migrations, prepare_to_migrate, schema_lock


class Command(migrate.Command):
    """Django's command, with the precautions that Tagpool's own commands take."""

    def handle(self, *args: Any, **options: Any) -> None:
        with schema_lock():
            changes = pending_migrations() or options["migration_name"]
            if changes and not (options["plan"] or options["check_unapplied"]):
                prepare_to_migrate()
            super().handle(*args, **options)
