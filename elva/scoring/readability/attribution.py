"""Which words make a text hard: Integrated Gradients on the very model that graded it."""

import bisect
import re
from dataclasses import dataclass, replace

import torch
from captum.attr import IntegratedGradients

from elva.scoring.encoder import Encoder
from elva.scoring.readability.grader import Grader

STEPS = 50


@dataclass(frozen=True)
class Explanation:
    words: list[tuple[str, float]]  # positive makes the text harder
    difficulty: float  # computed afresh, end to end
    cached_difficulty: float  # what the grade came from
    baseline: float  # the difficulty with every word blanked out
    delta: float  # the attributions' sum, less (difficulty - baseline)

    @property
    def converged(self) -> bool:
        return abs(self.delta) <= 0.1 * sum(abs(value) for _, value in self.words)


def explain(grader: Grader, window: str, language: str, steps: int = STEPS) -> Explanation:
    encoders = [replace(encoder, device="cpu") for encoder in grader.encoders(language)]
    tokenized = [e.tokenize([window], return_offsets_mapping=True) for e in encoders]
    pairs = [_embeddings(e, t["input_ids"]) for e, t in zip(encoders, tokenized, strict=True)]
    inputs, baselines = zip(*pairs, strict=True)

    def difficulty(*embedded: torch.Tensor) -> torch.Tensor:
        pooled = []
        for encoder, vectors in zip(encoders, embedded, strict=True):
            mask = torch.ones(vectors.shape[:2], dtype=torch.long)
            network = encoder.network("cpu")
            output = network(inputs_embeds=vectors, attention_mask=mask, output_hidden_states=True)
            pooled.append(torch.hstack(encoder.pool(output, mask)))
        return grader.difficulty(pooled, window, language)

    attributions, delta = IntegratedGradients(difficulty).attribute(
        inputs, baselines, n_steps=steps, internal_batch_size=2, return_convergence_delta=True
    )
    spans = list(re.finditer(r"\S+", window))
    ends, totals = [span.end() for span in spans], [0.0] * len(spans)
    for tokens, values in zip(tokenized, attributions, strict=True):
        for (_, end), value in zip(
            tokens["offset_mapping"][0], values[0].sum(1).tolist(), strict=True
        ):
            totals[bisect.bisect_left(ends, end)] += value
    cached = [torch.tensor(encoder.embed([window])) for encoder in encoders]
    with torch.no_grad():
        return Explanation(
            [(span[0], total) for span, total in zip(spans, totals, strict=True)],
            float(difficulty(*inputs)),
            float(grader.difficulty(cached, window, language)),
            float(difficulty(*baselines)),
            float(delta),
        )


def _embeddings(encoder: Encoder, token_ids: list[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
    """The text's token embeddings, and a baseline that keeps only its start and end marks."""
    ids = torch.tensor(token_ids)
    blank = ids.clone()
    # Encoders have seen masks in training. A run of padding reads as the hardest text of all.
    blank[:, 1:-1] = encoder.tokenizer.mask_token_id or encoder.tokenizer.pad_token_id
    table = encoder.network("cpu").get_input_embeddings()
    return table(ids), table(blank)
