"""The built-in readability grader, and loading any grader by name.

It has two linear heads. `general` reads a multilingual sentence encoder and sentence length, and
holds up on Turkish and on a few short lines. `english` reads more, and is closer to teachers on
passages of ordinary length. A change to the features needs a new bundle format.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from elva import hub
from elva.errors import ModelError
from elva.records import Floats
from elva.scoring.bundle import SHIPPED, Bundle, read_bundle
from elva.scoring.encoder import PASSAGE_CACHE, Encoder
from elva.scoring.readability import koztam, prose
from elva.scoring.readability.grader import Grader, tidied_parts

WINDOW_WORDS = 220  # the longest passages that teachers rated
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
class BuiltinGrader:
    features: PassageFeatures
    heads: dict[str, Floats]  # weights over the encoders' vectors, the surface measures, then 1
    thresholds: Floats
    turkish_offset: float
    name: str = "builtin"

    def encoders(self, language: str) -> list[Encoder]:
        return self.features.encoders(language)

    def windows(self, text: str) -> list[str]:
        return prose.windows(text, WINDOW_WORDS)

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

    def bundle(self) -> Bundle:
        manifest = {
            "kind": "readability",
            "family": "linear",
            "encoders": {
                role: hub.pinned(getattr(self.features, role)) for role in ("meaning", "form")
            },
            "thresholds": self.thresholds.tolist(),
            "turkish_offset": self.turkish_offset,
        }
        return Bundle(manifest, self.heads)


def load_grader(name: str, encoder: str | None = None, device: str = "auto") -> Grader:
    """`builtin`, `koztam`, a checkpoint in KOZTAM's layout, or a bundle's folder."""
    path = SHIPPED / "readability" if name == "builtin" else Path(name)
    published = name.lower() in ("koztam", koztam.REPOSITORY.lower()) and not path.is_dir()
    if published or path.is_file():
        file = hub.fetch_file(koztam.REPOSITORY, koztam.CHECKPOINT) if published else path
        grader = koztam.Koztam.from_checkpoint(file, encoder, device)
        hub.fetch(grader.encoder.name)
        return grader
    bundle = read_bundle(path, "readability")
    manifest = bundle.manifest
    try:
        if manifest["family"] == "koztam":
            return koztam.Koztam.from_bundle(f"trained ({path.resolve().name})", bundle, device)
        features = PassageFeatures(**manifest["encoders"], device=device)
        return BuiltinGrader(
            features, bundle.tensors, np.array(manifest["thresholds"]), manifest["turkish_offset"]
        )
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ModelError(f"The manifest in {path} is damaged ({error}).") from error
