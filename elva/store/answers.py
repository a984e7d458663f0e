"""Answers one at a time, and the machine's scores of them. An earlier score is never dropped."""

import hashlib
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from elva.doubts import DUPLICATE
from elva.errors import InputError
from elva.records import Recording, Response
from elva.storage import write_atomic
from elva.store.codec import LABELS, decode, encode
from elva.store.database import AMONG, Database, listed, now
from elva.store.duplicates import recheck_duplicates
from elva.store.identity import content_of, new_key
from elva.store.reading import SHOWN, find_answer, find_row, select_rows
from elva.store.roster import Roster
from elva.store.rounds import Rounds
from elva.store.rows import Row
from elva.store.versions import keep
from elva.words.items import Item

RECORDINGS = "recordings"


class Answers:
    """Adds, scores and reassigns a gradebook's answers."""

    def __init__(self, db: Database, roster: Roster, rounds: Rounds) -> None:
        self._db, self._roster, self._rounds = db, roster, rounds

    def save_recording(self, sound: bytes, suffix: str) -> Recording:
        """Put `sound` in the folder, in a file named by its content and ends in `suffix`."""
        if not re.fullmatch(r"\.[A-Za-z0-9]{1,8}", suffix):
            raise InputError(f"{suffix!r} is not the ending of a recording's name.")
        name = hashlib.sha256(sound).hexdigest()
        path = self._db.codec.folder / RECORDINGS / name[:2] / f"{name}{suffix.lower()}"
        write_atomic(path, sound)
        return Recording(str(path))

    def add(self, round_id: int, child_id: int | None, response: Response) -> Row:
        """Store one answer, scored or not.

        Sent twice, it is stored once. A new take replaces the child's last one, which is kept.

        Args:
            round_id: The round that it was given in.
            child_id: A child of that round's class, or None if nobody knows.
            response: Its word, task, and recording or transcript. Its other labels are ignored.
        """
        if isinstance(response.audio, Recording) and not response.file:
            response = replace(response, file=Path(response.audio.path).name)
        with self._db.writing():
            response = self._labelled(response, round_id, child_id)
            where = (
                f"a.child_id = ? AND +a.round_id = ? AND +a.word = ? AND +a.task = ? AND {SHOWN}"
            )
            slot = child_id, round_id, response.word, response.task
            takes = self._db.all(f"SELECT id, key, content FROM answers a WHERE {where}", *slot)
            if again := [take for take in takes if take["content"] == content_of(response)]:
                return find_row(self._db, again[0]["key"])
            if takes and response.word and response.task:
                keep(self._db, [take["id"] for take in takes])
                self._db.run(f"UPDATE answers AS a SET shown = 0 WHERE {where}", *slot)
            number = insert_answer(self._db, response, round_id, child_id, next_position(self._db))
            self._db.run(
                "DELETE FROM absences WHERE round_id = ? AND child_id = ?", round_id, child_id
            )
            return select_rows(self._db, "a.id = ?", number)[0]

    def waiting(self) -> list[Row]:
        """The answers that are stored and not yet scored, oldest first."""
        once = "a.id IN (SELECT answer_id FROM scores WHERE status = '')"
        # The last score may be a corrected transcript's.
        last = "(SELECT status FROM scores WHERE answer_id = a.id ORDER BY id DESC LIMIT 1)"
        rows = select_rows(self._db, f"{once} AND '' IN (s.status, {last}) AND {SHOWN}")
        return [row for row in rows if not row.machine.status]

    def undecided(
        self, word: str, task: str, classes: Collection[str] = ()
    ) -> list[tuple[Row, Item]]:
        """The answers to `word` and `task` that have no verdict, each with its round's item.

        They are those of every class, unless `classes` names some.
        """
        where = f"a.word = ? AND a.task = ? AND {SHOWN} AND (? OR k.name {AMONG})"
        with self._db.reading():
            rows = select_rows(self._db, where, word, task, not classes, listed(classes))
            items = self._rounds.item_in_each({row.round_id for row in rows}, word)
        return [(r, items[r.round_id]) for r in rows if r.decision is None and r.round_id in items]

    def add_scores(self, scored: Mapping[str, Response]) -> int:
        """Append new machine scores in one transaction, and return how many were taken.

        Args:
            scored: For each `Row.id`, its `Row.machine` as scored again, with its `scored_by`.
                One is left out if its answer has meanwhile gone, or has another text or item.
        """
        taken = 0
        with self._db.writing():
            for key, response in scored.items():
                try:
                    row, answer = find_row(self._db, key), find_answer(self._db, key)
                except InputError:
                    continue
                known = row.machine
                if (known.word, known.task) != (response.word, response.task) or (
                    known.transcript not in (None, response.transcript)
                ):
                    continue
                own = [
                    *decode(answer["doubts"], list[str]),
                    *[DUPLICATE] * bool(answer["duplicate"]),
                ]
                response = replace(
                    response, reasons=tuple(r for r in response.reasons if r not in own)
                )
                if correction := row.correction:
                    append_score(self._db, answer["id"], response, correction.id)
                else:
                    first = row.first.status in ("", "error", "unmatched")
                    set_score(self._db, answer["id"], response, first=first)
                taken += 1
        return taken

    def scores(self, answer_id: str) -> list[Response]:
        """Every machine score of the answer whose `Row.id` is `answer_id`, oldest first."""
        with self._db.reading():
            number, row = find_answer(self._db, answer_id)["id"], find_row(self._db, answer_id)
            stored = self._db.all("SELECT * FROM scores WHERE answer_id = ? ORDER BY id", number)
        labels = {name: getattr(row.machine, name) for name in LABELS}
        return [
            self._db.codec.decode_response(s["response"], labels) for s in stored if s["status"]
        ]

    def reassign(
        self,
        answer_id: str,
        *,
        child_id: int | None = None,
        round_id: int | None = None,
        rescored: Response | None = None,
        corrected: Response | None = None,
    ) -> Row:
        """Give an answer to another child, round or item. Scoring its file again keeps this.

        Decisions follow it, but a verdict applies only to the word and task that it was given for.

        Args:
            answer_id: A `Row.id`.
            child_id: Its child. For one in another class, it goes to that class's like-named round.
            round_id: Its round.
            rescored: `Row.original` judged again, with the new word and task if they change. With
                an empty status it waits to be scored.
            corrected: Likewise `Row.machine`, if the transcript was corrected.
        """
        with self._db.writing():
            answer, row = find_answer(self._db, answer_id), find_row(self._db, answer_id)
            child_id, round_id = child_id or row.child_id, round_id or row.round_id
            response = rescored or row.original
            if child_id:
                round_id = self._rounds.counterpart(
                    round_id, self._roster.child(child_id).classroom
                )
            known = self._rounds.items(row.round_id, spare=True) | self._rounds.items(
                round_id, spare=True
            )
            if response.word in known:
                self._rounds.add_items(round_id, {response.word: known[response.word]})
            for table, column in (("answers", "id"), ("kept", "answer_id")):
                self._db.run(
                    f"UPDATE {table} SET child_id = ?, round_id = ? WHERE {column} = ?",
                    *(child_id, round_id, answer["id"]),
                )
            self._db.run(
                "UPDATE answers SET word = ?, task = ?, doubts = '[]', reassigned = 1 WHERE id = ?",
                *(response.word, response.task, answer["id"]),
            )
            recheck_duplicates(self._db, [row.child_id, child_id])
            if rescored:
                same_item = (rescored.word, rescored.task) == (answer["word"], answer["task"])
                first = not same_item or row.first.status != "scored"
                set_score(self._db, answer["id"], rescored, first=first)
                if correction := row.correction:
                    edited = corrected or replace(rescored, transcript=correction.transcript)
                    append_score(self._db, answer["id"], edited, correction.id)
            return find_row(self._db, answer_id)

    def _labelled(self, response: Response, round_id: int, child_id: int | None) -> Response:
        given = self._rounds.get(round_id)
        child = self._roster.child(child_id) if child_id else None
        if child and child.classroom != given.classroom:
            raise InputError(f"{child.name} is not in the class that this round belongs to.")
        student = child.name if child else ""
        return replace(response, classroom=given.classroom, wave=given.name, student=student)


def read_as(response: Response) -> str:
    """The labels of `response`, as they are stored to recognise it by."""
    return encode([getattr(response, name) for name in LABELS])


def next_position(db: Database) -> int:
    """The place after the last answer that `db` shows."""
    return int(db.value("SELECT max(position) FROM answers WHERE shown = 1") or 0) + 1


def insert_answer(
    db: Database,
    response: Response,
    round_id: int,
    child_id: int | None,
    position: int,
    *,
    key: str = "",
    origin: tuple[int | None, int | None] = (None, None),
) -> int:
    """Store `response` in `db` as a new answer, and return its number.

    `round_id`, `child_id` and `position` place it. `key` is its id, if it has one already, and
    `origin` is the run and the source that it came from.
    """
    key = key or new_key(response, lambda k: db.value("SELECT 1 FROM answers WHERE key = ?", k))
    number = db.run(
        """INSERT INTO answers (key, position, round_id, child_id, word, task, content, read_as,
        run_id, source_id) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        *(key, position, round_id, child_id, response.word, response.task),
        *(content_of(response), read_as(response), *origin),
    )
    set_score(db, number, response, first=True)
    return number


def append_score(
    db: Database, answer: int, response: Response, correction: int | None = None
) -> int:
    """Log `response` in `db` as a score of that `answer`, or of that `correction` of it."""
    return db.run(
        "INSERT INTO scores (answer_id, correction_id, time, status, response) VALUES (?,?,?,?,?)",
        *(answer, correction, now(), str(response.status), db.codec.encode_response(response)),
    )


def set_score(db: Database, answer: int, response: Response, *, first: bool) -> None:
    """Make `response` the score of that `answer` in `db`, and with `first` its `Row.first` too."""
    score = append_score(db, answer, response)
    db.run(
        """UPDATE answers SET score_id = ?1,
        first_score_id = CASE WHEN ?2 THEN ?1 ELSE first_score_id END WHERE id = ?3""",
        *(score, first, answer),
    )
