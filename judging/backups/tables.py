"""Moving rows between an archive and either database.

The models come from the migrations, not from `judging.models`, since an archive may be older than
this release.
"""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import (
    DataError,
    IntegrityError,
    ProgrammingError,
    connection,
    connections,
    transaction,
)
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import DateTimeField, Field, Model

from judging.backups.archive import Manifest, Reader, Writer, reading_archive, writing_archive
from judging.db.bulk import execute, insert
from judging.jobs.summary import tracked
from scoring.support.progress import Progress

APP = "judging"
TRANSIENT = {"signinattempt", "submission", "step", "heartbeat"}
#: They refer to accounts or jobs by number, and after a restore those numbers mean others.
CLEARED_WITH_THE_REST = {"django_session", "django_admin_log", "django_tasks_database_dbtaskresult"}


def known_migrations() -> list[str]:
    """From the first to the latest."""
    graph = MigrationLoader(None, replace_migrations=False).graph
    return [name for app, name in graph.forwards_plan(graph.leaf_nodes(APP)[-1]) if app == APP]


def new_manifest() -> Manifest:
    return Manifest(release=version("tagpool"), migration=known_migrations()[-1])


def _models(migration: str) -> dict[str, type[Model]]:
    apps = MigrationLoader(None, replace_migrations=False).project_state((APP, migration)).apps
    return {name: model for name, model in apps.all_models[APP].items() if _is_kept(name, model)}


def _is_kept(name: str, model: type[Model]) -> bool:
    # Django links accounts to its own groups and permissions, which Tagpool does not use.
    related = [field.related_model for field in model._meta.concrete_fields if field.related_model]
    return name not in TRANSIENT and all(other._meta.app_label == APP for other in related)


def _fields(model: type[Model]) -> "dict[str, Field[Any, Any]]":
    return {str(field.column): field for field in model._meta.concrete_fields}


def dump_tables(writer: Writer, progress: Progress) -> None:
    for name, model in _models(writer.manifest.migration).items():
        rows = tracked(
            _rows(model),
            f"Saving {model._meta.verbose_name_plural}",
            progress,
            model._base_manager.count(),
        )
        writer.add_table(name, list(_fields(model)), rows)


def _rows(model: type[Model]) -> Iterator[tuple[Any, ...]]:
    """JSON columns come as text. Times come in UTC, and only PostgreSQL names the zone."""
    columns = ", ".join(f'"{column}"' for column in _fields(model))
    with connection.chunked_cursor() as cursor:
        cursor.execute(
            f'SELECT {columns} FROM "{model._meta.db_table}" ORDER BY "{model._meta.pk.column}"'
        )
        while rows := cursor.fetchmany(1000):
            yield from rows


def load_tables(reader: Reader, progress: Progress) -> None:
    """Replace all rows by the archive's.

    Needs a transaction, and a database at the archive's migration.
    """
    manifest, models = reader.manifest, _models(reader.manifest.migration)
    expected = {name: sorted(_fields(model)) for name, model in models.items()}
    if {name: sorted(columns) for name, columns in manifest.columns.items()} != expected:
        raise reader.damaged(f"its tables are not those of the migration {manifest.migration}")
    tables = [
        t
        for t in connection.introspection.table_names()
        if t.startswith(f"{APP}_") or t in CLEARED_WITH_THE_REST
    ]
    for statement in connection.ops.sql_flush(no_style(), tables):
        execute(statement)
    try:
        for name, model in models.items():
            stage = f"Restoring {model._meta.verbose_name_plural}"
            rows = tracked(reader.rows(name), stage, progress, manifest.rows[name])
            insert(model, manifest.columns[name], _prepared(rows, model, manifest.columns[name]))
            if model._base_manager.count() != manifest.rows[name]:
                raise reader.damaged(f"rows of {name} are missing")
        connection.check_constraints()
    except (
        IntegrityError,
        DataError,
        ProgrammingError,
        ValidationError,
        ValueError,
        TypeError,
    ) as error:
        detail = str(error).partition("\n")[0]
        raise reader.damaged(f"the database refuses its rows ({detail})") from None
    for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
        execute(statement)


def _prepared(
    rows: Iterable[list[Any]], model: type[Model], columns: list[str]
) -> Iterator[list[Any]]:
    fields = _fields(model)
    times = [
        index for index, column in enumerate(columns) if isinstance(fields[column], DateTimeField)
    ]
    adapt: Callable[[datetime], object] = connection.ops.adapt_datetimefield_value
    for row in rows:
        for index in times:
            if row[index] is not None:
                time = datetime.fromisoformat(row[index])
                row[index] = adapt(time if time.tzinfo else time.replace(tzinfo=UTC))
        yield row


@contextmanager
def up_to_date(reader: Reader, progress: Progress) -> Iterator[Reader]:
    """The archive's tables as this release needs them.

    Older ones go through the migrations in a scratch database.
    """
    known = known_migrations()
    if reader.manifest.migration not in known:
        raise reader.newer(reader.manifest.release)
    if reader.manifest.migration == known[-1]:
        yield reader
        return
    with tempfile.TemporaryDirectory(dir=settings.TEMP_DIR, prefix="restore-") as folder:
        upgraded = Path(folder, "upgraded.zip")
        with _scratch_database(Path(folder, "scratch.sqlite3")):
            _migrate(reader.manifest.migration)
            with transaction.atomic():
                load_tables(reader, progress)
            _migrate(known[-1])
            with upgraded.open("wb") as file, writing_archive(file, new_manifest()) as writer:
                dump_tables(writer, progress)
        with reading_archive(upgraded) as current:
            current.name = reader.name
            yield current


def _migrate(migration: str) -> None:
    executor = MigrationExecutor(connection)
    executor.loader = MigrationLoader(connection, replace_migrations=False)
    executor.migrate([(APP, migration)])


@contextmanager
def _scratch_database(path: Path) -> Iterator[None]:
    """Stand in for the real database in this thread, so that no migration can touch it."""
    real = connections["default"]
    config = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": {}}
    connections["default"] = scratch = DatabaseWrapper({**real.settings_dict, **config})
    try:
        yield
    finally:
        scratch.close()
        connections["default"] = real
