"""A results folder, from a script."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from elva.errors import InputError
from elva.reports.exports import EXPORTS, check_format, default_path, write_export
from elva.reports.folder import ResultsFolder
from elva.reports.outdated import Made, state_of
from elva.reports.overwriting import check_replaceable

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


def open_gradebook(folder: str | Path) -> "Results":
    """Open the results that `elva score` or `elva app` keeps. An older format is upgraded.

    Args:
        folder: The results folder.

    Raises:
        ElvaError: It is not a results folder, or it is damaged.
    """
    return Results(folder)


class Results:
    """What `open_gradebook` gives. Each call reads the gradebook in `folder` as it is now."""

    def __init__(self, folder: str | Path) -> None:
        self._folder = ResultsFolder(Path(folder))
        self._book = self._folder.book

    def __repr__(self) -> str:
        return f"<elva results in {self._folder.path}: {self._book.count()} answers>"

    def scores(self, *, classroom: str | None = None) -> "pd.DataFrame":
        """One row an answer: the columns of `scores.csv`, your own, and each rater's.

        Args:
            classroom: Only this class.
        """
        return self._frame("jsonl", classroom)

    def wide(self, *, classroom: str | None = None) -> "pd.DataFrame":
        """One row for each child and wave, with totals, as the `wide` export has it.

        Args:
            classroom: Only this class.
        """
        return self._frame("wide", classroom)

    def export(
        self,
        format: str = "xlsx",
        out: str | Path | None = None,
        *,
        transcripts: bool = True,
        classroom: str | None = None,
    ) -> Path:
        """Write a file as `elva export` does, and return its path.

        Args:
            format: `xlsx`, `wide`, `jsonl`, `rsmtool` or `codebook`.
            out: The file. By default it is in the folder, where later runs keep it up to date.
            transcripts: Whether to include what children said, and your table's own columns.
            classroom: Only this class.

        Raises:
            ElvaError: `out` is an input or one of the folder's own files, or cannot be written.
        """
        check_format(format)
        path = default_path(self._folder.path, format, transcripts) if out is None else Path(out)
        classroom = self._class(classroom)
        rows = self._book.rows(classroom)
        check_replaceable(path, self._folder, rows, usual=out is None)
        if (path.suffix.lower() == ".xlsx") != (format == "xlsx"):
            raise InputError(f"{path.name} does not suit --format {format}.")
        for note in write_export(path, format, rows, transcripts):
            log.warning("%s", note)
        self._folder.exports.note(path, Made(state_of(rows), classroom, format, transcripts))
        return path

    def _frame(self, layout: str, classroom: str | None) -> "pd.DataFrame":
        from elva.api.frames import as_frame

        sheet = EXPORTS[layout].build(self._book.rows(self._class(classroom)), True)
        for note in sheet.notes:
            log.warning("%s", note)
        return as_frame(sheet)

    def _class(self, name: str | None) -> str | None:
        return None if name is None else self._book.roster.find_class(str(name))
