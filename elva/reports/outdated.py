"""Exports that a later run or decision has outdated: written again, or else named."""

import functools
import hashlib
import logging
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from elva.errors import ElvaError
from elva.reports.exports import EXPORTS, default_path, write_export
from elva.reports.layouts.long import rater_scores
from elva.store.gradebook import Gradebook
from elva.store.rows import Row

log = logging.getLogger(__name__)

_SETTING = "exports"


@dataclass(frozen=True)
class Made:
    """How a file was made. Without a `layout`, only a person can ask for it again."""

    state: str  # `state_of` its rows
    classroom: str | None = None
    layout: str = ""
    transcripts: bool = True


def state_of(rows: Iterable[Row]) -> str:
    """A fingerprint that changes whenever an export of `rows` would."""
    state = hashlib.sha256()
    for row in rows:
        state.update(ascii((row.id, row.round_date, row.cells(), rater_scores(row))).encode())
    return state.hexdigest()


class Exports:
    """The files that were written from `book`, the gradebook in `folder`."""

    def __init__(self, folder: Path, book: Gradebook) -> None:
        self._folder, self._book = folder, book

    def note(self, path: Path, made: Made) -> None:
        """Remember that the file `path` has just been written, and how."""
        self._book.files.note_export(path)
        self._remember(path, made)

    def adopt(self) -> None:
        """Take the files with no record, such as an older release's, to match what is shown now."""
        if unknown := [path for path, made in self._all() if made is None]:
            made = Made(state_of(self._book.stream()))
            for path in unknown:
                self._remember(path, made)

    def refresh(self) -> None:
        """Write again those with the usual name that nobody has edited, and name the others."""
        state = functools.cache(lambda classroom: state_of(self._rows(classroom)))
        renewed, left = list[Path](), list[Path]()
        for path, made in self._all():
            if made and made.state != state(made.classroom):
                done = self._renew(path, replace(made, state=state(made.classroom)))
                (renewed if done else left).append(path)
        if renewed:
            log.info("Brought up to date: %s", ", ".join(path.name for path in renewed))
        if left:
            names = ", ".join(map(str, left))
            log.warning("The results have changed since these were written: %s", names)

    def _renew(self, path: Path, made: Made) -> bool:
        files = self._book.files
        if made.layout not in EXPORTS or not files.is_export(path) or path in files.inputs():
            return False
        # A file that she named herself may be the copy that an analysis was run on.
        if path.resolve() != default_path(self._folder, made.layout, made.transcripts).resolve():
            return False
        if not (rows := list(self._rows(made.classroom))):
            return False
        try:
            write_export(path, made.layout, rows, made.transcripts)
        except ElvaError as error:
            log.warning("%s", error)
            return False
        self.note(path, made)
        return True

    def _rows(self, classroom: str | None) -> Iterable[Row]:
        return self._book.stream() if classroom is None else self._book.rows(classroom)

    def _all(self) -> list[tuple[Path, Made | None]]:
        known = self._book.settings().get(_SETTING, {})
        found = ((p, known.get(self._key(p))) for p in self._book.files.exports() if p.is_file())
        return [(path, Made(**made) if made else None) for path, made in found]

    def _remember(self, path: Path, made: Made) -> None:
        if not self._book.db.read_only:
            with self._book.transaction():
                known = self._book.settings().get(_SETTING, {})
                self._book.update_settings(**{_SETTING: known | {self._key(path): asdict(made)}})

    def _key(self, path: Path) -> str:
        return self._book.db.codec.relative(str(path.resolve()))
