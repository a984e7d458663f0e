"""A disk cache of embeddings. Any fault in it is a miss, never a failed run."""

import contextlib
import logging
import sqlite3
import zlib
from collections.abc import Iterator, Sequence

import numpy as np

from elva.records import Floats
from elva.storage import home, private_folder

log = logging.getLogger(__name__)


class VectorCache:
    def __init__(self, name: str) -> None:
        self._filename = f"{name}.sqlite"

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Floats]:
        found = {}
        with contextlib.suppress(sqlite3.Error, OSError), self._open() as database:
            for key in keys:
                row = database.execute("SELECT data, crc FROM v WHERE key = ?", (key,)).fetchone()
                if row and isinstance(row[0], bytes) and zlib.crc32(row[0]) == row[1]:
                    found[key] = np.frombuffer(row[0], "<f2")
        return found

    def put(self, vectors: dict[bytes, Floats]) -> None:
        blobs = {key: vector.astype("<f2").tobytes() for key, vector in vectors.items()}
        rows = [(key, blob, zlib.crc32(blob)) for key, blob in blobs.items()]
        with contextlib.suppress(sqlite3.Error, OSError), self._open() as database:
            database.executemany("INSERT OR REPLACE INTO v VALUES (?, ?, ?)", rows)

    def clear(self) -> bool:
        """Delete the cache, and say whether there was one."""
        files = list((home() / "vectors").glob(f"{self._filename}*"))
        for path in files:
            path.unlink(missing_ok=True)
        return bool(files)

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        database = sqlite3.connect(private_folder("vectors") / self._filename, timeout=30)
        try:
            with contextlib.closing(database), database:
                database.execute("CREATE TABLE IF NOT EXISTS v (key BLOB PRIMARY KEY, data, crc)")
                yield database
        except sqlite3.DatabaseError as error:
            if not isinstance(error, sqlite3.OperationalError):  # damaged, not busy or full
                log.warning("The embedding cache was damaged, and is being rebuilt.")
                self.clear()
            raise
