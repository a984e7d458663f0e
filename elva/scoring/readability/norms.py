"""What is usual for a grade, and how far off a grade may be, from `benchmarks.passage_norms`."""

import functools
from dataclasses import dataclass

import msgspec
import numpy as np

from elva.scoring.bundle import SHIPPED

FILE = SHIPPED / "passage_norms.json"


@dataclass(frozen=True)
class Usual:
    """The middle half of `texts` real passages from `source`, of the grades `first` to `last`."""

    first: int
    last: int
    source: str
    texts: int
    sentence_length: tuple[float, float]
    rare_percent: tuple[float, float]


@dataclass(frozen=True)
class Norms:
    """By language. An error is one that two in three are within, by a passage's count of words."""

    usual: dict[str, list[Usual]]
    errors: dict[str, dict[int, float]]

    def usual_for(self, language: str, grade: int) -> Usual | None:
        return next((u for u in self.usual[language] if u.first <= grade <= u.last), None)

    def error(self, language: str, words: int) -> float:
        lengths, errors = zip(*sorted(self.errors[language].items()), strict=True)
        return float(np.interp(words, lengths, errors))


@functools.cache
def norms() -> Norms:
    return msgspec.json.decode(FILE.read_bytes(), type=Norms)
