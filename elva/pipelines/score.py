"""The stage that scores an attempt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from elva.dialogue.prompts import (
    likeness,
)
from elva.doubts import (
    NOT_VALIDATED,
    OTHER_SCRIPT,
    PLACEHOLDER,
    TARGET_NOT_HEARD,
    TOO_LONG,
    UNSURE,
    UNTRAINED_LANGUAGE,
)
from elva.pipelines.core import Stage
from elva.records import Response, Status
from elva.scoring.vocabulary.answers import Answer, Judgement, Scorer
from elva.scoring.vocabulary.families import load_scorer
from elva.text import words
from elva.words.items import ItemBank

REVIEW_BELOW = 0.6
_PLACEHOLDERS = ("na", "nan", "none", "null", "x")
_SOUNDS_ALIKE = 58


@dataclass
class Score(Stage[Response]):
    """Scores each attempt 0-2 with a model bundle, by default the built-in one."""

    items: ItemBank
    model: str | Path | None = None
    device: str = "auto"
    review_below: float = REVIEW_BELOW

    @cached_property
    def scorer(self) -> Scorer:
        return load_scorer(self.model, self.device)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "scorer"}

    def wants(self, record: Response) -> bool:
        return not record.status

    def check(self) -> None:
        """Read the bundle, so that a bad one stops a job at once. Its encoders load later."""
        _ = self.scorer

    def about(self, records: Sequence[Response]) -> dict[str, str]:
        """The scorer's name, whatever the `records`."""
        return {"scorer": Path(self.model).name if self.model else "built in"}

    def process(self, records: Sequence[Response]) -> list[Response]:
        covered = [record for record in records if record.task in self.scorer.tasks]
        answers = [Answer(self._as_meant(r), self.items[r.word], r.task) for r in covered]
        judgements = iter(self.scorer.judge(answers))
        return [
            self._scored(record, next(judgements))
            if record.task in self.scorer.tasks
            else record.failed(f"The model was not trained on the {record.task} task.")
            for record in records
        ]

    def _as_meant(self, record: Response) -> str:
        """A spoken Spanish sentence with its misheard target word put back. It is still flagged."""
        item, tokens = self.items[record.word], words(record.text)
        spoken = record.machine_heard and (record.task, record.language) == ("sentence", "es")
        if not spoken or any(item.mentions(tokens)):
            return record.text
        candidates = (
            (likeness(token, form), index, form)
            for index, token in enumerate(tokens)
            for form in item.spanish
            if len(token) > 3
        )
        alike, index, form = max(candidates, default=(0, 0, ""))
        if alike < _SOUNDS_ALIKE:
            return record.text
        return " ".join([*tokens[:index], form, *tokens[index + 1 :]])

    def _scored(self, record: Response, judgement: Judgement) -> Response:
        tokens = words(record.text)
        spoken_sentence = record.machine_heard and record.task == "sentence"
        doubts = {
            UNSURE: judgement.confidence < self.review_below,
            NOT_VALIDATED: not judgement.validated,
            UNTRAINED_LANGUAGE: (
                bool(record.language) and record.language not in self.scorer.languages
            ),
            TARGET_NOT_HEARD: (
                spoken_sentence and not any(self.items[record.word].mentions(tokens))
            ),
            PLACEHOLDER: "".join(tokens) in _PLACEHOLDERS,
            TOO_LONG: len(tokens) > 60,
            OTHER_SCRIPT: not any(token.isascii() and token.isalpha() for token in tokens),
        }
        return replace(
            record,
            status=Status.SCORED,
            machine_score=judgement.score,
            confidence=round(judgement.confidence, 3),
            matched_definition=judgement.matched_definition,
            rubric_reason=judgement.rubric_reason,
        ).flagged(*(doubt for doubt, applies in doubts.items() if applies))
