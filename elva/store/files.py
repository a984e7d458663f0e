"""The files that a gradebook was filled from, and those that have been written from it."""

import hashlib
import json
from pathlib import Path

from elva.store.codec import encode
from elva.store.database import Database


class Files:
    """Remembers files, so that an input is never overwritten and an export can be found."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def inputs(self) -> set[Path]:
        """The files and folders that runs were given."""
        found = self._db.all("SELECT paths FROM sources")
        return {path for (paths,) in found for path in self._db.codec.decode_paths(paths)}

    def note_export(self, path: Path) -> None:
        """Remember that the file `path` has just been written from this gradebook."""
        if not self._db.read_only:
            self._db.run("REPLACE INTO exports VALUES (?, ?)", self._key(path), _digest(path))

    def exports(self) -> list[Path]:
        """Where exports were written. Some may have been moved or changed since."""
        found = self._db.all("SELECT path FROM exports ORDER BY path")
        return [Path(self._db.codec.absolute(json.loads(path))) for (path,) in found]

    def is_export(self, path: Path) -> bool:
        """Whether the file `path` is still just as it was exported."""
        digest = self._db.value("SELECT digest FROM exports WHERE path = ?", self._key(path))
        return bool(digest) and path.is_file() and digest == _digest(path)

    def drop_export(self, path: Path) -> None:
        """Stop remembering the export `path`."""
        self._db.run("DELETE FROM exports WHERE path = ?", self._key(path))

    def _key(self, path: Path) -> str:
        return encode(self._db.codec.relative(str(path.resolve())))


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
