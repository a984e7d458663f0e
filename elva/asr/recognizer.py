"""What a speech recogniser takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from elva.records import Floats

_DOUBTFUL_BELOW = -0.8


@dataclass(frozen=True)
class Transcript:
    """Words, with the evidence for trusting them.

    Args:
        text: What was said.
        language: `en` or `es`.
        language_probability: How likely that language is, against the other.
        log_probability: The mean over tokens. A low one sends the answer to a person.
        garbled: Whether decoding looped or stopped early.
        rivals: Other readings that were nearly as likely. If one would score differently, the
            answer goes to a person.
        switched: Whether part of it seems to be in the other language.
    """

    text: str
    language: str = "en"
    language_probability: float = 1.0
    log_probability: float = 0.0
    garbled: bool = False
    rivals: tuple[str, ...] = ()
    switched: bool = False

    @property
    def unsure(self) -> bool:
        """Whether its words are too doubtful to stand unheard."""
        return self.garbled or self.log_probability < _DOUBTFUL_BELOW


class Recognizer(Protocol):
    """Any object that turns speech into words.

    It may also have a `name`, a `release()`, and a `transcribe_hinted(clips, hints)`.
    """

    @property
    def fingerprint(self) -> str:
        """Names the model and its options. Cached transcripts are reused while it is the same."""

    def transcribe(self, clips: Sequence[Floats]) -> list[Transcript]:
        """One transcript for each of `clips`, which are 16 kHz mono and under 30 seconds."""
