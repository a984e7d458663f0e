"""The stage that scores an attempt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from elva.dialogue.prompts import (
    likeness,
)
from elva.pipelines.core import Stage
from elva.records import Response
from elva.scoring.vocabulary.answers import Answer, Judgement, Scorer
from elva.scoring.vocabulary.families import load_scorer
from elva.text import words
from elva.words.items import ItemBank

REVIEW_BELOW = 0.6
_PLACEHOLDERS = ("na", "nan", "none", "null", "x")
_SOUNDS_ALIKE = 58
UNSURE = "The model is not sure of this score."
NOT_VALIDATED = "The model was not trained on this item, so its score is not validated."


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
        spoken = record.audio is not None and (record.task, record.language) == ("sentence", "es")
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
        spoken_sentence = record.audio is not None and record.task == "sentence"
        doubts = {
            UNSURE: judgement.confidence < self.review_below,
            NOT_VALIDATED: not judgement.validated,
            "The model was not trained on this language.": (
                bool(record.language) and record.language not in self.scorer.languages
            ),
            "The target word was not heard, and may have been misheard.": (
                spoken_sentence and not any(self.items[record.word].mentions(tokens))
            ),
            "This may be a placeholder and not an answer.": "".join(tokens) in _PLACEHOLDERS,
            "The answer is much longer than those the model knows.": len(tokens) > 60,
            "The answer is not written in English or Spanish.": not any(
                token.isascii() and token.isalpha() for token in tokens
            ),
        }
        return replace(
            record,
            status="scored",
            machine_score=judgement.score,
            confidence=round(judgement.confidence, 3),
            matched_definition=judgement.matched_definition,
            rubric_reason=judgement.rubric_reason,
        ).flagged(*(doubt for doubt, applies in doubts.items() if applies))
