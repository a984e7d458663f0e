"""The built-in grader: for each language, a head on one encoder, and a formula for first readers.

A change to the features, or to how they are combined, needs a new `FAMILY`.
"""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from elva import hub
from elva.records import Floats
from elva.scoring.bundle import Bundle
from elva.scoring.encoder import PASSAGE_CACHE, Encoder
from elva.scoring.int8_encoder import PassageEncoder
from elva.scoring.readability import prose
from elva.scoring.readability.grader import tidied_parts
from elva.scoring.readability.syllables import english_syllables

FAMILY = "neurons"
# The longest passages that teachers rated, and as many tokens in Turkish. Longer reads as harder.
_WINDOW_WORDS, _TURKISH_WINDOW_WORDS = 220, 150
LAYERS = range(2, 9)
OUTPUTS = 768 * len(LAYERS)  # the English vector's first part. The rest are neurons
_POOLINGS = {
    "en": tuple(f"{kind}:{layer}" for kind in ("mean", "neurons") for layer in LAYERS),
    "tr": ("mean:8", "mean:12"),  # lower layers follow spelling, which does not carry over
}

_TURKISH_SAY = 2 / 3  # the formula has the rest: sentence length survives translation best

# Teachers rated almost nothing as plain as a first reader, and an encoder takes its choppy lines
# for hard. So the formula takes over as either of these falls from the second value to the first.
_PLAIN = (-0.9, -0.3)  # the formula's difficulty
_CHOPPY = (24, 36)  # letters in a sentence
_LEAST_SAY = {120: 0.1, 150: 0.8}  # the encoder's, by words: it learnt from 140 and more
_UNDERSTATED = 0.5  # a line fitted to older children's passages stays too near their mean


def measures(window: str, language: str) -> Floats:
    """Sentence length, and in English the share of distinct words that have several syllables.

    Sentences are measured in letters, which a translation keeps.
    """
    values = [np.mean([len(sentence) for sentence in prose.sentences(window)])]
    if language == "en":
        words = prose.prose_words(window) or [window]
        # A capital may be a name's, and a name need not be known.
        distinct = {word for word in words if word[0].islower()} or set(words)
        values.append(0.05 + np.mean([english_syllables(word) > 1 for word in distinct]))
    return np.log(values, dtype=np.float32)


def features(vectors: Any, language: str) -> Any:
    """The encoder's `vectors`, as an array or a tensor, with the neurons on a log scale."""
    if language != "en":
        return vectors
    library = _library(vectors)
    # No neuron falls below -0.17.
    return library.hstack([vectors[:, :OUTPUTS], library.log(vectors[:, OUTPUTS:] + 0.2)])


def _library(values: Any) -> Any:
    """Explanations pass tensors. Grading passes arrays, and does not wait for torch to load."""
    return np if isinstance(values, np.ndarray) else importlib.import_module("torch")


@dataclass(frozen=True)
class Head:
    """One language's weights. `surface` and `formula` apply to the `measures`, then to 1."""

    encoded: Floats
    surface: Floats
    curve: Floats  # the height and the middle of a tanh: ratings flatten at both ends
    formula: Floats

    def reading(self, encoded: Any, measured: Floats) -> Any:
        """The difficulty by the encoder, of each row of `features` in `encoded`."""
        library = _library(encoded)
        rest = float(np.append(measured, 1) @ self.surface)
        height, middle = self.curve.tolist()
        return middle + height * library.tanh(encoded @ library.asarray(self.encoded) + rest)


@dataclass(frozen=True)
class BuiltinGrader:
    heads: dict[str, Head]
    thresholds: Floats
    turkish_offset: float
    models: dict[str, str] = field(default_factory=lambda: {"en": hub.ROBERTA, "tr": hub.MINILM})
    name: str = "builtin"

    def encoders(self, language: str) -> list[Encoder]:
        return [PassageEncoder(self.models[language], _POOLINGS[language], 512, PASSAGE_CACHE)]

    def windows(self, text: str) -> list[str]:
        is_turkish = prose.detect_language(text) == "tr"
        return prose.windows(text, _TURKISH_WINDOW_WORDS if is_turkish else _WINDOW_WORDS)

    def parts(self, tidied: str, given: str, truncate: bool) -> list[str]:
        return tidied_parts(self, tidied, truncate)

    def difficulty(self, pooled: Sequence[Any], window: str, language: str) -> Any:
        head, measured = self.heads[language], measures(window, language)
        read = head.reading(features(pooled[0], language), measured)
        formula = float(np.append(measured, 1) @ head.formula)
        if language == "tr":
            read = _TURKISH_SAY * (read - self.turkish_offset) + (1 - _TURKISH_SAY) * formula
        least = np.interp(len(window.split()), list(_LEAST_SAY), list(_LEAST_SAY.values()))
        say = min(
            float(np.interp(value, span, (least, 1)))
            for value, span in ((formula, _PLAIN), (np.exp(measured[0]), _CHOPPY))
        )
        return say * read + (1 - say) * (formula - _UNDERSTATED)

    def grade(self, difficulty: float) -> int:
        return 1 + int((difficulty > self.thresholds).sum())

    def category(self, pooled: Sequence[Floats]) -> str:
        return ""

    def bundle(self) -> Bundle:
        manifest = {
            "format": 2,
            "kind": "readability",
            "family": FAMILY,
            "encoders": {language: hub.pinned(name) for language, name in self.models.items()},
            "thresholds": self.thresholds.tolist(),
            "turkish_offset": self.turkish_offset,
        }
        tensors = {
            f"{language}/{part}": weights
            for language, head in self.heads.items()
            for part, weights in vars(head).items()
        }
        return Bundle(manifest, tensors)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        manifest = bundle.manifest
        heads = {language: Head(**bundle.under(language)) for language in _POOLINGS}
        thresholds = np.array(manifest["thresholds"])
        return cls(heads, thresholds, manifest["turkish_offset"], manifest["encoders"])
