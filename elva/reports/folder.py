"""The results folder. Its gradebook is the record, and `scores.csv` and the report are views."""

import contextlib
import functools
import hashlib
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from elva.errors import StorageError
from elva.records import Recording, Response
from elva.reports.outdated import Exports, Made, state_of
from elva.reports.pages import render
from elva.reports.report import gradebook_report
from elva.storage import private_folder, write_atomic
from elva.store.gradebook import Gradebook
from elva.store.opening import locked
from elva.store.rows import Row
from elva.store.runs import Outcome, Rescore, Run
from elva.tables import write_csv

log = logging.getLogger(__name__)

LARGE = 20_000  # answers. Past this, one page cannot show every class, and views are slow to write


class ResultsFolder:
    """The folder at `path`, which is not touched until it is used."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.scores_file = path / "scores.csv"
        self.report_file = path / "report.html"

    @functools.cached_property
    def book(self) -> Gradebook:
        """Its gradebook, which must exist."""
        book = Gradebook.open(self.path)
        self._register()
        return book

    @property
    def exports(self) -> Exports:
        """The files that have been written from it."""
        return Exports(self.path, self.book)

    def create(self) -> Gradebook:
        """Its gradebook, which is started if there is none."""
        Gradebook.open(self.path, create=True)
        return self.book

    def rows(self) -> list[Row]:
        """Every answer that it shows."""
        return self.book.rows()

    def is_large(self) -> bool:
        """Whether writing its views takes too long to be done after every decision."""
        return self.book.count(at_most=LARGE + 1) > LARGE

    def claimed(self) -> contextlib.AbstractContextManager[None]:
        """Hold the folder for a whole run, so that a second run is refused at once."""
        busy = f"Another elva run is writing to {self.path}. Wait, or use --out."
        return locked(self.path, "run", 0, busy)

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the folder's views, so that a rerun and an open review take turns to write them."""
        _ = self.book  # an upgrade takes the same lock
        with locked(self.path, "write", 120, f"Another elva process is writing to {self.path}."):
            for leftover in self.path.glob(".*.partial"):
                leftover.unlink(missing_ok=True)
            yield

    def check_writable(self) -> None:
        """Refuse, before any work, a folder that is damaged or is not this release's to write."""
        if Gradebook.exists(self.path):
            try:
                Gradebook.open(self.path, create=True, upgrade=False)
            except StorageError as error:
                raise StorageError(f"{error} Choose another --out, or move that file.") from error
        elif self.scores_file.exists() and b",machine_score," not in self.scores_file.read_bytes():
            raise StorageError(f"{self.scores_file} was not written by elva. Choose another --out.")

    def save(self, run: Run, add: bool = False, rescore: Rescore | None = None) -> Outcome | None:
        """Store `run` as `Runs.store` does with `add` and `rescore`. The caller then refreshes.

        A run without one score leaves a folder that has some as it was, and gives None.
        """
        useless = all(response.score is None for response in run.responses)
        if useless and Gradebook.exists(self.path):
            there = Gradebook.open(self.path, create=True, upgrade=False)
            if any(row.score is not None for row in there.stream()):
                return None
        self.create()
        self.exports.adopt()
        return self.book.runs.store(run, add=add, rescore=rescore)

    def refresh(self, exports: bool = True) -> None:
        """Bring the views, and any `exports`, up to date after a change that is already saved."""
        try:
            with self.writing():
                self.publish()
                if exports:
                    self.exports.refresh()
        except StorageError as error:
            advice = f"Nothing is lost: `elva report {self.path}` will write it."
            raise StorageError(f"{error} {advice}") from error

    def publish(self) -> None:
        """Write `report.html` and `scores.csv`. The caller holds `writing`."""
        book = self.book
        if self.is_large() and len(classes := book.roster.classes()) > 1:
            page = render("classes.html", classes=classes, answers=book.count())
        else:
            page = gradebook_report(book)
        write_atomic(self.report_file, page)
        write_csv(self.scores_file, book.columns(), (row.cells() for row in book.stream()))

    def write_class_report(self, classroom: str) -> Path:
        """Write the report of `classroom` alone, and return its file."""
        plain = re.sub(r"[^a-z0-9]+", "-", classroom.lower()).strip("-")[:40]
        others = set(self.book.roster.classes()) - {classroom}
        if not re.fullmatch(r"[A-Za-z0-9]{1,40}", classroom) or plain in map(str.lower, others):
            plain += "-" + hashlib.sha256(classroom.encode()).hexdigest()[:6]
        path = self.path / f"report-{plain.strip('-')}.html"
        write_atomic(path, gradebook_report(self.book, classroom))
        self.exports.note(path, Made(state_of(self.book.rows(classroom)), classroom))
        return path

    def _register(self) -> None:
        """Note the folder's place, for `elva forget`."""
        place = str(self.path.resolve()).encode(errors="surrogateescape")
        try:
            note = private_folder("folders") / hashlib.sha256(place).hexdigest()
            if not note.exists():
                write_atomic(note, place)
        except (OSError, StorageError):
            log.warning("`elva forget` will not find %s unless you name it.", self.path)


def known_folders() -> list[Path]:
    """Where this account has used results folders. Some may have been moved or deleted since."""
    notes = sorted(private_folder("folders").glob("[!.]*"))
    return sorted(Path(note.read_bytes().decode(errors="surrogateescape")) for note in notes)


def write_manifest_template(folder: Path, responses: Sequence[Response]) -> Path | None:
    """List the unmatched recordings among `responses` in `folder`, to be filled in.

    A template that is already there is never replaced.
    """
    rows = [
        {
            **{name: getattr(r, name) for name in ("file", "student", "word", "task", "wave")},
            "class": r.classroom,
            **{"start": r.audio.start, "end": r.audio.end, "heard": r.transcript},
            "folder": str(Path(r.audio.path).parents[len(Path(r.file).parts) - 1]),
        }
        for r in responses
        if r.status == "unmatched" and isinstance(r.audio, Recording)
    ]
    if not rows:
        return None
    fresh = folder / ".manifest-template.new"
    write_csv(fresh, list(rows[0]), rows)
    number, path = 1, folder / "manifest-template.csv"
    while path.exists() and path.read_bytes() != fresh.read_bytes():
        number += 1
        path = folder / f"manifest-template-{number}.csv"
    return fresh.replace(path)
