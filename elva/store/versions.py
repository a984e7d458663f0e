"""What a later run replaced. It is kept, with its decisions, and can be brought back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from elva.errors import InputError
from elva.store.database import AMONG, Database, listed, now
from elva.store.duplicates import recheck_duplicates

_KEPT = "position, round_id, child_id, word, task, read_as, run_id, source_id, score_id"


@dataclass(frozen=True)
class Version:
    """The answers that were shown until something replaced them."""

    number: int
    replaced_at: str
    whole: bool  # all that was shown, or only some answers
    answers: int
    children: int
    sources: tuple[str, ...]
    rounds: tuple[str, ...]  # each as its class and name


def keep(db: Database, answers: Sequence[int] | None = None) -> int:
    """Keep those `answers` of `db` as they are now, or all that it shows. Returns the version."""
    where, chosen = ("shown = 1", ()) if answers is None else (f"id {AMONG}", (listed(answers),))
    rounds = db.all(
        f"""SELECT id, date, position, words, spare_words FROM rounds
        WHERE id IN (SELECT round_id FROM answers WHERE {where})""",
        *chosen,
    )
    number = db.run(
        "INSERT INTO versions (time, whole, rounds) VALUES (?, ?, ?)",
        *(now(), answers is None, json.dumps([list(found) for found in rounds])),
    )
    db.run(f"INSERT INTO kept SELECT ?, id, {_KEPT} FROM answers WHERE {where}", number, *chosen)
    return number


def drop_if_unchanged(db: Database, number: int) -> bool:
    """Drop the version `number` if `db` still shows all of it as it was, and say whether it did."""
    changed = db.value(
        """SELECT 1 FROM kept k JOIN answers a ON a.id = k.answer_id WHERE version_id = ? AND NOT (
            a.shown AND a.round_id = k.round_id AND a.child_id IS k.child_id
            AND a.score_id = k.score_id
        ) LIMIT 1""",
        number,
    )
    if not changed:
        db.run("DELETE FROM versions WHERE id = ?", number)
        # Nobody was told this number, so the next version takes it, and the list has no gaps.
        db.run("UPDATE sqlite_sequence SET seq = ?1 - 1 WHERE name='versions' AND seq = ?1", number)
    return not changed


class Versions:
    """A gradebook's replaced results."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Version]:
        """Oldest first."""
        with self._db.reading():
            return [self.get(n) for (n,) in self._db.all("SELECT id FROM versions ORDER BY id")]

    def get(self, number: int) -> Version:
        """The version `number`."""
        with self._db.reading():
            found = self._db.all("SELECT * FROM versions WHERE id = ?", min(number, 2**62))
            if not found:
                raise InputError(f"There is no version {number}. `elva restore FOLDER` lists them.")
            mine = "FROM kept WHERE version_id = ?"
            (counts,) = self._db.all(f"SELECT count(*), count(DISTINCT child_id) {mine}", number)
            sources = self._db.all(
                f"SELECT paths FROM sources WHERE id IN (SELECT source_id {mine})", number
            )
            rounds = self._db.all(
                f"""SELECT trim(k.name || ' ' || r.name) FROM rounds r JOIN classes k
                ON k.id = r.class_id WHERE r.id IN (SELECT round_id {mine}) ORDER BY r.position""",
                number,
            )
        paths = (path for (stored,) in sources for path in self._db.codec.decode_paths(stored))
        return Version(
            *(number, found[0]["time"], bool(found[0]["whole"]), counts[0], counts[1]),
            tuple(dict.fromkeys(map(str, paths))),
            tuple(name for (name,) in rounds if name),
        )

    def set_aside(self, round_ids: Sequence[int]) -> Version | None:
        """Stop showing the rounds `round_ids`. Returns the version that keeps their answers."""
        with self._db.writing():
            rounds = listed(round_ids)
            self._db.run(f"UPDATE rounds SET planned = 0 WHERE id {AMONG}", rounds)
            theirs = f"round_id {AMONG} AND +shown"
            numbers = [n for (n,) in self._db.all(f"SELECT id FROM answers WHERE {theirs}", rounds)]
            if not numbers:
                return None
            version = keep(self._db, numbers)
            self._db.run(f"UPDATE answers SET shown = 0 WHERE {theirs}", rounds)
            return self.get(version)

    def restore(self, number: int, *, add: bool = False) -> Version | None:
        """Show the version `number` again, and return the version that this in turn replaces.

        With `add`, what is shown stays, but for answers by the same child to the same item in the
        same round. A version of only some answers is always brought back in that way.
        """
        with self._db.writing():
            whole = self.get(number).whole and not add
            if whole:
                replaced = keep(self._db)
                self._db.run("UPDATE answers SET shown = 0 WHERE shown = 1")
            else:
                rivals = self._db.all(
                    """SELECT DISTINCT a.id FROM kept k CROSS JOIN answers a
                    WHERE k.version_id = ? AND +a.shown AND (a.id = k.answer_id OR (
                        a.child_id = k.child_id AND +a.round_id = k.round_id
                        AND +a.word = k.word AND +a.task = k.task
                    ))""",
                    number,
                )
                numbers = [answer for (answer,) in rivals]
                replaced = keep(self._db, numbers)
                self._db.run(f"UPDATE answers SET shown = 0 WHERE id {AMONG}", listed(numbers))
            self._db.run(
                f"""UPDATE answers SET shown = 1, ({_KEPT}) = (
                    SELECT {_KEPT} FROM kept WHERE version_id = ?1 AND answer_id = answers.id
                ) WHERE id IN (SELECT answer_id FROM kept WHERE version_id = ?1)""",
                number,
            )
            self._restore_rounds(number, whole)
            marked = self._db.all("SELECT DISTINCT child_id FROM answers WHERE duplicate NOTNULL")
            recheck_duplicates(self._db, (child for (child,) in marked))
            return None if drop_if_unchanged(self._db, replaced) else self.get(replaced)

    def _restore_rounds(self, number: int, whole: bool) -> None:
        stored = json.loads(self._db.value("SELECT rounds FROM versions WHERE id = ?", number))
        for round_id, date, position, words, spare in stored:
            if whole:
                self._db.run(
                    "UPDATE rounds SET date=?, position=?, words=?, spare_words=? WHERE id = ?",
                    *(date, position, words, spare, round_id),
                )
            else:
                self._db.run(
                    "UPDATE rounds SET words = json_patch(?, words) WHERE id = ?", words, round_id
                )
