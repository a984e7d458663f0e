"""Answers and words as the review pages are sent them."""

from typing import Any

from elva.records import Recording, Status
from elva.store.raters import disagreement, ratings, settlement
from elva.store.rows import Decision, Row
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
    seen = row.correction.id if row.correction else 0  # not even whether a colleague has scored it
    return _said(row) | {"verdict": blind_verdict(row, reviewer), "flags": [], "seen": seen}


def settling_card(row: Row) -> Card:
    """`row` with the ratings that differ, and no machine's score to sway a third person."""
    final = settlement(row)
    given = [*disagreement(row).values(), *filter(None, [final])]
    return _said(row) | {
        "verdict": final.verdict if final else "",
        "verdicts": list(map(_given, given)),
        "flags": [],
        "rubric_reason": final.rubric_reason if final else "",
    }


def answer_card(row: Row) -> Card:
    """`row` with the machine's view and every rater's."""
    answer, decision = row.machine, row.decision
    return _said(row) | {
        "verdict": decision.verdict if decision else "",
        "decided_by": decision.reviewer if decision else "",
        "accepted": bool(decision and decision.accepted),
        "verdicts": list(map(_given, row.verdicts)),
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
    given = ratings(row, blind=True).get(reviewer)
    return given.verdict if given else ""


def latest_decision(row: Row) -> int:
    """The highest `Decision.id` on `row`, which a page sends back as `seen`."""
    return max((decision.id for decision in row.decisions), default=0)


def _given(decision: Decision) -> Card:
    told = ("reviewer", "verdict", "blind", "accepted", "settles")
    return {name: getattr(decision, name) for name in told}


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
