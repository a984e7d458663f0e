"""The stage that scores an attempt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from elva.doubts import (
    DOUBTFUL_WORDS,
    HOLLOW,
    NOT_VALIDATED,
    OTHER_READING,
    OTHER_SCRIPT,
    PLACEHOLDER,
    TARGET_NOT_HEARD,
    TOO_LONG,
    UNSURE,
    UNTRAINED_LANGUAGE,
)
from elva.pipelines.core import Stage
from elva.records import Evidence, Response, Status
from elva.scoring.vocabulary.answers import Answer, Judgement, Scorer
from elva.scoring.vocabulary.families import load_named
from elva.text import words
from elva.words.items import ItemBank

REVIEW_BELOW = 0.6
_PLACEHOLDERS = ("na", "nan", "none", "null", "x")
_LONGEST = 40  # words. The cross-encoder reads 64 tokens, and the definition needs some


@dataclass
class Score(Stage[Response]):
    """Scores each attempt 0-2.

    Args:
        items: The words, from `load_items`.
        model: The folder of a scorer from `elva train`, or any object with `languages`, `tasks`
            and `judge`. By default, the built-in one.
        device: `auto`, `cpu` or `cuda`.
        review_below: The confidence under which a score is flagged. By default, the model's own.
    """

    items: ItemBank
    model: str | Path | Scorer | None = None
    device: str = "auto"
    review_below: float | None = None

    @property
    def scorer(self) -> Scorer:
        """The model, which is loaded on first use."""
        return self._loaded[1]

    @scorer.setter
    def scorer(self, scorer: Scorer) -> None:
        self.model = scorer
        vars(self).pop("_loaded", None)

    @cached_property
    def _loaded(self) -> tuple[str, Scorer]:
        if isinstance(self.model, str | Path | None):
            return load_named(self.model, self.device)
        return type(self.model).__name__, self.model

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_loaded"}

    def wants(self, record: Response) -> bool:
        return not record.status

    def check(self) -> None:
        """Read the bundle, so that a bad one stops a job at once. Its encoders load later."""
        _ = self.scorer

    def about(self, records: Sequence[Response]) -> dict[str, str]:
        """The scorer's name, whatever the `records`."""
        return {"scorer": self._loaded[0]}

    def process(self, records: Sequence[Response]) -> list[Response]:
        answers = [
            Answer(text, self.items[record.word], record.task)
            for record in records
            if record.task in self.scorer.tasks
            for text in (record.text, *record.rivals)
        ]
        judgements, results = iter(self.scorer.judge(answers)), []
        for record in records:
            if record.task not in self.scorer.tasks:
                cause = f"The model was not trained on the {record.task} task."
                results.append(record.failed(cause))
                continue
            scored = self._scored(replace(record, rivals=()), next(judgements))
            rivals = {text: next(judgements).score for text in record.rivals}
            results.append(self._with_rivals(scored, rivals))
        return results

    def _with_rivals(self, scored: Response, rivals: dict[str, int]) -> Response:
        wordless = [text for text in rivals if self._loses_its_word(scored, text)]
        for text, score in rivals.items():
            # By the rubric, a sentence without its word is a 0. The scorer may credit the rest.
            if score != scored.score or (scored.score and text in wordless):
                return scored.flagged(OTHER_READING.naming(text))
        # Or a hint that only supplied the word would take the flag off a misheard 0.
        return scored.flagged(DOUBTFUL_WORDS) if wordless else scored

    def _loses_its_word(self, scored: Response, rival: str) -> bool:
        item = self.items[scored.word]
        has, rival_has = (any(item.mentions(words(text))) for text in (scored.text, rival))
        return scored.task == "sentence" and has and not rival_has

    def _scored(self, record: Response, judgement: Judgement) -> Response:
        tokens = words(record.text)
        spoken_sentence = record.machine_heard and record.task == "sentence"
        unsure = judgement.unsure
        if unsure is None or self.review_below is not None:
            limit = REVIEW_BELOW if self.review_below is None else self.review_below
            unsure = judgement.confidence < limit
        doubts = {
            UNSURE: unsure,
            HOLLOW: judgement.hollow,
            NOT_VALIDATED: judgement.unsure is None and not judgement.validated,
            UNTRAINED_LANGUAGE: (
                bool(record.language) and record.language not in self.scorer.languages
            ),
            TARGET_NOT_HEARD: (
                spoken_sentence and not any(self.items[record.word].mentions(tokens))
            ),
            PLACEHOLDER: "".join(tokens) in _PLACEHOLDERS,
            TOO_LONG: len(tokens) > _LONGEST,
            OTHER_SCRIPT: not any(token.isascii() and token.isalpha() for token in tokens),
        }
        return replace(
            record,
            status=Status.SCORED,
            machine_score=judgement.score,
            confidence=round(judgement.confidence, 3),
            matched_definition=judgement.matched_definition,
            rubric_reason=judgement.rubric_reason,
            scored_by=self._loaded[0],
            evidence=judgement.evidence or self._evidence(record, judgement),
        ).flagged(*(doubt for doubt, applies in doubts.items() if applies))

    def _evidence(self, record: Response, judgement: Judgement) -> Evidence:
        if judgement.validated:
            return Evidence.RATED
        shown = any(sample.task == record.task for sample in self.items[record.word].samples)
        return Evidence.REVIEWED if shown else Evidence.DEFINITION
