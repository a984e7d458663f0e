"""Rows from the tables."""

import sqlite3
from collections import defaultdict
from dataclasses import replace
from typing import Any

from elva.doubts import DUPLICATE
from elva.errors import InputError
from elva.store.codec import LABELS, decode, storable
from elva.store.database import AMONG, Database, listed
from elva.store.rows import Decision, Row

_ANSWERS = """
    SELECT a.*, k.name AS classroom, r.name AS wave, coalesce(c.name, '') AS student,
        r.date AS round_date, r.position AS round_position, s.response, f.response AS first
    FROM answers a
    CROSS JOIN rounds r ON r.id = a.round_id
    CROSS JOIN classes k ON k.id = r.class_id
    CROSS JOIN scores s ON s.id = a.score_id
    LEFT JOIN children c ON c.id = a.child_id
    LEFT JOIN scores f ON f.id = a.first_score_id AND f.id != s.id
"""
_DECISIONS = f"""
    SELECT d.*, (
        SELECT response FROM scores WHERE answer_id = d.answer_id AND correction_id = d.id
        ORDER BY id DESC LIMIT 1
    ) AS rescored
    FROM standing d WHERE d.answer_id {AMONG} ORDER BY d.id
"""
# The plus keeps SQLite from choosing the index of everything shown over a narrower one.
SHOWN = "+a.shown = 1"


def select_rows(db: Database, where: str, *parameters: Any) -> list[Row]:
    """The answers `a` in `db` that the SQL condition `where` picks with its `parameters`."""
    with db.reading():
        answers = db.all(f"{_ANSWERS} WHERE {where}", *parameters)
        decided = defaultdict(list)
        for found in db.all(_DECISIONS, listed(answer["id"] for answer in answers)):
            decided[found["answer_id"]].append(found)
    answers.sort(key=lambda answer: answer["position"])
    return [_row(db, answer, decided.get(answer["id"], [])) for answer in answers]


def find_answer(db: Database, key: str) -> sqlite3.Row:
    """The table row in `db` of the shown answer whose `Row.id` is `key`."""
    if found := db.all("SELECT * FROM answers WHERE key = ? AND +shown = 1", storable(key)):
        return found[0]
    raise InputError("That answer is no longer in the results. Reload the page.")


def find_row(db: Database, key: str) -> Row:
    """The shown answer in `db` whose `Row.id` is `key`."""
    with db.reading():
        return select_rows(db, "a.id = ?", find_answer(db, key)["id"])[0]


def decision_of(stored: sqlite3.Row) -> Decision:
    """The decision in `stored`, a row of the table."""
    return replace(decode(stored["decision"], Decision), id=stored["id"])


def _row(db: Database, answer: sqlite3.Row, decided: list[sqlite3.Row]) -> Row:
    labels = {name: answer[name] for name in LABELS}
    machine = original = db.codec.decode_response(answer["response"], labels)
    decisions: list[Decision] = []
    rescored = None
    for stored in decided:
        decision = decision_of(stored)
        if decision.kind == "edit":
            rescored = stored["rescored"]
            decisions = [d for d in decisions if not d.accepted]  # that was a score of other words
        elif (stored["word"], stored["task"]) != (answer["word"], answer["task"]):
            continue
        decisions.append(decision)
    if rescored:
        machine = db.codec.decode_response(rescored, labels)
    if answer["doubts"] != "[]" and not any(decision.verdict for decision in decisions):
        machine = machine.flagged(*decode(answer["doubts"], list[str]))
    if answer["duplicate"]:
        machine = machine.flagged(DUPLICATE)
    elif answer["duplicate"] == 0 and DUPLICATE in machine.reasons:
        machine = replace(machine, reasons=tuple(r for r in machine.reasons if r != DUPLICATE))
    return Row(
        answer["key"],
        original,
        machine,
        tuple(decisions),
        answer["child_id"],
        answer["round_id"],
        answer["round_date"],
        answer["round_position"],
        db.codec.decode_response(answer["first"], labels) if answer["first"] else None,
    )
