"""What a reviewer sees and decides, apart from how it is served."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from elva import metrics
from elva.errors import InputError
from elva.intake.responses import MAX_ANSWER_CHARACTERS
from elva.pipelines.core import Stage
from elva.pipelines.corrections import correct
from elva.pipelines.presets import scoring_pipeline
from elva.records import Recording, Response
from elva.reports.folder import ResultsFolder
from elva.store.decisions import Conflict, describe
from elva.store.rows import Row
from elva.training.vocabulary.evaluation import without_nan
from elva.web.publisher import Publisher
from elva.words.items import RUBRIC, Item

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
    """One person's review of a results folder.

    Attributes:
        folder: The results.
        reviewer: The name that is saved with each decision.
        blind: If not 0, it shows a random sample of that many answers, and nothing of their scores.
        classroom: The one class to review, or None for all.
        pipeline: What scores a corrected transcript. By default, the one that scored the answer.
    """

    folder: ResultsFolder
    reviewer: str
    blind: int = 0
    classroom: str | None = None
    pipeline: Stage[Response] | None = None
    _publisher: Publisher = field(init=False)
    _seen: dict[str, int] = field(init=False, default_factory=dict)  # the last decision shown
    _sample: list[str] = field(init=False, default_factory=list)
    _built: tuple[object, Stage[Response]] | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        self._publisher = Publisher(self.folder)

    def rows(self) -> list[Row]:
        """The answers to review, in order."""
        rows = self.folder.book.rows(self.classroom)
        if not self.blind:
            return sorted(filter(_is_matched, rows), key=_certainty)
        # Ordered by a hash, so that the sample is the same when the review is opened again.
        scored = (row for row in rows if row.original.status == row.first.status == "scored")
        rows = sorted(scored, key=lambda r: hashlib.sha256(r.id.encode()).digest())[: self.blind]
        self._sample = [row.id for row in rows]
        return rows

    def row(self, answer_id: str) -> Row:
        """The answer `answer_id`, if it is one of this review's."""
        row = self.folder.book.row(answer_id)
        if self.blind and answer_id not in self._sample:
            self.rows()
        ours = answer_id in self._sample if self.blind else _is_matched(row)
        if ours and self.classroom in (None, row.classroom):
            return row
        raise InputError("That answer is no longer in the results. Reload the page.")

    def item(self, row: Row) -> Item | None:
        """The word of `row`, as its round has it."""
        found = self.folder.book.rounds.item_in_each([row.round_id], row.machine.word)
        return found.get(row.round_id)

    def state(self) -> dict[str, Any]:
        """All that the page shows."""
        rows, rounds = self.rows(), self.folder.book.rounds
        lists = {number: rounds.items(number, spare=True) for number in {r.round_id for r in rows}}
        items = {word: item for number in sorted(lists) for word, item in lists[number].items()}
        answers = [self._shown(row) for row in rows]
        for row, answer in zip(rows, answers, strict=True):
            own = lists[row.round_id].get(row.machine.word)
            if own and own != items[own.word]:  # two rounds teach two senses of one word
                answer["item"] = _described(own)
        return {
            "reviewer": self.reviewer,
            "blind": bool(self.blind),
            "rubric": RUBRIC,
            "reasons": REASONS,
            "items": {word: _described(item) for word, item in items.items()},
            "answers": answers,
            "agreement": self.agreement() if self.blind else None,
        }

    def decide(self, answer_id: str, verdict: str, reason: str, definition: str) -> dict[str, Any]:
        """Save a `verdict` on `answer_id`, with its rubric `reason` and the `definition` given.

        It raises `Conflict` once, if that would replace a colleague's decision unseen.
        """
        self.row(answer_id)
        row = self.folder.book.decisions.decide(
            answer_id,
            self.reviewer,
            verdict,
            rubric_reason=reason,
            matched_definition=definition or None,
            blind=bool(self.blind),
            seen=self._seen.get(answer_id, 0),
        )
        return self._saved(row)

    def edit(self, answer_id: str, transcript: str) -> dict[str, Any]:
        """Correct the `transcript` of `answer_id`, and score it again. It may raise `Conflict`."""
        if len(transcript) > MAX_ANSWER_CHARACTERS:
            raise InputError(f"A transcript is limited to {MAX_ANSWER_CHARACTERS:,} characters.")
        row = self.row(answer_id)
        rescored = correct(self._pipeline_for(row), row.original, transcript)
        seen = self._seen.get(answer_id, 0)
        decisions = self.folder.book.decisions
        return self._saved(
            decisions.correct(answer_id, self.reviewer, rescored, blind=bool(self.blind), seen=seen)
        )

    def undo(self) -> dict[str, Any]:
        """Take back this reviewer's last decision, or say why not."""
        row, undone = self.folder.book.decisions.undo(self.reviewer, blind=bool(self.blind))
        told = f"Undone: {describe(undone)} for {row.machine.student}, {row.machine.word}."
        if not self.blind and row.decision and row.decision.reviewer != self.reviewer:
            told += f" {row.decision.reviewer}'s score of {row.decision.verdict} stands."
        return self._saved(row) | {"undone": told}

    def conflict(self, error: Conflict) -> dict[str, Any]:
        """What to show for `error`. Once it is shown, the same request goes through."""
        return {"error": str(error), "conflict": True, "answer": self._shown(error.row)}

    def agreement(self) -> dict[str, Any] | None:
        """The machine, before it learnt from anyone, against this reviewer's blind scores."""
        if not self._sample:
            self.rows()
        rows = self.folder.book.rows_with(self._sample)
        rated = [(row, verdict) for row in rows if (verdict := self._blind_verdict(row)).isdigit()]
        rated = [(row, verdict) for row, verdict in rated if row.first.machine_score is not None]
        if not rated:
            return None
        human = np.array([int(verdict) for _, verdict in rated])
        machine = np.array([row.first.machine_score for row, _ in rated])
        children = [str(row.child_id) for row, _ in rated]
        return dict(without_nan(metrics.agreement(human, machine, children)))

    def finish(self) -> str:
        """Bring `scores.csv` up to date, and return why it could not be, if so."""
        return self._publisher.finish()

    def _pipeline_for(self, row: Row) -> Stage[Response]:
        if self.pipeline is not None:
            return self.pipeline
        book = self.folder.book
        wanted = book.rounds.items(row.round_id, spare=True), book.runs.options_of(row.id)
        if self._built is None or self._built[0] != wanted:
            self._built = wanted, scoring_pipeline(wanted[0], **wanted[1])
        return self._built[1]

    def _saved(self, row: Row) -> dict[str, Any]:
        return {
            "answer": self._shown(row),
            "agreement": self.agreement() if self.blind else None,
            "warning": self._publisher.soon(),
        }

    def _blind_verdict(self, row: Row) -> str:
        mine = (d for d in row.verdicts if d.blind and d.reviewer == self.reviewer)
        return next((decision.verdict for decision in mine), "")

    def _shown(self, row: Row) -> dict[str, Any]:
        answer, decision = row.machine, row.decision
        self._seen[row.id] = max((d.id for d in row.decisions), default=0)
        shown = {
            "id": row.id,
            **{name: getattr(answer, name) for name in ("student", "wave", "word", "task")},
            "class": row.classroom,
            "transcript": answer.transcript or "",
            "corrected_by": row.correction.reviewer if row.correction else "",
            "audio": isinstance(answer.audio, Recording),
        }
        if self.blind:
            return shown | {"verdict": self._blind_verdict(row), "flags": []}
        return shown | {
            "verdict": decision.verdict if decision else "",
            "decided_by": decision.reviewer if decision else "",
            "verdicts": [
                {"reviewer": d.reviewer, "verdict": d.verdict, "blind": d.blind}
                for d in row.verdicts
            ],
            "flags": answer.reasons,
            "machine": answer.machine_score if answer.status == "scored" else answer.status,
            "confidence": answer.confidence,
            "rubric_reason": decision.rubric_reason if decision else "",
            "matched_definition": row.cells()["matched_definition"],
        }


def _is_matched(row: Row) -> bool:
    return bool(row.machine.task) and row.machine.status not in ("unmatched", "")


def _described(item: Item) -> dict[str, Any]:
    return {
        "definitions": item.definitions,
        "examples": item.examples,
        "picture": bool(item.picture),
        "description": item.picture_description,
    }


def _certainty(row: Row) -> tuple[bool, float]:
    answer = row.machine
    unscored = 0.0 if answer.needs_review else 1.0
    return not answer.needs_review, unscored if answer.confidence is None else answer.confidence
