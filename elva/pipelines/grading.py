"""The stages that grade passages."""

import functools
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from elva.doubts import NOT_TURKISH, SHORT_TEXT, TURKISH_ESTIMATE, WITHOUT_KOZTAM
from elva.errors import ModelError
from elva.intake.word_lists import load_items
from elva.pipelines.core import Pipeline, Stage
from elva.records import Floats, Passage, Status
from elva.scoring.readability import prose
from elva.scoring.readability.builtin import BuiltinGrader
from elva.scoring.readability.formulas import formulas
from elva.scoring.readability.grader import Grader
from elva.text import words
from elva.words.items import ItemBank

log = logging.getLogger(__name__)

MIN_WORDS, RELIABLE_WORDS = 10, 50
MAX_CHARACTERS = 1_000_000


def grading_pipeline(
    items: ItemBank | None = None,
    *,
    model: str | Path | None = None,
    language: str = "",
    encoder: str | None = None,
    truncate: bool = False,
    device: str = "auto",
) -> Pipeline[Passage]:
    """What `elva grade` runs.

    Args:
        items: The words to look for in each passage. By default, the built-in list.
        model: `builtin`, `koztam`, a KOZTAM.pt file, or a folder from `elva train`. By default,
            KOZTAM for Turkish, and the built-in grader for English. If KOZTAM cannot be had, the
            built-in grader stands in, and each such passage says so in its `reasons`.
        language: `en` or `tr`, instead of detecting it.
        encoder: The encoder under a KOZTAM.pt file. By default, BERTurk.
        truncate: Whether to read only each passage's first 512 tokens.
        device: `auto`, `cpu` or `cuda`.
    """
    grade = Grade(str(model) if model else None, encoder, truncate, device)
    return Pipeline(Prepare(language), grade, Measure(items or load_items()))


@dataclass
class Prepare(Stage[Passage]):
    """Tidies the text and settles its language, which is detected if `language` is empty."""

    language: str = ""

    def process(self, records: Sequence[Passage]) -> list[Passage]:
        """`records` tidied, or failed with the reason why they cannot be graded."""
        return [self._prepare(record) for record in records]

    def _prepare(self, passage: Passage) -> Passage:
        if len(passage.text) > MAX_CHARACTERS:
            return passage.failed(f"The text is over the limit of {MAX_CHARACTERS:,} characters.")
        text = prose.tidy(passage.text, self.language or passage.language)
        count = len(prose.prose_words(prose.without_repeats(text)))
        language = self.language or passage.language or prose.detect_language(text)
        if not text:
            return passage.failed("The text is empty.")
        if count < MIN_WORDS:
            return passage.failed(
                f"The text has {count} words to go by, and a grade needs {MIN_WORDS}."
            )
        if not language:
            return passage.failed(
                "The text is not English or Turkish prose. If it is, give --language."
            )
        passage = replace(passage, text=text, given_text=passage.text, language=language)
        return passage.flagged(SHORT_TEXT) if count < RELIABLE_WORDS else passage


@dataclass
class Grade(Stage[Passage]):
    """Grades passages. `model`, `encoder`, `truncate` and `device` are `grading_pipeline`'s."""

    model: str | None = None
    encoder: str | None = None
    truncate: bool = False
    device: str = "auto"

    def grader(self, language: str) -> Grader:
        """The grader for passages in `language`, loaded on first use."""
        name = self.model or ("turkish" if language == "tr" else "builtin")
        return _grader(name, self.encoder, self.device)

    def windows(self, passage: Passage) -> list[str]:
        """The parts of `passage` that are read, each short enough for the encoder."""
        return self.grader(passage.language).parts(passage.text, passage.given_text, self.truncate)

    def process(self, records: Sequence[Passage]) -> list[Passage]:
        """`records` with their grades."""
        cut = [self.windows(passage) for passage in records]
        for language in {passage.language for passage in records}:
            texts = [
                w
                for p, parts in zip(records, cut, strict=True)
                if p.language == language
                for w in parts
            ]
            for encoder in self.grader(language).encoders(language):
                encoder.embed(texts)  # in sorted batches, into the cache
        return [self._graded(passage, parts) for passage, parts in zip(records, cut, strict=True)]

    def _graded(self, passage: Passage, windows: list[str]) -> Passage:
        grader = self.grader(passage.language)
        pooled = [encoder.embed(windows) for encoder in grader.encoders(passage.language)]
        vectors = _as_taken(grader, pooled)
        scores = [
            grader.difficulty([v[[row]] for v in vectors], window, passage.language).item()
            for row, window in enumerate(windows)
        ]
        difficulty = float(np.average(scores, weights=[len(window) for window in windows]))
        hardest = int(np.argmax(scores))
        opening = " ".join(windows[hardest].split()[:8])
        place = f"part {hardest + 1} of {len(windows)}, grade {grader.grade(scores[hardest])}"
        graded = replace(
            passage,
            status=Status.GRADED,
            grade=grader.grade(difficulty),
            difficulty=round(difficulty, 3),
            model=grader.name,
            category=grader.category(pooled),
            hardest_part=f"{place}: {opening}…" if len(windows) > 1 else "",
            hardest_text=windows[hardest],
        )
        if grader.name == "builtin" and passage.language == "tr":
            return graded.flagged(TURKISH_ESTIMATE, *(() if self.model else (WITHOUT_KOZTAM,)))
        if grader.name.startswith("koztam") and passage.language != "tr":
            return graded.flagged(NOT_TURKISH)
        return graded


@dataclass
class Measure(Stage[Passage]):
    """Adds the formulas, and the words of `items` that the passage uses."""

    items: ItemBank

    def process(self, records: Sequence[Passage]) -> list[Passage]:
        """`records` with their `formulas` and `item_words`."""
        return [
            replace(p, formulas=formulas(p.text, p.language), item_words=self._used(p.text))
            for p in records
        ]

    def _used(self, text: str) -> tuple[str, ...]:
        tokens = words(text)
        return tuple(word for word, item in self.items.items() if item.is_used_in(tokens))


def _as_taken(grader: Grader, pooled: list[Floats]) -> list[Any]:
    """Tensors, but for the built-in grader, which need not wait for torch to load."""
    if isinstance(grader, BuiltinGrader):
        return pooled
    import torch

    return [torch.tensor(vectors) for vectors in pooled]


@functools.cache
def _grader(name: str, encoder: str | None, device: str) -> Grader:
    from elva.scoring.readability.graders import load_grader

    if name != "turkish":
        return load_grader(name, encoder, device)
    try:
        return load_grader("koztam", encoder, device)
    except ModelError as error:
        log.warning(
            "KOZTAM is not available, so Turkish gets the built-in grader's estimate. To get the "
            "same grader every time, give `elva grade` --model builtin or --model koztam. %s",
            error,
        )
        return load_grader("builtin", None, device)
