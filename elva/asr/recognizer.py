"""What a speech recogniser takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from elva.records import Floats


@dataclass(frozen=True)
class Transcript:
    """Words, with the evidence for trusting them.

    Args:
        text: What was said.
        language: `en` or `es`.
        language_probability: How likely that language is, against the other.
        log_probability: The mean over tokens. A low one sends the answer to a person.
        garbled: Whether decoding looped or stopped early.
    """

    text: str
    language: str = "en"
    language_probability: float = 1.0
    log_probability: float = 0.0
    garbled: bool = False


class Recognizer(Protocol):
    """Any object that turns speech into words. It may also have a `name` and a `release()`."""

    @property
    def fingerprint(self) -> str:
        """Names the model and its options. Cached transcripts are reused while it is the same."""

    def transcribe(self, clips: Sequence[Floats]) -> list[Transcript]:
        """One transcript for each of `clips`, which are 16 kHz mono and under 30 seconds."""
