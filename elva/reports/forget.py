"""Remove one child from everything that elva has stored, and name what it cannot be sure of."""

import itertools
import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from elva.asr.cache import forget_transcripts
from elva.intake.folders import AUDIO_SUFFIXES
from elva.reports.exports import EXPORTS, default_path
from elva.reports.folder import ResultsFolder
from elva.reports.leftovers import mentions
from elva.reports.tally import counted
from elva.scoring.encoder import ANSWER_CACHE
from elva.scoring.vector_cache import VectorCache
from elva.store import forgetting
from elva.store.gradebook import Gradebook
from elva.store.opening import BACKUP, OWN_FILES, PICTURES
from elva.store.roster import Child
from elva.tables import Table, read_tables, write_csv

_MOST_FILES = 5_000  # a results folder may be somebody's whole desktop


@dataclass(frozen=True)
class Holder:
    """A child in a results folder."""

    folder: Path
    child: Child


def holders(folder: Path, student: str, classroom: str | None) -> list[Holder]:
    """The children in `folder` who are or were called `student`, in `classroom` if it is given."""
    book = Gradebook.open(folder, upgrade=False)
    return [Holder(folder, child) for child in book.roster.named(student, classroom)]


def folders_near(place: Path) -> list[Path]:
    """The results folders in `place`, or one level down."""
    try:
        inside = [path for path in (place, *sorted(place.iterdir())) if path.is_dir()]
    except OSError:
        return []
    return [path for path in inside if os.path.isfile(path / "run.json") and _has_scores(path)]


def _has_scores(folder: Path) -> bool:
    return (folder / "scores.csv").is_file() and (folder / "report.html").is_file()


@dataclass
class Forgetting:
    """The removal of one child. Each step can be repeated if a later one fails.

    Attributes:
        student: The id that was asked for.
        remaining: Files that still have the child, and are not elva's to delete.
        unchecked: Files in the folders that could not be searched.
        relabelled: Ids, each with its folder, that now have answers once filed under this one.
    """

    student: str
    remaining: list[Path] = field(default_factory=list)
    unchecked: list[Path] = field(default_factory=list)
    relabelled: list[str] = field(default_factory=list)

    def from_gradebooks(self, chosen: Sequence[Holder]) -> Iterator[str]:
        """Remove the `chosen` from the caches and their folders, saying what went."""
        folders = [ResultsFolder(holder.folder) for holder in chosen]
        found = [
            forgetting.traces_of(folder.book.db, holder.child)
            for folder, holder in zip(folders, chosen, strict=True)
        ]
        names = {self.student}.union(*(traces.names for traces in found))
        digests = set[str]().union(*(traces.digests for traces in found))
        if count := sum(forget_transcripts(name, digests) for name in sorted(names)):
            yield counted(count, "cached transcript")
        # Embeddings are not filed by child, and cost little to compute again.
        if (count or chosen) and VectorCache(ANSWER_CACHE).clear():
            yield "the cache of answer embeddings, whole"
        for folder, holder in zip(folders, chosen, strict=True):
            with folder.claimed(), folder.writing():
                yield from self._from_folder(folder, holder.child)

    def from_files(self, path: Path, classroom: str | None) -> Iterator[str]:
        """Search the folder `path`, whose gradebook has no such child in `classroom`."""
        book = Gradebook.open(path, upgrade=False)
        if classroom is not None or not book.roster.named(self.student):
            yield from self._files(path, book, {self.student}, classroom, set(), sure=False)

    def _from_folder(self, folder: ResultsFolder, child: Child) -> Iterator[str]:
        book = folder.book
        traces = forgetting.traces_of(book.db, child)
        yield from self._files(folder.path, book, traces.names, child.classroom, traces.files)
        for path in forgetting.scrub_backup(folder.path, traces):
            yield f"the child from the backup {path}"
        # If scores.csv is locked it still shows the child, so the gradebook must still say so.
        with book.transaction():
            recordings = forgetting.erase(book.db, traces)
            folder.publish()
            for path in recordings:
                path.unlink()
        book.db.compact()
        self.relabelled += [f"{name}, in {folder.path}" for name in traces.heirs]
        if recordings:
            yield f"{counted(len(recordings), 'recording')} in {folder.path}"
        if traces.decisions:
            yield f"{counted(traces.decisions, 'review decision')} in {folder.path}"
        replaced = len(traces.answers) - traces.shown
        also = f", and {replaced} that later runs had replaced" if replaced else ""
        yield f"{counted(traces.shown, 'answer')} in {folder.path}{also}"

    def _files(
        self,
        folder: Path,
        book: Gradebook,
        names: Collection[str],
        classroom: str | None,
        recordings: Collection[str],
        sure: bool = True,
    ) -> Iterator[str]:
        """`sure` is whether the gradebook has the child, so that any of its files might."""
        place = folder.resolve()
        others = set() if classroom is None else set(book.roster.classes()) - {classroom}
        if sure:
            yield from _from_templates(folder, names, others, recordings)
        usual = {default_path(place, kind, said) for kind in EXPORTS for said in (True, False)}
        for path in dict.fromkeys([*self._strays(place), *book.files.exports()]):
            if not path.is_file():
                continue
            hers = mentions(path, names, others)
            inside = path.is_relative_to(place)
            ours = inside and (path in usual or book.files.is_export(path))
            if ours and (hers or (sure and hers is None)):
                path.unlink()
                yield f"{folder / path.relative_to(place)} (elva can write it again)"
            elif hers:
                self.remaining.append(path)
            elif sure and hers is None:
                self.unchecked.append(path)

    def _strays(self, folder: Path) -> Iterator[Path]:
        own = {folder / name for name in OWN_FILES}
        own |= {folder / BACKUP / name for name in ("run.json", "overrides.jsonl")}
        found = (Path(root, name) for root, _, names in os.walk(folder) for name in sorted(names))
        files = (
            path
            for path in found
            if path not in own and path.suffix.lower() not in AUDIO_SUFFIXES
            if path.parent != folder / PICTURES
            if not (path.name.startswith(".") and path.suffix in (".lock", ".partial", ""))
        )
        yield from itertools.islice(files, _MOST_FILES)
        if next(files, None):
            self.unchecked.append(folder / "...")


def _from_templates(
    folder: Path, names: Collection[str], others: Collection[str], files: Collection[str]
) -> Iterator[str]:
    for path in sorted(folder.glob("manifest-template*.csv")):
        (table,) = read_tables(path, lambda headings: "file" in headings, "a `file` column")
        kept = [
            row
            for row in _rows(table)
            if row.get("class") in others
            or not (row.get("student") in names or row["file"] in files)
        ]
        if not kept:
            path.unlink()
            yield str(path)
        elif len(kept) < len(table.body):
            write_csv(path, table.headings, kept)
            yield f"{counted(len(table.body) - len(kept), 'row')} of {path}"


def _rows(table: Table) -> Iterator[dict[str, str]]:
    return (dict(zip(table.headings, row.cells, strict=False)) for row in table)
