"""A results folder's gradebook: classes, children, rounds, answers, scores and decisions."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from elva.store.answers import Answers
from elva.store.codec import encode
from elva.store.database import AMONG, FILE_NAME, Database, listed
from elva.store.decisions import Decisions
from elva.store.files import Files
from elva.store.opening import open_database
from elva.store.reading import SHOWN, find_row, select_rows
from elva.store.roster import Roster
from elva.store.rounds import Rounds
from elva.store.rows import COLUMNS, Row, input_column
from elva.store.runs import Runs
from elva.store.samples import Samples
from elva.store.versions import Versions

_WINDOW = 5_000


class Gradebook:
    """Threads and processes may share one. Every change is on disk when its method returns.

    Attributes:
        roster: Classes and children.
        rounds: Rounds, their words and absences, and named word lists.
        answers: Single answers, recordings and machine scores.
        decisions: Verdicts, corrected transcripts and undoing.
        samples: The answers of blind checks.
        runs: Whole inputs, as `elva score` brings them.
        versions: What runs have replaced.
        files: The inputs of its runs, and the exports written from it.
    """

    def __init__(self, db: Database) -> None:
        self.db = db
        self.rounds = Rounds(db)
        self.roster = Roster(db, self.rounds)
        self.answers = Answers(db, self.roster, self.rounds)
        self.decisions = Decisions(db)
        self.samples = Samples(db)
        self.files = Files(db)
        self.versions = Versions(db)
        self.runs = Runs(db, self.roster, self.rounds, self.versions)

    @classmethod
    def open(cls, folder: str | Path, *, create: bool = False, upgrade: bool = True) -> Self:
        """Open a gradebook.

        Args:
            folder: The results folder.
            create: Start one if the folder has none.
            upgrade: Upgrade a folder of format 1. Without it, such a folder is only read.
        """
        return cls(open_database(Path(folder), create, upgrade))

    @staticmethod
    def exists(folder: Path) -> bool:
        """Whether `folder` holds results, in any format."""
        return any((folder / name).is_file() for name in (FILE_NAME, "run.json", "overrides.jsonl"))

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Make all of the changes inside, or none. Other writers wait, so run no model in it."""
        with self.db.writing():
            yield

    def row(self, answer_id: str) -> Row:
        """The answer whose `Row.id` is `answer_id`."""
        return find_row(self.db, answer_id)

    def rows(
        self,
        classroom: str | None = None,
        *,
        round_id: int | None = None,
        child_id: int | None = None,
        word: str | None = None,
    ) -> list[Row]:
        """The answers of a `classroom`, a `round_id`, a `child_id` or a `word`, as they came."""
        filters = {
            "a.round_id IN (SELECT rounds.id FROM rounds JOIN classes ON classes.id = class_id "
            "WHERE classes.name = ?)": classroom,
            "a.round_id = ?": round_id,
            "a.child_id = ?": child_id,
            "a.word = ?": word,
        }
        given = {sql: value for sql, value in filters.items() if value is not None}
        return select_rows(self.db, " AND ".join([SHOWN, *given]), *given.values())

    def rows_with(self, answer_ids: Iterable[str]) -> list[Row]:
        """The answers whose `Row.id` is among `answer_ids`, and that are still shown."""
        return select_rows(self.db, f"a.key {AMONG} AND {SHOWN}", listed(answer_ids))

    def stream(self) -> Iterator[Row]:
        """All the answers, a window at a time, so that neither memory nor a writer is held up."""
        last = self.db.value("SELECT max(position) FROM answers WHERE shown = 1") or 0
        for start in range(0, last + 1, _WINDOW):
            where = "a.shown = 1 AND a.position >= ? AND a.position < ?"
            yield from select_rows(self.db, where, start, start + _WINDOW)

    def count(self, at_most: int = -1) -> int:
        """How many answers are shown, counting no further than `at_most`."""
        shown = "SELECT 1 FROM answers WHERE shown = 1 LIMIT ?"
        return int(self.db.value(f"SELECT count(*) FROM ({shown})", at_most))

    def columns(self) -> list[str]:
        """The headings of `scores.csv`."""
        found = self.db.all(
            """SELECT DISTINCT e.key
            FROM answers a CROSS JOIN scores s ON s.id = a.score_id
            CROSS JOIN json_each(s.response, '$.extra') e WHERE a.shown = 1"""
        )
        return list(dict.fromkeys([*COLUMNS, *(input_column(name) for (name,) in found)]))

    def settings(self) -> dict[str, Any]:
        """This gradebook's settings, such as `model` (a folder, or None) and `learning`."""
        found = {n: json.loads(v) for n, v in self.db.all("SELECT name, value FROM settings")}
        if found.get("model"):
            found["model"] = self.db.codec.absolute(found["model"])
        return found

    def update_settings(self, **values: Any) -> None:
        """Set some settings to `values` that JSON can hold."""
        if values.get("model"):
            values["model"] = self.db.codec.relative(str(values["model"]))
        with self.db.writing():
            for name, value in values.items():
                self.db.run("REPLACE INTO settings VALUES (?, ?)", name, encode(value))
