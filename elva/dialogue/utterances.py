"""What a long recording is made of: utterances, and the turns that they add up to."""

import re
from dataclasses import dataclass, field, replace

from elva.asr.recognizer import Transcript
from elva.doubts import NO_PAUSE
from elva.text import words

SURELY_CHILD, SURELY_EXAMINER = 0.1, 0.9
WAIT = 2.0  # seconds of silence that show that an answer was expected
_SENTENCE = re.compile(r"\S.*?(?:(?<!\.)(?<!\bMrs)(?<!\bM[rs])[.?!][\"”]?(?=\s)|$)", re.S)


@dataclass(frozen=True)
class Utterance:
    """One person's speech, as far as is known: what was `heard` from `start` to `end` seconds."""

    start: float
    end: float
    heard: Transcript
    examiner: float | None = None  # by voice, the chance that it is the examiner's
    doubts: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """Its words."""
        return self.heard.text

    @property
    def sounds_like_examiner(self) -> bool:
        """Whether the voice leaves little doubt of it."""
        return self.examiner is not None and self.examiner > SURELY_EXAMINER

    @property
    def sounds_like_child(self) -> bool:
        """Whether the voice leaves little doubt of it."""
        return self.examiner is not None and self.examiner < SURELY_CHILD

    def part(self, start: int, end: int) -> "Utterance":
        """Characters `start` to `end`, at the times that an even pace would give them."""
        pace = (self.end - self.start) / max(len(self.text), 1)
        return Utterance(
            self.start + start * pace,
            self.start + end * pace,
            replace(self.heard, text=self.text[start:end].strip(), rivals=()),
            doubts=(*self.doubts, NO_PAUSE),
        )

    def sentences(self) -> list["Utterance"]:
        """Its sentences, which keep its voice."""
        spans = [found.span() for found in _SENTENCE.finditer(self.text) if words(found[0])]
        if len(spans) < 2:
            return [self]
        return [replace(self.part(*span), examiner=self.examiner) for span in spans]


@dataclass
class Turn:
    """One question and what the child said to it. `word` is empty if it is not on the list."""

    word: str
    task: str
    start: float
    end: float
    asked: str = ""
    said: list[Utterance] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
