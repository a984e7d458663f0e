"""What a speech recogniser takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from elva.records import Floats


@dataclass(frozen=True)
class Transcript:
    """Words, with the evidence for trusting them."""

    text: str
    language: str = "en"
    language_probability: float = 1.0
    log_probability: float = 0.0  # the mean over tokens
    garbled: bool = False  # decoding looped or stopped early


class Recognizer(Protocol):
    @property
    def fingerprint(self) -> str:
        """Names the model and its options. Cached transcripts are reused while it is the same."""

    def transcribe(self, clips: Sequence[Floats]) -> list[Transcript]:
        """One transcript for each clip of 16 kHz mono speech, which lasts under 30 seconds."""
