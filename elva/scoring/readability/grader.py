"""What a readability grader is."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from elva.records import Floats
from elva.scoring.encoder import Encoder
from elva.scoring.readability import prose

if TYPE_CHECKING:
    import torch


class Grader(Protocol):
    @property
    def name(self) -> str: ...

    def encoders(self, language: str) -> Sequence[Encoder]: ...

    def windows(self, text: str) -> list[str]:
        """A tidied text, cut into parts that the encoder reads whole."""

    def parts(self, tidied: str, given: str, truncate: bool) -> list[str]:
        """What the encoder reads of a passage, which came as `given`."""

    def difficulty(
        self, pooled: "Sequence[torch.Tensor]", window: str, language: str
    ) -> "torch.Tensor":
        """One window's difficulty from each encoder's vectors. Explanations differentiate this."""

    def grade(self, difficulty: float) -> int: ...

    def category(self, pooled: Sequence[Floats]) -> str:
        """`informative`, `narrative`, or empty if the model does not tell."""


def tidied_parts(grader: Grader, text: str, truncate: bool) -> list[str]:
    """`Grader.parts` for the graders that elva trained, which learnt from tidied text."""
    if truncate:
        return [text[:10_000]]  # the encoder stops long before this
    return grader.windows(prose.without_repeats(text))
