"""Reading the TAGPOOL_* variables. Messages never repeat a value that may hold a password."""

import os
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import dj_database_url
import platformdirs
from filelock import FileLock

from scoring.errors import InputError, quoted

MIN_SECRET_LENGTH = 50


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def data_dir() -> Path:
    folder = Path(
        _variable("TAGPOOL_DATA_DIR") or platformdirs.user_data_dir("tagpool", appauthor=False)
    )
    folder = folder.expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "tmp").mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise _unusable(folder, error) from None
    return folder


def _unusable(path: Path, error: OSError) -> InputError:
    return InputError(
        f"Tagpool cannot keep its data in {path}: {error.strerror}. "
        "Set TAGPOOL_DATA_DIR to a folder that this user can write to, on a disk with free space."
    )


def secret_key(folder: Path) -> str:
    path = folder / "secret"
    if key := _variable("TAGPOOL_SECRET_KEY"):
        if len(key) < MIN_SECRET_LENGTH or len(set(key)) < 5:
            raise InputError(
                f"TAGPOOL_SECRET_KEY needs at least {MIN_SECRET_LENGTH} random characters. "
                "`openssl rand -hex 32` prints some."
            )
        return key
    try:
        if not path.exists():
            _create_secret(path)
        key = path.read_text("ascii", errors="replace").strip()
    except OSError as error:
        raise _unusable(folder, error) from None
    if len(key) < MIN_SECRET_LENGTH:
        raise InputError(
            f"{path} is damaged. Delete it for a new one: everyone then has to sign in again."
        )
    return key


def _create_secret(path: Path) -> None:
    """The file appears whole and private. Two processes that start together get the same."""
    draft = path.with_suffix(".partial")
    with FileLock(path.with_suffix(".lock")):
        if path.exists():
            return
        draft.touch(mode=0o600)
        with draft.open("w") as file:
            file.write(secrets.token_urlsafe(MIN_SECRET_LENGTH))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


@dataclass(frozen=True)
class PublicUrl:
    """All parts are empty if there is none. They are spelt as browsers send them."""

    scheme: str = ""
    hostname: str = ""
    #: With the port, unless it is the scheme's own.
    host: str = ""
    #: The sub-path, without a closing slash.
    prefix: str = ""

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host}" if self.host else ""


def public_url() -> PublicUrl:
    if not (text := _variable("TAGPOOL_PUBLIC_URL")):
        return PublicUrl()

    def refusal(problem: str) -> InputError:
        return InputError(
            f"TAGPOOL_PUBLIC_URL {problem}. Set it to the address that people open, "
            "such as https://lab.example.org/tagpool."
        )

    try:
        url = urlsplit(text)
        name, port = (url.hostname or "").encode("idna").decode(), url.port
    except ValueError:
        raise refusal("has a host or port that cannot be read") from None
    if "@" in text or url.query or url.fragment:
        raise refusal("cannot hold a user name, a ? or a #")
    if url.scheme not in ("http", "https") or not name:
        raise refusal(
            f"is {quoted(text)}, which does not start with https:// or http:// and a host"
        )
    if not re.fullmatch(r"[a-z0-9.-]+|[0-9a-f:]+", name) or name in ("0.0.0.0", "::"):
        raise refusal(f"has the host {quoted(name)}, which a browser cannot open")
    prefix = url.path.rstrip("/")
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", prefix, re.ASCII):
        raise refusal(
            f"has the path {quoted(url.path)}, but its parts can hold only letters, "
            "digits and - _ . ~"
        )
    name = f"[{name}]" if ":" in name else name
    usual_port = port in (None, 443 if url.scheme == "https" else 80)
    return PublicUrl(url.scheme, name, name if usual_port else f"{name}:{port}", prefix)


def database(folder: Path) -> dict[str, Any]:
    if not (url := _variable("TAGPOOL_DATABASE_URL")):
        return _sqlite(folder / "tagpool.sqlite3", folder)
    name = unquote(url.removeprefix("sqlite:///"))
    if url.startswith("sqlite:///") and name not in ("", ":memory:"):
        path = Path(name).resolve()
        if not path.parent.is_dir():
            raise InputError(
                f"TAGPOOL_DATABASE_URL names a file in {path.parent}, which is not a folder. "
                "Create it, or correct the path."
            )
        return _sqlite(path, folder)
    config: dict[str, Any] = {}
    if url.startswith(("postgres://", "postgresql://")):
        with suppress(ValueError):
            config.update(dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True))
    if not config.get("NAME"):
        raise InputError(
            "TAGPOOL_DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/DATABASE, "
            "with any of / ? # @ % in the password percent-encoded. Leave it unset for SQLite."
        )
    # Without these, a database host that vanishes holds every request for a quarter of an hour.
    patience = {
        "connect_timeout": 5,
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "tcp_user_timeout": 30_000,
    }
    return {**config, "OPTIONS": {**patience, **config.get("OPTIONS", {})}}


def _sqlite(path: Path, folder: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
        },
        "TEST": {"NAME": str(folder / "test.sqlite3")},
    }


def file_storage() -> dict[str, Any]:
    if not (text := _variable("TAGPOOL_STORAGE_URL")):
        return {"BACKEND": "judging.db.storage.DurableStorage"}
    refusal = InputError(
        "TAGPOOL_STORAGE_URL must look like https://KEY:SECRET@HOST/BUCKET, with any of / ? # @ % "
        "in the secret percent-encoded. /FOLDER and ?region=NAME may follow. Leave it unset to "
        "keep files in the data folder."
    )
    try:
        url = urlsplit(text)
        _ = url.port
    except ValueError:
        raise refusal from None
    bucket, _, folder = url.path.strip("/").partition("/")
    query = dict(parse_qsl(url.query, keep_blank_values=True))
    complete = url.hostname and url.username and url.password and bucket
    if url.scheme not in ("http", "https") or not complete or query.keys() - {"region"}:
        raise refusal
    if not (find_spec("storages") and find_spec("boto3")):
        raise InputError(
            "TAGPOOL_STORAGE_URL needs Tagpool’s s3 extra: pip install 'django-storages[s3]'."
        )
    from botocore.config import Config

    return {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "endpoint_url": f"{url.scheme}://{url.netloc.rpartition('@')[2]}",
            "access_key": unquote(url.username or ""),
            "secret_key": unquote(url.password or ""),
            "region_name": query.get("region") or "us-east-1",
            "bucket_name": bucket,
            "location": unquote(folder),
            "file_overwrite": False,
            # The default, 0, reads a file of any size into memory.
            "max_memory_size": 8 * 2**20,
            "client_config": Config(
                connect_timeout=5,
                retries={"total_max_attempts": 2},
                s3={"addressing_style": "path"},
                # Many S3-compatible servers refuse the checksums that are otherwise added to every
                # upload.
                request_checksum_calculation="when_required",
            ),
        },
    }
