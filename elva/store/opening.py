"""Opening a results folder: starting a gradebook in it, or upgrading it from format 1."""

import atexit
import contextlib
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from elva.errors import InputError, StorageError
from elva.storage import read_versioned, write_atomic, write_failure, write_json
from elva.store import format_1
from elva.store.database import FILE_NAME, FORMAT, Database
from elva.store.naming import questions_about
from elva.store.roster import Roster
from elva.store.rounds import Rounds

log = logging.getLogger(__name__)

BACKUP = "format-1-backup"
PICTURES = "pictures"  # of words, never of a child
OWN_FILES = (
    *(FILE_NAME, f"{FILE_NAME}-journal", format_1.RUN, format_1.DECISIONS),
    *("scores.csv", "report.html"),
)
_OLD_FILES = (format_1.RUN, format_1.DECISIONS)


def open_database(folder: Path, create: bool, upgrade: bool) -> Database:
    """The gradebook in `folder`. See `Gradebook.open` for `create` and `upgrade`."""
    db = Database(folder / FILE_NAME, folder)
    old = _old_files(folder)
    if not db.file.is_file():
        if not old and (folder / format_1.RUN).is_file():
            raise StorageError(f"{db.file} is missing. Put it back from a copy of the folder.")
        if not (create or (folder / format_1.RUN) in old):
            raise InputError(f"{folder} is not a results folder: give one that `elva score` wrote.")
        if old and not (upgrade and os.access(folder, os.W_OK)):
            return _temporary_copy(folder)
    if old or not db.file.is_file():
        # Format 1's own lock, so that a review that it still has open cannot write meanwhile.
        with locked(folder, "write", 120, f"Another elva process is still writing to {folder}."):
            _start(folder, db)
    db.check()
    return db


@contextlib.contextmanager
def locked(folder: Path, name: str, wait: float, busy: str) -> Iterator[None]:
    """Hold the lock `name` on `folder`, waiting `wait` seconds before saying that it is `busy`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        held = FileLock(folder / f".{name}.lock", timeout=wait).acquire()
    except Timeout as error:
        raise StorageError(busy) from error
    except OSError as error:
        raise write_failure(folder, error) from error
    with held:
        yield


def _old_files(folder: Path) -> list[Path]:
    run, decisions = (folder / name for name in _OLD_FILES)
    old = [run] if run.is_file() and int(read_versioned(run, FORMAT)["format"]) < FORMAT else []
    return [*old, decisions] if decisions.is_file() else old


def _start(folder: Path, db: Database) -> None:
    """Each step can be repeated, and the old files go last, so it can be killed anywhere."""
    old = _old_files(folder)
    try:
        if not db.file.is_file():
            fresh = Database(folder / ".gradebook.new", folder)
            try:
                for leftover in folder.glob(".gradebook.new*"):
                    leftover.unlink()
                fresh.create()
                if old:
                    format_1.migrate(folder, fresh)
                for path in old:
                    write_atomic(folder / BACKUP / path.name, path.read_bytes())
                fresh.file.replace(db.file)
            finally:
                fresh.file.unlink(missing_ok=True)
            if old:
                log.info("Upgraded %s to a gradebook. Its old files are in %s.", folder, BACKUP)
                _ask_about_names(db)
        for path in old:
            _check_taken_in(path)
        (folder / format_1.DECISIONS).unlink(missing_ok=True)
        # It makes a release that reads only format 1 refuse the folder, and not write over it.
        write_json(folder / format_1.RUN, {"format": FORMAT, "gradebook": FILE_NAME})
    except OSError as error:
        raise write_failure(folder, error) from error


def _ask_about_names(db: Database) -> None:
    """Format 1 took `Ana` and `ana` for two children, and an upgrade changes nobody's results."""
    roster = Roster(db, Rounds(db))
    for classroom in roster.classes():
        for question in questions_about(roster.children(classroom)):
            log.warning("%s", question)


def _check_taken_in(path: Path) -> None:
    backup = path.parent / BACKUP / path.name
    if not backup.is_file() or backup.read_bytes() != path.read_bytes():
        format_1.read_lines(path.with_name(format_1.DECISIONS))  # it may be of a newer format
        raise StorageError(
            f"{path} is of format 1, and is not part of the gradebook beside it. Move it to a "
            "folder of its own."
        )


def _temporary_copy(folder: Path) -> Database:
    """A format-1 folder that cannot be written to, such as an archive, can still be read."""
    place = Path(tempfile.mkdtemp(prefix="elva-"))
    atexit.register(shutil.rmtree, place, ignore_errors=True)
    db = Database(place / FILE_NAME, folder)
    db.create()
    format_1.migrate(folder, db)
    db.read_only = True
    return db
