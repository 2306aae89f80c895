"""Creating and upgrading the database, one process at a time."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

from judging.db.bulk import execute, select
from judging.db.outages import DISK_FAILED, Outage
from scoring.errors import InputError

logger = logging.getLogger(__name__)

#: "tagpool" as a number, to name PostgreSQL's lock.
LOCK_KEY = int.from_bytes(b"tagpool")


def prepare_database() -> None:
    with schema_lock():
        if pending_migrations():
            prepare_to_migrate()
            call_command(migrate.Command(), verbosity=0, interactive=False)


def pending_migrations() -> bool:
    """Whether the database is older than this release. One that is newer is refused."""
    executor = MigrationExecutor(connection)
    loader = executor.loader
    replaced = {key for step in loader.disk_migrations.values() for key in step.replaces}
    unknown = loader.applied_migrations.keys() - loader.disk_migrations.keys() - replaced
    if newer := [name for app, name in unknown if app == "judging"]:
        raise InputError(
            "The database is from a newer release of Tagpool (it has the migration "
            f"{max(newer)}). Install that release again, or restore an older backup into an empty "
            "database. Nothing was changed."
        )
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


@contextmanager
def schema_lock() -> Iterator[None]:
    """Wait until no other process is migrating. A process that dies lets go."""
    if connection.vendor == "postgresql":
        # One transaction, since behind PgBouncer a lock of the session would never be let go.
        with transaction.atomic():
            execute("SELECT pg_advisory_xact_lock(%s)", [LOCK_KEY])
            # Checks that wait for the commit would forbid altering a table after a change of rows.
            execute("SET CONSTRAINTS ALL IMMEDIATE")
            yield
    else:
        with _locked(f"{connection.settings_dict['NAME']}.lock"):
            yield


def _locked(path: str) -> AbstractContextManager[object]:
    try:
        return FileLock(path).acquire()
    except PermissionError as error:
        raise InputError(str(Outage(DISK_FAILED, str(error)))) from None


def prepare_to_migrate() -> None:
    if connection.vendor == "postgresql":
        _check_postgres()
    else:
        _keep_sqlite_copy()


def _check_postgres() -> None:
    [(user, database, encoding, schema, may_create)] = select(
        "SELECT quote_ident(current_user), quote_ident(current_database()),"
        " current_setting('server_encoding'), quote_ident(current_schema()),"
        " has_schema_privilege(current_schema(), 'CREATE')"
    )
    # An installation that has managed with another encoding must still upgrade, and back up.
    is_new = "judging_study" not in connection.introspection.table_names()
    if encoding != "UTF8" and is_new:
        raise InputError(
            f"The database {database} has the encoding {encoding}, but tags and names need UTF8. "
            f"Make another with `CREATE DATABASE tagpool_utf8 OWNER {user} TEMPLATE template0 "
            "ENCODING 'UTF8' LOCALE 'C'`, and name it in TAGPOOL_DATABASE_URL. Nothing was changed."
        )
    if not may_create:
        raise InputError(
            f"The PostgreSQL user {user} may not create tables in the database {database}. Since "
            "PostgreSQL 15 only a database’s owner may, by default. Have the owner connect to it "
            f"and run `GRANT USAGE, CREATE ON SCHEMA {schema or 'public'} TO {user}`. "
            "Nothing was changed."
        )


def _keep_sqlite_copy() -> None:
    """Copy a SQLite database that holds anything to a file beside it."""
    if not connection.introspection.table_names():
        return
    path = Path(connection.settings_dict["NAME"])
    copy = path.with_name(
        f"{path.stem}-before-migration-{timezone.now():%Y%m%d-%H%M%S-%f}{path.suffix}"
    )
    draft = path.with_name(f"{path.name}.partial")
    draft.unlink(missing_ok=True)
    try:
        draft.touch(mode=0o600)
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(draft)) as target:
            source.backup(target)
        draft.replace(copy)
    finally:
        draft.unlink(missing_ok=True)
    logger.info("The database as it was before this migration is kept as %s", copy)
