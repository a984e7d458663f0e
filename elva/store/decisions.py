"""People's decisions. They are only ever appended: an undo is one more entry."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from elva.errors import InputError
from elva.records import Response
from elva.store.answers import append_score
from elva.store.codec import encode, storable
from elva.store.database import AMONG, Database, listed, now
from elva.store.identity import checked, same_name
from elva.store.raters import disagreement
from elva.store.reading import SHOWN, decision_of, find_answer, find_row, select_rows
from elva.store.rows import VERDICTS, Decision, Row


class Conflict(InputError):
    """A colleague has decided on the answer, and this rater has not been shown it."""

    def __init__(self, row: Row, theirs: Decision) -> None:
        super().__init__(f"{theirs.reviewer} has already given this answer {describe(theirs)}.")
        self.row = row
        self.theirs = theirs


@dataclass(frozen=True)
class Verdict:
    """A person's standing verdict, with the text that it was given to."""

    answer_id: str
    text: str
    verdict: str  # one of VERDICTS
    blind: bool
    reviewer: str
    counts: bool  # whether it is the one in `scores.csv`
    language: str
    round_id: int
    id: int  # later verdicts have higher ones

    @property
    def score(self) -> int | None:
        """None for DK and NR."""
        return int(self.verdict) if self.verdict.isdigit() else None


def describe(decision: Decision) -> str:
    """What `decision` gave an answer, for a message."""
    if decision.kind == "edit":
        return f"the transcript “{decision.transcript}”"
    if decision.accepted:
        return f"the machine's score {decision.verdict}, accepted in bulk"
    return (
        f"the {'blind ' * decision.blind}{'settling ' * decision.settles}score {decision.verdict}"
    )


class Decisions:
    """A gradebook's log of decisions. A method returns only once its change is on disk."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def decide(
        self,
        answer_id: str,
        reviewer: str,
        verdict: str,
        *,
        rubric_reason: str = "",
        matched_definition: str | None = None,
        blind: bool = False,
        seen: int = 0,
        settles: bool = False,
    ) -> Row:
        """Save a verdict, and return the answer as it now is.

        Args:
            answer_id: A `Row.id`.
            reviewer: Whose verdict it is.
            verdict: One of `VERDICTS`.
            rubric_reason: Why it was given.
            matched_definition: The meaning that the child gave. None leaves the machine's.
            blind: Whether it was given unseen. Such a verdict never replaces a colleague's.
            seen: The highest `Decision.id` on this answer that the reviewer has been shown.
            settles: Whether it settles other people's disagreement. It is then no rating.

        Raises:
            Conflict: It would replace a colleague's decision that is later than `seen`.
        """
        if verdict not in VERDICTS:
            raise InputError(f"A verdict is one of {', '.join(VERDICTS)}.")
        reviewer = storable(reviewer)
        with self._db.writing():
            row = find_row(self._db, answer_id)
            standing = row.decision
            if settles:
                _check_third_person(row, reviewer)
            if not blind:
                differing = standing if standing and standing.verdict != verdict else None
                _check_seen(row, reviewer, seen, differing, row.correction)
            second = blind and any(
                not d.second and (d.reviewer, d.blind) != (reviewer, True) for d in row.verdicts
            )
            given = Decision(reviewer, now(), "verdict", verdict, blind=blind, second=second)
            given = replace(
                given,
                rubric_reason=rubric_reason,
                matched_definition=matched_definition,
                settles=settles,
            )
            append_decision(self._db, find_answer(self._db, answer_id)["id"], given)
            return find_row(self._db, answer_id)

    def accept(self, reviewer: str, shown: Mapping[str, str]) -> list[Row]:
        """Let the machine's scores stand, as one decision of `reviewer`, and return their answers.

        `shown` has the verdict that she saw for each `Row.id`. An answer is left out if it has no
        score, if its score is now another, or if somebody has decided on it.
        """
        with self._db.writing():
            rows = select_rows(self._db, f"a.key {AMONG} AND {SHOWN}", listed(shown))
            batch = 1 + (self._db.value("SELECT max(id) FROM decisions") or 0)
            taken = []
            for row in rows:
                verdict = str(row.score) if row.status == "scored" else str(row.status)
                if row.decision is None and verdict in VERDICTS and verdict == shown[row.id]:
                    given = Decision(storable(reviewer), now(), "verdict", verdict, batch=batch)
                    append_decision(self._db, find_answer(self._db, row.id)["id"], given)
                    taken.append(row.id)
            return select_rows(self._db, f"a.key {AMONG}", listed(taken))

    def correct(
        self,
        answer_id: str,
        reviewer: str,
        rescored: Response,
        *,
        blind: bool = False,
        seen: int = 0,
    ) -> Row:
        """Save a corrected transcript, and return the answer as it now is.

        Args:
            answer_id: A `Row.id`.
            reviewer: Who corrected it.
            rescored: The answer with its new transcript, as the pipeline judged it.
            blind: Whether it was corrected during a blind check.
            seen: As for `decide`, and it raises `Conflict` likewise.
        """
        reviewer = storable(reviewer)
        with self._db.writing():
            row = find_row(self._db, answer_id)
            _check_seen(row, reviewer, seen, row.correction, None if blind else row.decision)
            number = find_answer(self._db, answer_id)["id"]
            edit = Decision(reviewer, now(), "edit", transcript=rescored.transcript, blind=blind)
            append_score(self._db, number, rescored, append_decision(self._db, number, edit))
            return find_row(self._db, answer_id)

    def undo(self, reviewer: str, *, blind: bool = False) -> tuple[Row, Decision]:
        """Take back the last decision of `reviewer`, among her `blind` ones or the others.

        It returns the answer as it now is and the decision, or raises an error that says why not.
        Scores that were accepted together are all taken back.
        """
        reviewer = storable(reviewer)
        with self._db.writing():
            found = self._db.all(
                """SELECT * FROM standing WHERE reviewer = ?
                AND json_extract(decision, '$.blind') = ? ORDER BY id DESC LIMIT 1""",
                *(reviewer, blind),
            )
            if not found:
                raise InputError("There is nothing to undo.")
            mine, number = decision_of(found[0]), found[0]["answer_id"]
            (row,) = select_rows(self._db, "a.id = ?", number)
            if not self._db.value("SELECT shown FROM answers WHERE id = ?", number):
                raise InputError(
                    "Your last decision was on an answer that has been replaced since. "
                    "`elva restore` brings it back."
                )
            later = [d for d in row.decisions if d.id > mine.id and d.reviewer != reviewer]
            if mine.kind == "edit" and later:
                raise InputError(
                    f"Your last decision was a corrected transcript, and {later[-1].reviewer} has "
                    "worked on that answer since. Correct it again to change it."
                )
            if mine.accepted:
                found = self._db.all(
                    """SELECT * FROM standing WHERE reviewer = ?
                    AND json_extract(decision, '$.batch') = ?""",
                    *(reviewer, mine.batch),
                )
            for each in found:
                undoing = Decision(reviewer, now(), "undo")
                append_decision(self._db, each["answer_id"], undoing, undoes=each["id"])
            return find_row(self._db, row.id), mine

    def verdicts(self, word: str, task: str) -> list[Verdict]:
        """Every rater's own standing verdicts on `word` and `task`, in all rounds, oldest first."""
        decided = "a.id IN (SELECT answer_id FROM decisions WHERE word = ? AND task = ?)"
        found = [
            Verdict(
                *(row.id, row.machine.text, d.verdict, d.blind, d.reviewer, d == row.decision),
                *(row.machine.language, row.round_id, d.id),
            )
            for row in select_rows(self._db, f"{decided} AND {SHOWN}", word, task)
            if (row.machine.word, row.machine.task) == (word, task)
            for d in row.verdicts
            if not d.accepted
        ]
        return sorted(found, key=lambda verdict: verdict.id)

    def disagreements(self, classroom: str | None = None) -> list[Row]:
        """The answers of `classroom`, or of all, whose raters disagree. Some may be settled."""
        shared = "SELECT answer_id FROM standing GROUP BY 1 HAVING count(DISTINCT reviewer) > 1"
        where = f"a.id IN ({shared}) AND {SHOWN} AND (?1 IS NULL OR k.name = ?1)"
        return list(filter(disagreement, select_rows(self._db, where, classroom)))

    def known_as(self, reviewer: str) -> str:
        """`reviewer` as she spelt it before, so that `ana` is not a second rater beside `Ana`."""
        name = checked(reviewer, "reviewer")
        known = [each for (each,) in self._db.all("SELECT DISTINCT reviewer FROM standing")]
        alike = (each for each in known if same_name(each) == same_name(name))
        return name if name in known else next(alike, name)

    def listing(self) -> list[tuple[Row, Decision, bool]]:
        """Each decision that has not been undone, with its answer and whether it still applies.

        One does not apply once its answer is replaced, or turns out to be about another word.
        """
        with self._db.reading():
            stored = self._db.all(
                "SELECT d.*, key, shown FROM standing d JOIN answers a ON a.id = d.answer_id"
            )
            numbers = listed({found["answer_id"] for found in stored})
            rows = {row.id: row for row in select_rows(self._db, f"a.id {AMONG}", numbers)}
        return [
            (row, decision, bool(found["shown"]) and decision in row.decisions)
            for found in sorted(stored, key=lambda found: found["id"])
            for row, decision in [(rows[found["key"]], decision_of(found))]
        ]


def append_decision(
    db: Database, answer: int, decision: Decision, undoes: int | None = None
) -> int:
    """Log `decision` on the `answer` with that number in `db`. `undoes` is a decision's id."""
    fields = {name: value for name, value in vars(decision).items() if name != "id"}
    return db.run(
        """INSERT INTO decisions (answer_id, word, task, reviewer, undoes, decision)
        SELECT id, word, task, ?, ?, ? FROM answers WHERE id = ?""",
        *(storable(decision.reviewer), undoes, encode(fields), answer),
    )


def _check_third_person(row: Row, reviewer: str) -> None:
    if not (raters := disagreement(row)):
        raise InputError("Its raters no longer disagree. Reload the page.")
    if reviewer in raters:
        raise InputError(f"{reviewer} rated this answer, so somebody else must settle it.")


def _check_seen(row: Row, reviewer: str, seen: int, *decisions: Decision | None) -> None:
    for decision in decisions:
        if decision and decision.reviewer != reviewer and decision.id > seen:
            raise Conflict(row, decision)
