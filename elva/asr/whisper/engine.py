"""What decoding needs of whatever runs Whisper's network."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from elva.records import Floats

FULL_WINDOW = 30  # seconds
STATES_A_SECOND = 50
States = Any  # an encoded clip, in its engine's own form


@dataclass(frozen=True)
class Hypothesis:
    """The `tokens` written, their mean `log_probability`, and if asked the `logits` at each."""

    tokens: list[int]
    log_probability: float
    logits: Sequence[Floats] = ()


def log_softmax(logits: Floats) -> Floats:
    """The log probabilities of each row of `logits`."""
    shifted = logits - logits.max(1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(1, keepdims=True)))


class Vocabulary:
    """The tokens of the converted model in `folder`."""

    def __init__(self, folder: Path, multilingual: bool) -> None:
        import tokenizers
        from faster_whisper.tokenizer import Tokenizer

        self.multilingual = multilingual
        pieces = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.languages = {
            language: Tokenizer(pieces, multilingual, "transcribe", language)
            for language in (("en", "es") if multilingual else ("en",))
        }
        self.tokens = tokens = self.languages["en"]
        control = range(tokens.eot + 1, tokens.timestamp_begin)
        self.suppressed = [*tokens.non_speech_tokens, *control]

    def start(self, language: str) -> list[int]:
        """What comes before a transcript in `language`."""
        return [*self.languages[language].sot_sequence, self.tokens.no_timestamps]


class Engine(Protocol):
    """No clip's result depends on the others that it is given with."""

    vocabulary: Vocabulary
    whole_window: bool  # whether it encodes 30 seconds, whatever the margin

    def encode(self, clip: Floats, margin: float) -> States:
        """`clip`, with at least `margin` seconds of silence after it."""

    def part(self, states: States, start: int, end: int) -> States:
        """A stretch of a clip, and silence."""

    def detect(self, clips: Sequence[States]) -> list[dict[str, float]]:
        """How likely each of `clips` is to be in `en` and in `es`, among all languages."""

    def likelihoods(
        self, clips: Sequence[States], texts: Sequence[list[int]], language: str
    ) -> Floats:
        """The log probability that each of `clips` begins with its one of `texts`, in tokens."""

    def generate(
        self,
        clips: Sequence[States],
        starts: Sequence[list[int]],
        budgets: Sequence[int],
        beam: int = 1,
        logits: bool = False,
    ) -> list[list[Hypothesis]]:
        """For each of `clips`, up to `beam` readings, the best first.

        Each goes on from its one of `starts`, for at most its one of `budgets` in tokens. Any
        text at the end of a start is the beginning of its readings.
        """
