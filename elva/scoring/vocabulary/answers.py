"""What a vocabulary scorer takes and gives."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from elva.records import Floats
from elva.scoring.bundle import Bundle
from elva.text import answer_language, canonical
from elva.words.glosses import glossed, is_spanish
from elva.words.items import Item


@dataclass(frozen=True)
class Answer:
    text: str
    item: Item
    task: str

    @cached_property
    def plain(self) -> str:
        """All that a scorer may read: no case, punctuation, accents, fillers or typed DK."""
        return " ".join(word for word in canonical(self.text).split() if word != "dk")

    @cached_property
    def language(self) -> str:
        return answer_language(self.plain)[0]

    @cached_property
    def english(self) -> str:
        """`plain` with any Spanish glossed, and the item's Spanish forms as the word itself."""
        tokens = self.plain.split()
        mixed = answer_language(self.plain)[1]
        mostly_spanish = sum(map(is_spanish, tokens)) >= max(2, 0.75 * len(tokens))
        if self.language == "en" and not mixed and not mostly_spanish:
            return self.plain
        marked = zip(tokens, self.item.mentions(tokens), strict=True)
        parts: list[str] = []
        for is_target, run in itertools.groupby(marked, key=lambda pair: pair[1]):
            said = [token for token, _ in run]
            gloss = glossed(said)
            # In a definition, a translation that glosses to other words is a synonym, and stays.
            lost = is_target and (self.task == "sentence" or gloss == said)
            lost = lost and not any(replace(self.item, spanish=()).mentions(gloss))
            parts += [canonical(self.item.word)] if lost else gloss
        return " ".join(parts)


@dataclass(frozen=True)
class Judgement:
    score: int
    confidence: float
    validated: bool  # whether the model was trained on this word, in this sense
    matched_definition: str = ""
    rubric_reason: str = ""
    # A scorer that knows when to ask says so. The others are asked about on every new word.
    unsure: bool | None = None
    evidence: str = ""
    hollow: bool = False  # given credit, though it reads like an opposite or like empty talk


class Scorer(Protocol):
    """Anything that can stand as `model=`."""

    @property
    def languages(self) -> Sequence[str]: ...

    @property
    def tasks(self) -> Sequence[str]: ...

    def judge(self, answers: Sequence[Answer]) -> list[Judgement]: ...


class TrainedScorer(Scorer, Protocol):
    def bundle(self) -> Bundle: ...


def calibrated(evidence: Floats, calibration: Floats) -> Floats:
    """The probability of each score. `calibration` is a logistic model, intercepts last."""
    logits = evidence @ calibration[:-1] + calibration[-1]
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return np.asarray(odds / odds.sum(1, keepdims=True))


def pick_reason(strengths: Floats, reasons: Sequence[tuple[int, str]], score: int) -> str:
    """The strongest rubric reason among those that raters gave with this score."""
    fitting = [i for i, (given_with, _) in enumerate(reasons) if given_with == score]
    return reasons[max(fitting, key=lambda i: strengths[i])][1] if fitting else ""


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))
