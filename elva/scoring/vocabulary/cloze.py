"""How well the rest of a sentence points to its target word, by a masked language model."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from elva.graphs import Graph, Program
from elva.records import Floats
from elva.scoring.checkpoint import Checkpoint, checkpoint, loading
from elva.scoring.encoder import Encoder, Text, load_pretrained
from elva.scoring.int8_encoder import Int8Encoder, embedded
from elva.scoring.int8_layers import in_threads
from elva.text import is_form_of

BLANK = "[MASK]"
# What a sentence without the word gets: about the least that a real context scores.
NO_BLANK = (-14.0, 0.0, 7.0, 9.0)


class MaskedEncoder(Encoder):
    """Reads through the masked language model's own layers, so that BERT is in memory once."""

    def network(self, device: str) -> Any:
        return _masked_model(self.name, device).bert


@dataclass(frozen=True)
class Cloze(Encoder):
    """Embeds (sentence with a blank, word) as four numbers.

    They are the word's log probability, its likeness to the model's guesses, the entropy of those
    guesses, and the word's log rank among them.
    """

    poolings: tuple[str, ...] = ("cloze",)

    def tokenize(self, texts: Sequence[Text], **options: Any) -> Any:
        blank = self.tokenizer.mask_token
        return super().tokenize([f"{t[0].replace(BLANK, blank)} ." for t in texts], **options)

    def _forward(self, texts: list[Text], device: str) -> list[Floats]:
        import torch

        network = _masked_model(self.name, device)
        inputs = self.tokenize(texts, padding=True, return_tensors="pt").to(device)
        with torch.inference_mode():
            blanks = (inputs["input_ids"] == self.tokenizer.mask_token_id).int().argmax(1)
            states = network.bert(**inputs).last_hidden_state[range(len(texts)), blanks]
            logits = network.cls(states).cpu().numpy()
        return [_vocabulary(self.name, self.max_tokens).measures(logits, texts)]


@dataclass(frozen=True)
class Int8Cloze(Int8Encoder):
    """The same in 8-bit integers."""

    poolings: tuple[str, ...] = ("cloze",)

    def _encode(self, texts: list[Text]) -> list[Floats]:
        source = checkpoint(self.name, self.max_tokens)
        vocabulary = _vocabulary(self.name, self.max_tokens)
        ids = [source.tokenizer.encode(f"{text[0]} .").ids for text in texts]
        states = embedded(source, ids)
        for layer in self._layers(source, source.config["num_hidden_layers"]):
            states = in_threads(functools.partial(_output, layer), states)
        mask = source.tokenizer.token_to_id(BLANK)
        blanks = np.array(
            [x[row.index(mask) if mask in row else 0] for x, row in zip(states, ids, strict=True)]
        )
        (guessing,) = _transform(source)(x=blanks)
        logits = guessing @ vocabulary.table.T + source["cls.predictions.bias"]
        return [vocabulary.measures(logits, texts)]


def _output(layer: Program, x: Floats) -> Floats:
    return layer(x=x)[0]


class _Vocabulary:
    """The words that the model chooses among, and their embeddings."""

    def __init__(self, source: Checkpoint) -> None:
        self.table = source["embeddings.word_embeddings.weight"]
        self._middle = self.table.mean(0)
        parts = np.array_split(self.table, 32)
        self._lengths = np.hstack([np.linalg.norm(p - self._middle, axis=1) for p in parts])
        self._tokenizer, self._entries = source.tokenizer, source.tokenizer.get_vocab()
        self._forms_of = functools.cache(self._find_forms)

    def measures(self, logits: Floats, texts: Sequence[Text]) -> Floats:
        guesses = logits - logits.max(1, keepdims=True)
        guesses -= np.log(np.exp(guesses).sum(1, keepdims=True))
        # The mean guess, over embeddings that are centred and scaled to unit length.
        weights = np.exp(guesses) / self._lengths
        expected = weights @ self.table - weights.sum(1, keepdims=True) * self._middle
        rows = []
        for text, guess, centre in zip(texts, guesses, expected, strict=True):
            forms = self._forms_of(text[1])
            best = forms[guess[forms].argmax()]
            rows.append(
                [
                    max(np.logaddexp.reduce(guess[forms]), NO_BLANK[0]),
                    centre @ (self.table[best] - self._middle) / self._lengths[best],
                    -(np.exp(guess) * guess).sum(),
                    math.log1p((guess > guess[best]).sum()),
                ]
            )
        return np.array(rows, np.float16)

    def _find_forms(self, word: str) -> list[int]:
        """The vocabulary's entries for the word, or failing that its first piece."""
        head = max(word.split(), key=len)
        start = head[:-1][:3]  # every form has it, and it is quicker to look for
        forms = [n for t, n in self._entries.items() if start in t and is_form_of(t, head)]
        return sorted(forms) or self._tokenizer.encode(head, add_special_tokens=False).ids[:1]


@functools.cache
def _vocabulary(name: str, max_tokens: int) -> _Vocabulary:
    source = checkpoint(name, max_tokens)
    with loading(source.folder):
        return _Vocabulary(source)


@functools.cache
def _transform(source: Checkpoint) -> Program:
    """What BERT does to a blank's vector before it compares that with each word's."""
    graph, module = Graph(x=np.float32), "cls.predictions.transform"
    with loading(source.folder):
        x = graph.op("ms.Gelu", graph.op("Gemm", "x", *source.pair(f"{module}.dense"), transB=1))
        norm = source.pair(f"{module}.LayerNorm")
        return graph.compiled(graph.norm(x, norm, source.config["layer_norm_eps"]))


@functools.cache
def _masked_model(name: str, device: str) -> Any:
    return load_pretrained("BertForMaskedLM", name).eval().requires_grad_(False).to(device)
