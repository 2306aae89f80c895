"""Features that were computed before, by model and content. Several processes may share them."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from scoring.errors import InputError

#: A row for each image or text.
Vectors: TypeAlias = NDArray[np.float32]

#: Part of the files' names. Raise it when the same model and image come to give other features.
_VERSION = 1
_WAIT_SECONDS = 60


class Cache:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def lacks(self, key: str) -> bool:
        query = "SELECT 1 FROM features WHERE key = ?"
        return self._connection.execute(query, [key]).fetchone() is None

    def add(self, keys: Sequence[str], vectors: Vectors) -> None:
        rows = zip(keys, (vector.astype("<f4").tobytes() for vector in vectors), strict=True)
        with self._connection:
            self._connection.executemany("INSERT OR IGNORE INTO features VALUES (?, ?)", rows)

    def vectors(self, keys: Sequence[str]) -> Vectors:
        """Of at least one key, none of which it lacks. Each has the length 1, unless it is 0."""
        vectors = np.empty((len(keys), len(self._vector(keys[0]))), np.float32)
        for row, key in zip(vectors, keys, strict=True):
            vector = self._vector(key)
            row[:] = vector / (np.linalg.norm(vector) or 1)
        return vectors

    def _vector(self, key: str) -> Vectors:
        query = "SELECT vector FROM features WHERE key = ?"
        return np.frombuffer(self._connection.execute(query, [key]).fetchone()[0], "<f4")


@contextmanager
def open_cache(folder: Path, fingerprint: str) -> Iterator[Cache]:
    """Each model has a file of its own, which may be deleted while nothing runs."""
    path = folder / f"{fingerprint[:32]}-{_VERSION}.sqlite3"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(folder, error.strerror) from error
    try:
        with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as connection:
            connection.execute(
                "CREATE TABLE IF NOT EXISTS features (key TEXT PRIMARY KEY, vector BLOB NOT NULL)"
            )
            yield Cache(connection)
    except sqlite3.Error as error:
        raise _unusable(path, error) from error


def _unusable(path: Path, cause: object) -> InputError:
    return InputError(
        f"the cache of features cannot be used ({cause}). Make room on its disk, or delete it.",
        file=f"{path.parent.name}/{path.name}",
    )
