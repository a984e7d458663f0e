"""A row of results: the machine's view of an answer, with people's decisions laid over it."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from elva.records import Recording, Response
from elva.store.overrides import Decision, standing
from elva.tables import key_of

COLUMNS = (
    *("file", "student", "wave", "word", "task", "status", "language", "transcript", "score"),
    *("machine_score", "confidence", "needs_review", "reason", "human_score", "reviewer"),
    *("reviewed_at", "rubric_reason", "matched_definition", "start", "end"),
)
CHANGED = "A person scored an earlier version of this answer. It has changed since."


@dataclass(frozen=True)
class Row:
    id: str
    original: Response
    machine: Response  # as `original`, but for the edited transcript if there is one
    decision: Decision | None
    edited: bool

    @property
    def status(self) -> str:
        if self.decision is None:
            return self.machine.status
        return "scored" if self.decision.verdict.isdigit() else self.decision.verdict

    @property
    def score(self) -> int | None:
        if self.decision is None:
            return self.machine.score
        return int(self.decision.verdict) if self.status == "scored" else 0

    @property
    def needs_review(self) -> bool:
        return self.decision is None and self.machine.needs_review

    def cells(self) -> dict[str, Any]:
        """The row as `scores.csv` has it, followed by its input's other columns."""
        answer, decision = self.machine, self.decision
        span = answer.audio if isinstance(answer.audio, Recording) else None
        own = {
            **{name: getattr(answer, name) for name in COLUMNS[:5]},
            "status": self.status,
            "language": answer.language,
            "transcript": answer.transcript or "",
            "score": self.score,
            "machine_score": answer.machine_score,
            "confidence": answer.confidence,
            "needs_review": self.needs_review,
            "reason": " ".join(answer.reasons),
            "human_score": self.score if decision else None,
            "reviewer": decision.reviewer if decision else "",
            "reviewed_at": decision.time if decision else "",
            "rubric_reason": (decision or answer).rubric_reason,
            "matched_definition": (decision and decision.matched_definition)
            or answer.matched_definition,
            "start": span.start if span else None,
            "end": span.end if span else None,
        }
        taken = {key_of(name) for name in own}
        return own | {f"input_{k}" if key_of(k) in taken else k: v for k, v in answer.extra.items()}


def answer_ids(responses: Sequence[Response]) -> list[str]:
    """`ITEM-CONTENT-N`. It outlasts rescoring and renaming, but not another recording or text."""
    seen = Counter[str]()
    ids = []
    for r in responses:
        content = (r.audio_digest or r.file) if r.file else r.transcript
        stem = f"{_short((r.student, r.wave, r.word, r.task))}-{_short(content)}"
        ids.append(f"{stem}-{seen[stem]}")
        seen[stem] += 1
    return ids


def _short(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def rescored_fields(response: Response) -> dict[str, Any]:
    names = ("status", "reasons", "language", "machine_score", "confidence", "matched_definition")
    return {name: getattr(response, name) for name in names}


def merge(
    responses: Sequence[Response], decisions: Sequence[Decision], rescored: dict[str, Any]
) -> list[Row]:
    """`rescored` holds the latest run's view of the transcripts that were edited before it."""
    stacks = standing(decisions)
    ids = answer_ids(responses)
    orphaned = {key.partition("-")[0] for key in stacks.keys() - set(ids) if stacks[key]}
    rows = []
    for answer_id, response in zip(ids, responses, strict=True):
        stack = stacks.get(answer_id, [])
        verdict = next((d for d in reversed(stack) if d.kind == "verdict"), None)
        edit = next((d for d in reversed(stack) if d.kind == "edit"), None)
        machine = response
        if edit and edit.rescored:
            stored = rescored.get(answer_id, {})
            fields = stored["fields"] if stored.get("text") == edit.transcript else edit.rescored
            fields = fields | {"reasons": tuple(fields["reasons"])}
            machine = replace(response, transcript=edit.transcript, answer=None, **fields)
        elif not stack and answer_id.partition("-")[0] in orphaned:
            machine = response.flagged(CHANGED)
        rows.append(Row(answer_id, response, machine, verdict, edit is not None))
    return rows
