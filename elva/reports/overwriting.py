"""An export never takes the place of something that it cannot write again."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from elva.errors import ElvaError, InputError
from elva.intake.folders import AUDIO_SUFFIXES
from elva.intake.responses import read_responses
from elva.intake.word_lists import load_items
from elva.records import Recording
from elva.reports.folder import ResultsFolder
from elva.store.opening import BACKUP, OWN_FILES
from elva.store.rows import Row
from elva.tables import TABLE_SUFFIXES, read_tables

_EXPORT_HEADINGS = frozenset({"machine_score", "machinescore", "spkitemid"})


def check_replaceable(path: Path, folder: ResultsFolder, rows: Sequence[Row], usual: bool) -> None:
    """Refuse to write an export over the folder's own files, or over anything that elva reads.

    Args:
        path: Where the export would go.
        folder: The results.
        rows: Its answers, whose recordings are inputs too.
        usual: Whether `path` is the export's default name.
    """
    place, files = folder.path.resolve(), folder.book.files
    own = [place / name for name in OWN_FILES]
    if path.resolve() in own or path.resolve().parent == place / BACKUP or _is_among(path, own):
        raise InputError(f"{path} is one of the results' own files. Choose another --out.")
    if not path.is_file():
        return
    heard = {row.original.audio.path for row in rows if isinstance(row.original.audio, Recording)}
    if _is_among(path, [*files.inputs(), *map(Path, heard)]):
        raise InputError(f"{path} is an input of these results. Choose another --out.")
    if not usual and not files.is_export(path) and _could_be_input(path):
        raise InputError(
            f"{path} holds answers or words, and would be lost. Choose another --out, or delete it."
        )


def _is_among(path: Path, others: Sequence[Path]) -> bool:
    """Whatever link, or case of its name, it is reached by."""
    return path.exists() and any(other.exists() and path.samefile(other) for other in others)


def _could_be_input(path: Path) -> bool:
    """For word lists and manifests, and for format-1 folders, which did not record their input."""
    if not path.stat().st_size or path.suffix.lower() not in TABLE_SUFFIXES:
        return path.suffix.lower() in (*AUDIO_SUFFIXES, ".zip")
    logger = logging.getLogger("elva")
    level = logger.level
    logger.setLevel(logging.ERROR)  # the readers' remarks are about a file that nobody asked for
    try:
        exported, answers, words = (
            _succeeds(read, path) for read in (_read_export, read_responses, load_items)
        )
    finally:
        logger.setLevel(level)
    return (answers or words) and not exported


def _read_export(path: Path) -> object:
    return read_tables(path, lambda names: not _EXPORT_HEADINGS.isdisjoint(names), "scores")


def _succeeds(read: Callable[[Path], object], path: Path) -> bool:
    try:
        return bool(read(path))
    except ElvaError:
        return False
