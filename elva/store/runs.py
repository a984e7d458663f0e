"""Storing what the machine made of one input, in place of what is shown or beside it."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from elva.records import Response
from elva.store.database import AMONG, Database, listed
from elva.store.filing import Filing, Run
from elva.store.reading import select_rows
from elva.store.repeats import repeat_notes
from elva.store.roster import Roster
from elva.store.rounds import Rounds
from elva.store.rows import Decision, Row
from elva.store.versions import Version, Versions

__all__ = ["Outcome", "Rescore", "Run", "Runs"]

Rescore = Callable[[Response, str], Response]


@dataclass(frozen=True)
class Outcome:
    """What storing a run did."""

    rows: list[Row]  # the run's own answers
    replaced: Version | None = None
    gone: int = 0  # how many of the replaced answers are no longer shown at all
    followed: int = 0  # decisions on answers that now have another id, wave or class
    left_behind: list[tuple[Row, Decision]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Runs:
    """A gradebook's runs."""

    def __init__(self, db: Database, roster: Roster, rounds: Rounds, versions: Versions) -> None:
        self._db, self._roster, self._rounds, self._versions = db, roster, rounds, versions

    def store(self, run: Run, *, add: bool = False, rescore: Rescore | None = None) -> Outcome:
        """Store all of a run, or none of it.

        Args:
            run: The answers, as scored.
            add: Keep showing what is there. Otherwise it is replaced, and kept as a version.
            rescore: Judges an answer with a transcript that a person corrected earlier. It is
                called before anything is locked. Without it, those keep their last score.
        """
        rescored: dict[tuple[int, str], Response] = {}
        if rescore:
            with self._db.reading():
                corrected = Filing(self._db, self._roster, self._rounds, run, add).corrected()
            rescored = {(n, text): rescore(run.responses[n], text) for n, text in corrected}
        with self._db.writing():
            filing = Filing(self._db, self._roster, self._rounds, run, add)
            version = filing.file(rescored)
            model = self._db.codec.relative(run.model or "") or None
            self._db.run("REPLACE INTO settings VALUES ('model', ?)", json.dumps(model))
            rows = select_rows(self._db, f"a.id {AMONG}", listed(filing.filed))
            if add and (new := sorted(set(filing.filed) - set(filing.recognised()))):
                added = self._db.all(
                    f"SELECT key, source_id FROM answers WHERE id {AMONG}", listed(new)
                )
                keys = {key for key, _ in added}
                fresh = [row for row in rows if row.id in keys]
                filing.notes += repeat_notes(self._db, self._rounds, fresh, added[0]["source_id"])
            return Outcome(
                rows,
                self._versions.get(version) if version else None,
                len(filing.hidden),
                filing.followed(),
                filing.left_behind(),
                list(dict.fromkeys(filing.notes)),
            )

    def decisions_on(self, run: Run) -> int:
        """How many decisions here would follow the answers of `run`, if it were stored."""
        with self._db.reading():
            if not self._db.value("SELECT 1 FROM standing LIMIT 1"):
                return 0
            same = Filing(self._db, self._roster, self._rounds, run, False).recognised()
            count = f"SELECT count(*) FROM standing WHERE answer_id {AMONG}"
            return int(self._db.value(count, listed(same)))

    def about(self, classroom: str | None = None) -> dict[str, str]:
        """What made the scores that `classroom` shows, or that every class does."""
        rounds = [known.id for known in self._rounds.all(classroom)]
        found: dict[str, dict[str, None]] = {}
        for (about,) in self._db.all(
            f"""SELECT about FROM runs WHERE id IN (SELECT run_id FROM answers
            WHERE round_id {AMONG} AND +shown) ORDER BY id""",
            listed(rounds),
        ):
            for name, value in json.loads(about).items():
                found.setdefault(name, {})[value] = None
        return {name: ", ".join(values) for name, values in found.items()}

    def days(self, classroom: str) -> list[str]:
        """The local days, as YYYY-MM-DD, of the runs whose answers `classroom` shows.

        Format 1 kept neither a run's source nor its time, so its answers give none.
        """
        found = self._db.all(
            f"""SELECT DISTINCT date(time, 'localtime') AS day FROM runs WHERE id IN (SELECT run_id
            FROM answers WHERE round_id {AMONG} AND +shown AND +source_id) ORDER BY day""",
            listed(known.id for known in self._rounds.all(classroom)),
        )
        return [day for (day,) in found]

    def options_of(self, answer_id: str) -> dict[str, Any]:
        """The arguments, `model` among them, of the pipeline that scored the answer `answer_id`."""
        stored = self._db.value(
            "SELECT options FROM runs r JOIN answers a ON a.run_id = r.id WHERE a.key = ?",
            answer_id,
        )
        return {**json.loads(stored or "{}"), "model": self.model_of(answer_id)}

    def model_of(self, answer_id: str) -> str | None:
        """The folder of the model that scored the answer `answer_id`, or None for the built-in."""
        model = self._db.value(
            """SELECT coalesce(
                (SELECT model FROM runs r JOIN answers a ON a.run_id = r.id WHERE a.key = ?),
                (SELECT json_extract(value, '$') FROM settings WHERE name = 'model')
            )""",
            answer_id,
        )
        return self._db.codec.absolute(model) if model else None
