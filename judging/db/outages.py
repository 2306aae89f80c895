"""Telling a failure of the disk, the database or the file storage from a fault in Tagpool."""

import errno
import sqlite3
import sys
from dataclasses import dataclass

DISK_FULL = "The server’s disk is full"
DISK_FAILED = "The server’s disk cannot be written to"
DATABASE_DOWN = "The database is not available"
DATABASE_BUSY = "The database is busy"
DATABASE_DAMAGED = "The database file is damaged"
DATABASE_REFUSES = "The database refuses access"
STORAGE_DOWN = "The file storage is not available"
STORAGE_REFUSES = "The file storage refuses access"

REMEDIES = {
    DISK_FULL: "Free some space, and try again.",
    DISK_FAILED: "Check the free space and the permissions of TAGPOOL_DATA_DIR.",
    DATABASE_DOWN: "Check that it is running, and that TAGPOOL_DATABASE_URL is right.",
    DATABASE_BUSY: "Another process is holding it. Try again when that has finished.",
    DATABASE_DAMAGED: "Move it away, and bring back a backup with `tagpool restore`.",
    DATABASE_REFUSES: (
        "The user in TAGPOOL_DATABASE_URL must own Tagpool’s tables, and be allowed to create more."
    ),
    STORAGE_DOWN: "Check that it is running, and that TAGPOOL_STORAGE_URL is right.",
    STORAGE_REFUSES: (
        "Check the key and secret in TAGPOOL_STORAGE_URL. The key needs s3:ListBucket on the "
        "bucket, and s3:GetObject, s3:PutObject, s3:DeleteObject and s3:AbortMultipartUpload on "
        "its files."
    ),
}

OS_CAUSES = {
    errno.ENOSPC: DISK_FULL,
    errno.EDQUOT: DISK_FULL,
    errno.EFBIG: DISK_FULL,
    errno.EROFS: DISK_FAILED,
}
POSTGRES_CAUSES = {"53100": DISK_FULL, "42501": DATABASE_REFUSES}
SQLITE_CAUSES = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_IOERR: DISK_FAILED,
    sqlite3.SQLITE_CANTOPEN: DISK_FAILED,
    sqlite3.SQLITE_READONLY: DISK_FAILED,
    sqlite3.SQLITE_BUSY: DATABASE_BUSY,
    sqlite3.SQLITE_CORRUPT: DATABASE_DAMAGED,
    sqlite3.SQLITE_NOTADB: DATABASE_DAMAGED,
}


@dataclass(frozen=True)
class Outage:
    #: Fit to show to anyone. `detail` may name hosts and paths, and is for whoever runs the server.
    cause: str
    detail: str

    def __str__(self) -> str:
        return f"{self.cause} ({self.detail}). {REMEDIES[self.cause]}"


def outage(error: BaseException | None) -> Outage | None:
    """The outage behind an exception, if there is one.

    Django and others wrap the original in their own.
    """
    while error is not None:
        if cause := _cause(error):
            return Outage(cause, str(error).strip().partition("\n")[0])
        error = error.__cause__ or error.__context__
    return None


def _cause(error: BaseException) -> str | None:
    if isinstance(error, sqlite3.Error):
        return SQLITE_CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    if type(error).__module__.startswith(("botocore.", "boto3.")):
        answer = getattr(error, "response", None) or {}
        if answer.get("ResponseMetadata", {}).get("HTTPStatusCode") == 403:
            return STORAGE_REFUSES
        return None if answer.get("Error", {}).get("Code") == "404" else STORAGE_DOWN
    if isinstance(error, OSError):
        return OS_CAUSES.get(error.errno or 0)
    if (driver := sys.modules.get("psycopg2")) and isinstance(error, driver.Error):
        if error.pgcode in POSTGRES_CAUSES:
            return POSTGRES_CAUSES[error.pgcode]
        # Class 54 is a statement past a limit, and 25006 a write to a standby.
        if isinstance(error, driver.ProgrammingError) or (error.pgcode or "").startswith("54"):
            return None
        lost = isinstance(error, driver.OperationalError | driver.InterfaceError)
        if lost or error.pgcode in (None, "25006"):
            return DATABASE_DOWN
    return None
