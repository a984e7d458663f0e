"""The frozen records that flow through pipelines. They point at audio and never hold a file's."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]

TASKS = ("definition", "sentence")
SCORES = (0, 1, 2)


@dataclass(frozen=True)
class Recording:
    """An audio file, or the part of it from `start` to `end` seconds."""

    path: str
    start: float | None = None
    end: float | None = None


@dataclass(frozen=True, eq=False)
class Waveform:
    """Audio in memory: an array or tensor, mono or with channels on either axis, and its rate."""

    samples: Any
    rate: int


@dataclass(frozen=True, kw_only=True)
class Record:
    """What every record has: a status, and the doubts that send it to a person."""

    status: str = ""
    reasons: tuple[str, ...] = ()

    @property
    def needs_review(self) -> bool:
        return bool(self.reasons)

    def flagged(self, *reasons: str) -> Self:
        return replace(self, reasons=tuple(dict.fromkeys((*self.reasons, *reasons))))

    def failed(self, cause: str) -> Self:
        return replace(self, status="error", reasons=(cause,))


@dataclass(frozen=True, kw_only=True)
class Response(Record):
    """One child's answer to one item. `status` is empty until a stage settles it."""

    student: str = ""
    classroom: str = ""  # the `class` column: two classes may each have a child 01
    wave: str = ""
    date: str = ""  # the day it was given, as YYYY-MM-DD, where the input says so
    word: str = ""
    task: str = ""
    file: str = ""
    audio: Recording | Waveform | None = None
    audio_digest: str = ""
    transcript: str | None = None
    answer: str | None = None  # the transcript without the examiner's words
    language: str = ""
    machine_score: int | None = None
    confidence: float | None = None
    matched_definition: str = ""
    rubric_reason: str = ""
    scored_by: str = ""  # the model, and how many of people's decisions it had learnt from
    evidence: str = ""  # what the score rests on: `rated`, `reviewed`, `written` or `definition`
    extra: dict[str, str] = field(default_factory=dict, hash=False)  # a table's other columns

    @property
    def text(self) -> str:
        """What is judged."""
        return (self.transcript or "") if self.answer is None else self.answer

    @property
    def score(self) -> int | None:
        """0 for DK and NR, and never a number for a failure."""
        if self.status in ("DK", "NR"):
            return 0
        return self.machine_score if self.status == "scored" else None


@dataclass(frozen=True, kw_only=True)
class Passage(Record):
    """A text to be graded. `status` ends as `graded` or `error`."""

    id: str
    text: str = ""
    language: str = ""
    grade: int | None = None
    difficulty: float | None = None
    model: str = ""
    category: str = ""
    hardest_part: str = ""  # where it is, for a text of several windows
    hardest_text: str = ""
    formulas: dict[str, float] = field(default_factory=dict, hash=False)
    item_words: tuple[str, ...] = ()
