"""Answers and words as the review pages are sent them."""

from typing import Any

from elva.records import Recording, Status
from elva.store.rows import Row
from elva.text import canonical
from elva.words.items import Item

Card = dict[str, Any]

REASONS = {
    "definition": (
        "wrong meaning",
        "vague",
        "circular",
        "part of the meaning",
        "example only",
        "core meaning",
        "synonym",
    ),
    "sentence": (
        "wrong sense",
        "word missing",
        "empty frame",
        "correct but generic",
        "context shows the meaning",
    ),
}


def item_card(item: Item) -> Card:
    """What a rater needs to know of `item`."""
    return {
        "definitions": item.definitions,
        "examples": item.examples,
        "picture": bool(item.picture),
        "description": item.picture_description,
    }


def blind_card(row: Row, reviewer: str) -> Card:
    """`row` with nothing of its scores but the blind verdict of `reviewer`."""
    return _said(row) | {"verdict": blind_verdict(row, reviewer), "flags": []}


def answer_card(row: Row) -> Card:
    """`row` with the machine's view and every rater's."""
    answer, decision = row.machine, row.decision
    return _said(row) | {
        "verdict": decision.verdict if decision else "",
        "decided_by": decision.reviewer if decision else "",
        "accepted": bool(decision and decision.accepted),
        "verdicts": [
            {"reviewer": d.reviewer, "verdict": d.verdict, "blind": d.blind, "accepted": d.accepted}
            for d in row.verdicts
        ],
        "flags": answer.reasons,
        "machine": answer.machine_score if answer.status == Status.SCORED else answer.status,
        "confidence": answer.confidence,
        "scored_by": answer.scored_by,
        "evidence": answer.evidence,
        "plain": canonical(answer.text),
        "rubric_reason": decision.rubric_reason if decision else "",
        "matched_definition": row.cells()["matched_definition"],
    }


def blind_verdict(row: Row, reviewer: str) -> str:
    """What `reviewer` gave `row` without seeing its score, if anything."""
    return next((d.verdict for d in row.verdicts if d.blind and d.reviewer == reviewer), "")


def latest_decision(row: Row) -> int:
    """The highest `Decision.id` on `row`, which a page sends back as `seen`."""
    return max((decision.id for decision in row.decisions), default=0)


def _said(row: Row) -> Card:
    answer = row.machine
    return {
        "id": row.id,
        **{name: getattr(answer, name) for name in ("student", "wave", "word", "task")},
        "class": row.classroom,
        "transcript": answer.transcript or "",
        "corrected_by": row.correction.reviewer if row.correction else "",
        "audio": isinstance(answer.audio, Recording),
        "seen": latest_decision(row),
    }
