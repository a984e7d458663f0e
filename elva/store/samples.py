"""The answers of a blind check. They are drawn once and kept, so every rater gets the same."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass

from elva.records import Status
from elva.store.codec import decode, encode
from elva.store.database import AMONG, Database, listed
from elva.store.raters import ratings
from elva.store.reading import SHOWN, select_rows
from elva.store.rows import Row

USUAL_SIZE = 100
_SETTING = "blind_samples"


@dataclass(frozen=True)
class _Sample:
    size: int = 0  # the most that was asked for, which the gradebook may not have had
    ids: tuple[str, ...] = ()


class Samples:
    """A gradebook has one sample of all its answers, and one for each class that asks."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def size(self, classroom: str | None = None) -> int:
        """The size that was asked of the sample of `classroom`, or 0 if none has been drawn."""
        return self._stored().get(self._scope(classroom), _Sample()).size

    def draw(self, size: int, classroom: str | None = None) -> list[str]:
        """The first `size` ids of the sample of `classroom`, or of every class.

        It gains answers only when more are asked for than before, or when all of its own are gone.
        """
        with self._db.reading() if self._db.read_only else self._db.writing():
            stored, scope = self._stored(), self._scope(classroom)
            sample = stored.get(scope, _Sample())
            left = self._usable(f"a.key {AMONG}", listed(sample.ids))
            ids = [key for key in sample.ids if key in left]
            grows = size > sample.size or not ids
            if grows and (pool := self._usable("(?1 IS NULL OR k.name = ?1)", classroom)):
                drawn = {key for each in stored.values() for key in each.ids}
                others = sorted(pool.keys() - set(ids), key=lambda k: _place(pool[k], drawn))
                added = others[: max(0, size - len(ids))]
                self._save(stored | {scope: _Sample(size, (*sample.ids, *added))})
                ids += added
        return ids[:size]

    def forget(self, answer_ids: Collection[str]) -> None:
        """Take `answer_ids` out of every sample, since an id is a hash of the child's name."""
        if stored := self._stored():
            for scope, sample in stored.items():
                kept = tuple(key for key in sample.ids if key not in answer_ids)
                stored[scope] = _Sample(sample.size, kept)
            self._save(stored)

    def _usable(self, where: str, parameter: str | None) -> dict[str, Row]:
        rows = select_rows(self._db, f"{where} AND {SHOWN}", parameter)
        return {row.id: row for row in rows if can_be_sampled(row)}

    def _scope(self, classroom: str | None) -> str:
        """A class's id, which outlasts its name."""
        return str(self._db.value("SELECT id FROM classes WHERE name = ?", classroom) or "all")

    def _stored(self) -> dict[str, _Sample]:
        stored = self._db.value("SELECT value FROM settings WHERE name = ?", _SETTING)
        return decode(stored or "{}", dict[str, _Sample])

    def _save(self, samples: dict[str, _Sample]) -> None:
        if not self._db.read_only:
            self._db.run("REPLACE INTO settings VALUES (?, ?)", _SETTING, encode(samples))


def can_be_sampled(row: Row) -> bool:
    """Whether the machine gave `row` a score, before any learning, for a rater to check."""
    placed = bool(row.machine.task) and row.machine.status not in (Status.UNMATCHED, "")
    return placed and row.first.status == Status.SCORED


def _place(row: Row, drawn: Collection[str]) -> tuple[bool, bytes]:
    """A random order, after the answers of any check that was begun before samples were kept."""
    begun = row.id not in drawn and bool(ratings(row, blind=True))
    return not begun, hashlib.sha256(row.id.encode()).digest()
