"""The gradebook's SQLite file. What a transaction has committed is on disk, and nothing else is."""

import contextlib
import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from importlib import resources
from pathlib import Path
from typing import Any

from elva.errors import StorageError
from elva.storage import check_version
from elva.store.codec import Codec

FORMAT = 2
FILE_NAME = "gradebook.sqlite"
AMONG = "IN (SELECT value FROM json_each(?))"  # takes `listed(values)`, however many there are
_WAIT_SECONDS = 120


def now() -> str:
    """The time, as it is stored."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def listed(values: Iterable[int | str]) -> str:
    """`values` as the parameter of `AMONG`."""
    return json.dumps(list(values))


class Database:
    """Any thread may use it. No file stays open between transactions, so the folder can be copied.

    It keeps SQLite's rollback journal, since a write-ahead log is unsafe on a shared drive.
    """

    def __init__(self, file: Path, folder: Path) -> None:
        self.file = file
        self.codec = Codec(folder)
        self.read_only = False
        self._open = threading.local()

    def create(self) -> None:
        """Lay out a new file."""
        schema = resources.files("elva.store").joinpath("schema.sql").read_text()
        with self._connected("rwc") as connection:
            connection.executescript(f"BEGIN; {schema} PRAGMA user_version = {FORMAT}; COMMIT;")

    def check(self) -> None:
        """Refuse a file that is not a gradebook, or that a newer release wrote."""
        version = self.value("PRAGMA user_version")
        check_version(self.file, version, FORMAT)
        if version != FORMAT:
            raise StorageError(f"{self.file} is damaged, or was not written by elva.")

    def reading(self) -> contextlib.AbstractContextManager[sqlite3.Connection]:
        """One consistent view for several queries."""
        return self._transaction("BEGIN")

    def writing(self) -> contextlib.AbstractContextManager[sqlite3.Connection]:
        """All of the changes inside, or none. Inside another, it joins that one."""
        if self.read_only:
            raise StorageError(f"Cannot write to {self.codec.folder}. Work on a copy of it.")
        return self._transaction("BEGIN IMMEDIATE")

    def all(self, sql: str, *parameters: Any) -> list[sqlite3.Row]:
        """The rows that `sql` selects with `parameters`."""
        with self.reading() as connection:
            return connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first cell that `sql` selects with `parameters`, or None."""
        rows = self.all(sql, *parameters)
        return rows[0][0] if rows else None

    def run(self, sql: str, *parameters: Any) -> int:
        """Make the change `sql` with `parameters`, and return the id of the last row inserted."""
        with self.writing() as connection:
            return connection.execute(sql, parameters).lastrowid or 0

    def compact(self) -> None:
        """Rewrite the file, so that no deleted text is left in it."""
        with self._connected("rw") as connection:
            connection.execute("VACUUM")

    @contextlib.contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        if outer := getattr(self._open, "connection", None):
            yield outer
            return
        with self._connected("rw") as connection:
            connection.execute(begin)
            self._open.connection = connection
            try:
                yield connection
                connection.execute("COMMIT")
            finally:
                self._open.connection = None

    @contextlib.contextmanager
    def _connected(self, mode: str) -> Iterator[sqlite3.Connection]:
        # An empty authority lets a Windows network path, //server/share, through.
        place = self.file.absolute().as_uri().removeprefix("file://")
        address = f"file://{place if place.startswith('/') else '//' + place}?mode={mode}"
        try:
            with contextlib.closing(
                sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True)
            ) as connection:
                connection.row_factory = sqlite3.Row
                connection.executescript(
                    "PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; "
                    "PRAGMA fullfsync = ON; PRAGMA secure_delete = ON; PRAGMA cache_size = -64000;"
                )
                yield connection
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.OperationalError as error:
            raise StorageError(
                f"Cannot use {self.file}: {error}. Put that right and try again."
            ) from error
        except sqlite3.DatabaseError as error:
            raise StorageError(f"{self.file} is damaged, or was not written by elva.") from error
