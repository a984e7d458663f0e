"""Bundles of the `linear` family, which elva 0.1.0 shipped. They must keep their scores.

`general` reads a multilingual sentence encoder and sentence length, for Turkish and for a few short
lines. `english` reads more, for passages of ordinary length.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from elva import hub
from elva.records import Floats
from elva.scoring.encoder import PASSAGE_CACHE, Encoder
from elva.scoring.readability import prose
from elva.scoring.readability.grader import tidied_parts

_WINDOW_WORDS = 220  # the longest passages that teachers rated
_FADE = (60, 140)  # words over which `english` takes over from `general`


@dataclass(frozen=True)
class PassageFeatures:
    meaning: str = hub.MINILM
    form: str = hub.XLMR
    device: str = "auto"

    def encoders(self, language: str) -> list[Encoder]:
        layers = {self.meaning: (4, 8, 12)} | (
            {self.form: (3, 5, 6, 7, 8, 9)} if language == "en" else {}
        )
        return [
            Encoder(name, tuple(f"mean:{n}" for n in numbers), 512, PASSAGE_CACHE, self.device)
            for name, numbers in layers.items()
        ]

    def surface(self, window: str, language: str) -> Floats:
        """Sentence length in letters, which suits both languages; in English, word rarity too."""
        lengths = np.array([len(sentence) for sentence in prose.sentences(window)])
        values = [
            np.log(lengths.mean()),
            np.log(lengths).mean(),
            np.log(np.percentile(lengths, 80)),
        ]
        if language == "en":
            words = prose.prose_words(window) or [window]
            letters = np.array([len(word) for word in words])
            common = [word for word in words if word[0].islower()] or words
            # The tokenizer's ids are in order of frequency.
            ids = self.encoders("en")[1].tokenizer(common, add_special_tokens=False)["input_ids"]
            logs = [np.log(pieces or [1]) for pieces in ids]
            total, top, count = np.array([(x.sum(), x.max(), len(x)) for x in logs]).T
            measures = (
                letters,
                letters > 6,
                letters > 9,
                total,
                total > 15,
                top,
                top > 10.5,
                count > 1,
                count > 2,
            )
            values += [np.mean(measure) for measure in measures]
        return np.array(values, np.float32)


@dataclass(frozen=True)
class LinearGrader:
    features: PassageFeatures
    heads: dict[str, Floats]  # weights over the encoders' vectors, the surface measures, then 1
    thresholds: Floats
    turkish_offset: float
    name: str = "builtin"

    def encoders(self, language: str) -> list[Encoder]:
        return self.features.encoders(language)

    def windows(self, text: str) -> list[str]:
        return prose.windows(text, _WINDOW_WORDS)

    def parts(self, tidied: str, given: str, truncate: bool) -> list[str]:
        return tidied_parts(self, tidied, truncate)

    def difficulty(
        self, pooled: Sequence[torch.Tensor], window: str, language: str
    ) -> torch.Tensor:
        surface = torch.tensor(self.features.surface(window, language)).expand(len(pooled[0]), -1)

        def apply(head: str, *parts: torch.Tensor) -> torch.Tensor:
            weights = torch.tensor(self.heads[head])
            return torch.hstack(parts) @ weights[:-1] + weights[-1]

        general = apply("general", pooled[0], surface[:, :3])
        if language != "en":
            return general - self.turkish_offset
        share = float(np.interp(len(window.split()), _FADE, (0, 1)))
        return share * apply("english", *pooled, surface) + (1 - share) * general

    def grade(self, difficulty: float) -> int:
        return 1 + int((difficulty > self.thresholds).sum())

    def category(self, pooled: Sequence[Floats]) -> str:
        return ""
