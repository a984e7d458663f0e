"""Which words make a text hard: Integrated Gradients on the very model that graded it.

A baseline is the same text with easy words in place of its content words. It must read as easy:
against a hard one, such as masks, any word with a meaning seems to ease the text.
"""

import bisect
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from captum.attr import IntegratedGradients

from elva.scoring.encoder import Encoder
from elva.scoring.readability import prose, rarity
from elva.scoring.readability.grader import Grader

STEPS = 51  # in all, over a kind's baselines
_DRAWS = 3  # with one, its own words would tilt the credits
EASY_WORDS = {
    "en": "cat dog ball sun play run little big red happy mom dad bed eat milk tree fish bird "
    "jump house".split(),
    "tr": "köpek çocuk top güneş oyun geldi küçük büyük kırmızı mutlu anne baba yatak yemek süt "
    "ağaç balık kuş okul ev".split(),
}
_FUNCTION_WORDS = 5.8  # on the Zipf scale: about the 150 commonest in English


@dataclass(frozen=True)
class Explanation:
    words: list[tuple[str, float]]  # positive makes the text harder
    difficulty: float  # computed afresh, end to end
    cached_difficulty: float  # what the grade came from
    baseline: float  # the difficulty at the baseline, less the words' credits for the measures
    delta: float  # the attributions' sum, less (difficulty - baseline)

    @property
    def converged(self) -> bool:
        return abs(self.delta) <= 0.1 * sum(abs(value) for _, value in self.words)


def content_words(text: str, language: str) -> list[re.Match[str]]:
    """The words of `text` but for the commonest, which hold a sentence together."""
    return [
        word
        for word in re.finditer(r"[^\W\d_]+(?:['’][^\W\d_]+)*", text)
        if rarity.zipf(prose.lower(word[0], language), language) < _FUNCTION_WORDS
    ]


def with_words(text: str, replacements: Sequence[tuple[re.Match[str], str]]) -> str:
    """`text` with each matched word replaced. A capital stays, so that sentences still end."""
    for old, new in sorted(replacements, key=lambda pair: -pair[0].start()):
        cased = new.capitalize() if old[0][0].isupper() else new
        text = text[: old.start()] + cased + text[old.end() :]
    return text


def explain(grader: Grader, window: str, language: str, steps: int = STEPS) -> Explanation:
    every = [replace(encoder, device="cpu") for encoder in grader.encoders(language)]
    cached = [torch.tensor(encoder.embed([window]), requires_grad=True) for encoder in every]
    cached_difficulty = grader.difficulty(cached, window, language)
    # An encoder that has no say in this window would take most of the time, and add only zeros.
    slopes = torch.autograd.grad(cached_difficulty, cached, materialize_grads=True)
    encoders = [encoder for encoder, slope in zip(every, slopes, strict=True) if slope.any()]
    content = content_words(window, language)
    tokenized = [e.tokenize([window], return_offsets_mapping=True) for e in encoders]
    found = [_embeddings(e, t, content, language) for e, t in zip(encoders, tokenized, strict=True)]
    inputs, *kinds = zip(*found, strict=True)

    def pooled(embedded: Sequence[torch.Tensor]) -> list[torch.Tensor]:
        fresh = dict(zip(encoders, map(_pooled, encoders, embedded), strict=True))
        return [
            fresh.get(encoder, vector.detach().expand(len(embedded[0]), -1))
            for encoder, vector in zip(every, cached, strict=True)
        ]

    def difficulty(*embedded: torch.Tensor) -> torch.Tensor:
        return grader.difficulty(pooled(embedded), window, language)

    with torch.no_grad():
        # Some graders find a blend of words hard, and others a jumble of them.
        levels = [float(difficulty(*kind).mean()) for kind in kinds]
    baselines = kinds[int(np.argmin(levels))]
    attributions, delta = IntegratedGradients(difficulty).attribute(
        tuple(given.expand_as(rows) for given, rows in zip(inputs, baselines, strict=True)),
        baselines,
        n_steps=math.ceil(steps / len(baselines[0])),
        internal_batch_size=_DRAWS,
        return_convergence_delta=True,
    )
    credits = [
        (end, value)
        for tokens, values in zip(tokenized, attributions, strict=True)
        for (_, end), value in zip(
            tokens["offset_mapping"][0], values.mean(0).sum(1).tolist(), strict=True
        )
    ]
    with torch.no_grad():
        real = pooled(inputs)
        whole = float(grader.difficulty(real, window, language))
        # A grader's measures of the text itself have no gradient, so each word is eased alone.
        eased = (with_words(window, [(word, EASY_WORDS[language][0])]) for word in content)
        measured = [whole - float(grader.difficulty(real, text, language)) for text in eased]
        credits += [(word.end(), value) for word, value in zip(content, measured, strict=True)]
        return Explanation(
            _by_word(window, credits),
            whole,
            float(cached_difficulty),
            min(levels) - sum(measured),
            float(delta.mean()),
        )


def _by_word(window: str, credits: Sequence[tuple[int, float]]) -> list[tuple[str, float]]:
    """Sum `credits`, each given with the place in `window` where its piece ends."""
    spans = list(re.finditer(r"\S+", window))
    ends, totals = [span.end() for span in spans], [0.0] * len(spans)
    for end, value in credits:
        totals[min(bisect.bisect_left(ends, end), len(spans) - 1)] += value
    return [(span[0], total) for span, total in zip(spans, totals, strict=True)]


def _pooled(encoder: Encoder, vectors: torch.Tensor) -> torch.Tensor:
    mask = torch.ones(vectors.shape[:2], dtype=torch.long)
    network = encoder.network("cpu")
    output = network(inputs_embeds=vectors, attention_mask=mask, output_hidden_states=True)
    return torch.hstack(encoder.pool(output, mask))


def _embeddings(
    encoder: Encoder, tokens: Any, content: Sequence[re.Match[str]], language: str
) -> tuple[torch.Tensor, ...]:
    """The embedded tokens, then with each `content` piece a blend of easy words, then a draw."""
    table = encoder.network("cpu").get_input_embeddings()
    easy = encoder.tokenizer(" ".join(EASY_WORDS[language]), add_special_tokens=False)["input_ids"]
    ends = {end for word in content for end in range(word.start() + 1, word.end() + 1)}
    is_content = torch.tensor([end in ends for _, end in tokens["offset_mapping"][0]])
    given = table(torch.tensor(tokens["input_ids"]))
    # A mean is shorter than its parts, and would be drowned by the embedding of its place.
    vectors = table(torch.tensor(easy))
    blend = torch.nn.functional.normalize(vectors.mean(0), dim=0) * vectors.norm(dim=1).mean()
    drawn = table(torch.tensor(np.random.default_rng(0).choice(easy, (_DRAWS, len(is_content)))))
    return given, *(torch.where(is_content[:, None], kind, given) for kind in (blend, drawn))
