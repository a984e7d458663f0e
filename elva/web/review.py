"""What a reviewer sees and decides, apart from how it is served."""

import hashlib
import threading
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from elva import metrics
from elva.errors import ElvaError, InputError
from elva.intake.responses import MAX_ANSWER_CHARACTERS
from elva.records import Recording
from elva.reports.folder import ResultsFolder
from elva.store.overrides import VERDICTS, Decision, now, read_decisions, standing
from elva.store.rows import Row, rescored_fields
from elva.training.vocabulary.evaluation import without_nan
from elva.words.items import RUBRIC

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


@dataclass
class Review:
    """With `blind`, it shows a random sample of that many answers, and nothing of their scores."""

    folder: ResultsFolder
    reviewer: str
    blind: int = 0
    _publisher: "Publisher" = field(init=False)

    def __post_init__(self) -> None:
        self._publisher = Publisher(self.folder)

    def rows(self) -> list[Row]:
        rows = self.folder.rows()
        if self.blind:
            # Ordered by a hash, so that the sample is the same when the review is opened again.
            scored = (row for row in rows if row.original.status == "scored")
            return sorted(scored, key=lambda r: hashlib.sha256(r.id.encode()).digest())[
                : self.blind
            ]
        matched = (row for row in rows if row.machine.task and row.machine.status != "unmatched")
        return sorted(matched, key=_certainty)

    def row(self, answer_id: str) -> Row:
        if found := [row for row in self.rows() if row.id == answer_id]:
            return found[0]
        raise InputError("That answer is no longer in the results. Reload the page.")

    def state(self) -> dict[str, Any]:
        blind = self._blind_verdicts()
        return {
            "reviewer": self.reviewer,
            "blind": bool(self.blind),
            "rubric": RUBRIC,
            "reasons": REASONS,
            "items": {
                word: {
                    "definitions": item.definitions,
                    "examples": item.examples,
                    "picture": bool(item.picture),
                    "description": item.picture_description,
                }
                for word, item in self.folder.load().items.items()
            },
            "answers": [self._shown(row, blind) for row in self.rows()],
            "agreement": self.agreement() if self.blind else None,
        }

    def decide(self, answer_id: str, verdict: str, reason: str, definition: str) -> dict[str, Any]:
        if verdict not in VERDICTS:
            raise InputError(f"A verdict is one of {', '.join(VERDICTS)}.")
        fields = {"verdict": verdict, "rubric_reason": reason, "matched_definition": definition}
        return self._record(self.row(answer_id), **fields)

    def edit(self, answer_id: str, transcript: str) -> dict[str, Any]:
        if len(transcript) > MAX_ANSWER_CHARACTERS:
            raise InputError(f"A transcript is limited to {MAX_ANSWER_CHARACTERS:,} characters.")
        row = self.row(answer_id)
        rescored = rescored_fields(self.folder.load().rescore(row.machine, transcript))
        return self._record(row, kind="edit", transcript=transcript, rescored=rescored)

    def undo(self) -> dict[str, Any]:
        """Take back this reviewer's latest decision that nobody has built on."""
        decisions = read_decisions(self.folder.overrides_file)
        tops = {id(stack[-1]) for stack in standing(decisions).values() if stack}
        rows = {row.id: row for row in self.rows()}
        for decision in reversed(decisions):
            mine = (decision.reviewer, decision.blind) == (self.reviewer, bool(self.blind))
            if mine and id(decision) in tops and decision.answer_id in rows:
                return self._record(rows[decision.answer_id], kind="undo")
        raise InputError("There is nothing to undo.")

    def agreement(self) -> dict[str, Any] | None:
        """The machine against blind verdicts, without DK and NR."""
        verdicts = self._blind_verdicts()
        rated = [(r, verdicts[r.id]) for r in self.rows() if verdicts.get(r.id, "").isdigit()]
        if not rated:
            return None
        human = np.array([int(verdict) for _, verdict in rated])
        machine = np.array([row.original.machine_score for row, _ in rated])
        children = [row.original.student for row, _ in rated]
        return dict(without_nan(metrics.agreement(human, machine, children)))

    def finish(self) -> str:
        """Bring `scores.csv` up to date, and return why it could not be, if so."""
        return self._publisher.publish(wait=None)

    def _record(self, row: Row, **fields: Any) -> dict[str, Any]:
        student, blind = row.machine.student, bool(self.blind)
        self.folder.decide(Decision(row.id, student, self.reviewer, now(), blind=blind, **fields))
        return {
            "answer": self._shown(self.row(row.id), self._blind_verdicts()),
            "agreement": self.agreement() if blind else None,
            "warning": self._publisher.publish(wait=0.5),
        }

    def _blind_verdicts(self) -> dict[str, str]:
        stacks = standing(read_decisions(self.folder.overrides_file)).values()
        return {d.answer_id: d.verdict for stack in stacks for d in stack if d.blind and d.verdict}

    def _shown(self, row: Row, blind_verdicts: dict[str, str]) -> dict[str, Any]:
        answer = row.machine
        shown = {
            "id": row.id,
            **{name: getattr(answer, name) for name in ("student", "wave", "word", "task")},
            "transcript": answer.transcript or "",
            "audio": isinstance(answer.audio, Recording),
        }
        if self.blind:
            return shown | {"verdict": blind_verdicts.get(row.id, ""), "flags": []}
        cells = row.cells()
        return shown | {
            "verdict": row.decision.verdict if row.decision else "",
            "flags": answer.reasons,
            "machine": answer.machine_score if answer.status == "scored" else answer.status,
            "confidence": answer.confidence,
            "rubric_reason": row.decision.rubric_reason if row.decision else "",
            "matched_definition": cells["matched_definition"],
        }


def _certainty(row: Row) -> tuple[bool, float]:
    answer = row.machine
    unscored = 0.0 if answer.needs_review else 1.0
    return not answer.needs_review, unscored if answer.confidence is None else answer.confidence


class Publisher:
    """Rewrites `scores.csv` beside the review, so that a large one never holds up a key press."""

    def __init__(self, folder: ResultsFolder) -> None:
        self._folder = folder
        self._turn = threading.Lock()
        self._stale = False
        self._problem = ""

    def publish(self, wait: float | None) -> str:
        self._stale = True
        thread = threading.Thread(target=self._write)
        thread.start()
        thread.join(wait)
        return self._problem

    def _write(self) -> None:
        with self._turn:
            if not self._stale:
                return
            self._stale = False
            try:
                with self._folder.writing():
                    self._folder.publish()
                self._problem = ""
            except ElvaError as error:
                self._problem = str(error)
