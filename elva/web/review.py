"""What a reviewer sees and decides, apart from how it is served."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from elva import metrics
from elva.errors import InputError
from elva.intake.responses import MAX_ANSWER_CHARACTERS
from elva.pipelines.learning import worth_by_id
from elva.records import Status
from elva.store.decisions import Conflict, describe
from elva.store.raters import disagreement, settlement
from elva.store.rows import Decision, Row
from elva.training.vocabulary.evaluation import without_nan
from elva.web import review_cards as cards
from elva.web.workspace import Workspace
from elva.words.items import RUBRIC, Item

_MOST_WORTH = 1e9  # JSON has no infinity


@dataclass(frozen=True)
class Review:
    """One person's review of a workspace. A copy for another `reviewer` shares its memory.

    Attributes:
        space: The gradebook and its models.
        reviewer: The name that is saved with each decision.
        blind: If not 0, it shows that many of the fixed sample, and nothing of their scores.
        classroom: The class to show when no round is asked for, or None for all.
        shown: The last decision sent for each reviewer and answer, for callers who give no `seen`.
        sample: The ids of a blind check's answers.
        settling: Whether it shows only the answers that other raters disagree on.
        sealed: Whether a blind check's agreement is held back until the sample is done. The pages
            ask for that, since a running figure gives away each of the machine's scores.
    """

    space: Workspace
    reviewer: str
    blind: int = 0
    classroom: str | None = None
    shown: dict[tuple[str, str], int] = field(default_factory=dict)
    sample: list[str] = field(default_factory=list)
    settling: bool = False
    sealed: bool = False

    def row(self, answer_id: str) -> Row:
        """The answer `answer_id`, if it is one of this review's."""
        row = self.space.book.row(answer_id)
        if answer_id in self._sample_ids() if self.blind else is_reviewable(row):
            return row
        raise InputError("That answer is no longer in the results. Reload the page.")

    def item(self, row: Row) -> Item | None:
        """The word of `row`, as its round has it."""
        found = self.space.book.rounds.item_in_each([row.round_id], row.machine.word)
        return found.get(row.round_id)

    def state(self, round_id: int | None = None, word: str | None = None) -> dict[str, Any]:
        """All that a page shows, or only that of one round or one `word`.

        The flagged answers come first, and among them those that would teach the most.
        """
        book, learning = self.space.book, self.space.learning
        busy = learning.busy  # read before the rows, so that idle means that they are current
        own = 0
        if self.blind:
            places = {key: place for place, key in enumerate(self._sample_ids())}
            every = sorted(book.rows_with(places), key=lambda row: places[row.id])
        elif self.settling:
            disputed = book.decisions.disagreements(self.classroom)
            every = [row for row in disputed if self.reviewer not in disagreement(row)]
            own = sum(self.reviewer in disagreement(r) and not settlement(r) for r in disputed)
        else:
            every = book.rows(None if round_id else self.classroom, round_id=round_id, word=word)
        rows = list(filter(is_reviewable, every))
        answers = [self._card(row) for row in rows]
        items = self._items(rows, answers)
        if not (self.blind or self.settling):
            worth = worth_by_id(rows)
            for answer in answers:
                answer["worth"] = min(float(worth.get(answer["id"], 0)), _MOST_WORTH)
            answers.sort(key=lambda a: (bool(a["verdict"]) or not a["flags"], -a["worth"]))
        if judged := next((row for row in rows if row.machine.status == Status.SCORED), None):
            learning.warm(judged)
        return {
            "reviewer": self.reviewer,
            "blind": bool(self.blind),
            "own_disagreements": own,
            "rubric": RUBRIC,
            "reasons": cards.REASONS,
            "items": items,
            "answers": answers,
            "unmatched": sum(row.machine.status == Status.UNMATCHED for row in every),
            "agreement": self._agreement_to_send(),
            "learning": {
                "on": bool(book.settings().get("learning", True)),
                "busy": busy,
                "problem": learning.problem,
            },
        }

    def decide(
        self,
        answer_id: str,
        verdict: str,
        reason: str = "",
        definition: str | None = None,
        seen: int | None = None,
    ) -> dict[str, Any]:
        """Save a verdict, and start learning from it.

        Args:
            answer_id: A `Row.id`.
            verdict: One of `VERDICTS`.
            reason: From the rubric.
            definition: The meaning that the child gave. Empty clears it, and None leaves it.
            seen: The answer's `seen`, as the reviewer was shown it.

        Raises:
            Conflict: It would replace a decision that she has not been shown.
        """
        book, seen = self.space.book, self._seen(answer_id, seen)
        self.row(answer_id)
        with book.transaction():
            row = book.row(answer_id)
            if not self.blind:
                differs = row.decision and row.decision.verdict != verdict
                _refuse_unseen(row, seen, row.decision if differs else None, row.correction)
            row = book.decisions.decide(
                answer_id,
                self.reviewer,
                verdict,
                rubric_reason=reason,
                matched_definition=definition,
                blind=bool(self.blind),
                seen=seen,
                settles=self.settling,
            )
        return self._saved(row, teaches=not self.blind)

    def edit(self, answer_id: str, transcript: str, seen: int | None = None) -> dict[str, Any]:
        """Correct the `transcript` of `answer_id` and score it again. `seen` is as in `decide`."""
        if len(transcript) > MAX_ANSWER_CHARACTERS:
            raise InputError(f"A transcript is limited to {MAX_ANSWER_CHARACTERS:,} characters.")
        book, seen = self.space.book, self._seen(answer_id, seen)
        rescored = self.space.models.correct(self.row(answer_id), transcript)
        with book.transaction():
            row = book.row(answer_id)
            if row.machine.transcript != transcript:
                _refuse_unseen(row, seen, row.correction)
            blind = bool(self.blind)
            row = book.decisions.correct(answer_id, self.reviewer, rescored, blind=blind, seen=seen)
        return self._saved(row, teaches=not self.blind)

    def accept(self, shown: Mapping[str, Any]) -> dict[str, Any]:
        """Let the machine's scores stand. They teach nothing.

        `shown` has each answer's `verdict` and `seen` as the reviewer saw them, by its id. One
        that has changed since is left for her to see.
        """
        if self.blind:
            raise InputError("A blind check cannot accept the machine's scores.")
        if not all(isinstance(each, dict) for each in shown.values()):
            raise InputError("Expected a verdict for each answer.")
        book = self.space.book
        with book.transaction():
            unchanged = {
                row.id: shown[row.id].get("verdict", "")
                for row in book.rows_with(shown)
                if cards.latest_decision(row) == shown[row.id].get("seen")
            }
            rows = book.decisions.accept(self.reviewer, unchanged)
        return {"answers": [self._card(r) for r in rows], "warning": self.space.publisher.soon()}

    def undo(self) -> dict[str, Any]:
        """Take back this reviewer's last decision, or say why not."""
        row, undone = self.space.book.decisions.undo(self.reviewer, blind=bool(self.blind))
        answer = row.machine
        if undone.accepted:
            told = f"Undone: the scores that you accepted for {answer.word}."
        else:
            told = f"Undone: {describe(undone)} for {answer.student}, {answer.word}."
            if not self.blind and (standing := row.decision):
                whose = "Your" if standing.reviewer == self.reviewer else f"{standing.reviewer}'s"
                told += f" {whose} score of {standing.verdict} stands."
        return self._saved(row, teaches=not self.blind) | {"undone": told}

    def conflict(self, error: Conflict) -> dict[str, Any]:
        """What to show for `error`. With its answer's `seen`, the same request goes through."""
        return {"error": str(error), "conflict": True, "answer": self._card(error.row)}

    def agreement(self) -> dict[str, Any] | None:
        """The machine, before it learnt from anyone, against this reviewer's blind scores."""
        rated = [
            (row, int(verdict))
            for row in self.space.book.rows_with(self._sample_ids())
            if (verdict := cards.blind_verdict(row, self.reviewer)).isdigit()
            if row.first.machine_score is not None
        ]
        if not rated:
            return None
        human = np.array([score for _, score in rated])
        machine = np.array([row.first.machine_score for row, _ in rated])
        children = [str(row.child_id) for row, _ in rated]
        return dict(without_nan(metrics.agreement(human, machine, children)))

    def progress(self) -> tuple[int, int]:
        """How many answers of a blind check this reviewer has scored, and how many it has."""
        rows = list(filter(is_reviewable, self.space.book.rows_with(self._sample_ids())))
        return sum(bool(cards.blind_verdict(row, self.reviewer)) for row in rows), len(rows)

    def _agreement_to_send(self) -> dict[str, Any] | None:
        if not self.blind:
            return None
        done, size = self.progress()
        return self.agreement() if done == size or not self.sealed else None

    def _sample_ids(self) -> list[str]:
        if not self.sample:
            self.sample[:] = self.space.book.samples.draw(self.blind, self.classroom)
        return self.sample

    def _items(self, rows: list[Row], answers: list[cards.Card]) -> dict[str, cards.Card]:
        """The latest sense of each word. An answer to another sense is given its own `item`."""
        rounds = {row.round_id for row in rows}
        senses = {
            word: self.space.book.rounds.item_in_each(rounds, word)
            for word in dict.fromkeys(row.machine.word for row in rows)
        }
        latest = {word: found[max(found)] for word, found in senses.items() if found}
        for row, answer in zip(rows, answers, strict=True):
            own = senses[row.machine.word].get(row.round_id)
            if own and own != latest[row.machine.word]:
                answer["item"] = cards.item_card(own)
        return {word: cards.item_card(item) for word, item in latest.items()}

    def _saved(self, row: Row, teaches: bool) -> dict[str, Any]:
        if teaches:
            self.space.learning.learn(row)
        return {
            "answer": self._card(row),
            "agreement": self._agreement_to_send(),
            "warning": self.space.publisher.soon(),
        }

    def _seen(self, answer_id: str, given: int | None) -> int:
        return self.shown.get((self.reviewer, answer_id), 0) if given is None else given

    def _card(self, row: Row) -> cards.Card:
        if row.decisions:
            self.shown[self.reviewer, row.id] = cards.latest_decision(row)
        if self.settling:
            return cards.settling_card(row)
        return cards.blind_card(row, self.reviewer) if self.blind else cards.answer_card(row)


def is_reviewable(row: Row) -> bool:
    """Whether `row` has a word and a task, and is not waiting to be scored."""
    return bool(row.machine.task) and row.machine.status not in (Status.UNMATCHED, "")


def _refuse_unseen(row: Row, seen: int, *decisions: Decision | None) -> None:
    """Stricter than the gradebook, since two people at one computer may use one name."""
    for decision in decisions:
        if decision and decision.id > seen:
            raise Conflict(row, decision)
