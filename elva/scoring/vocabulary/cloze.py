"""How well the rest of a sentence points to its target word, by a masked language model."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from elva.records import Floats
from elva.scoring.encoder import Encoder, Text, load_pretrained
from elva.text import is_form_of

BLANK = "[MASK]"
# What a sentence without the word gets: about the least that a real context scores.
NO_BLANK = (-14.0, 0.0, 7.0, 9.0)


class MaskedEncoder(Encoder):
    """Reads through the masked language model's own layers, so that BERT is in memory once."""

    def network(self, device: str) -> Any:
        return _masked_model(self.name, device)[0].bert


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

        network, table, middle, lengths = _masked_model(self.name, device)
        inputs = self.tokenize(texts, padding=True, return_tensors="pt").to(device)
        rows = []
        with torch.inference_mode():
            blanks = (inputs["input_ids"] == self.tokenizer.mask_token_id).int().argmax(1)
            states = network.bert(**inputs).last_hidden_state[range(len(texts)), blanks]
            guesses = network.cls(states).log_softmax(-1)
            # The mean guess, over embeddings that are centred and scaled to unit length.
            weights = guesses.exp() / lengths
            expected = weights @ table - weights.sum(1, keepdim=True) * middle
            for text, guess, centre in zip(texts, guesses, expected, strict=True):
                forms = _forms_of(self, text[1])
                best = forms[int(guess[forms].argmax())]
                rows.append(
                    [
                        max(float(guess[forms].logsumexp(0)), NO_BLANK[0]),
                        float(centre @ (table[best] - middle) / lengths[best]),
                        float(-(guess.exp() * guess).sum()),
                        math.log1p(int((guess > guess[best]).sum())),
                    ]
                )
        return [np.array(rows, np.float16)]


@functools.cache
def _masked_model(name: str, device: str) -> tuple[Any, Any, Any, Any]:
    import torch

    network = load_pretrained("BertForMaskedLM", name).eval().requires_grad_(False).to(device)
    table = network.get_input_embeddings().weight
    middle = table.mean(0)
    lengths = torch.cat([(rows - middle).norm(dim=1) for rows in table.split(1024)])
    return network, table, middle, lengths


@functools.cache
def _forms_of(encoder: Cloze, word: str) -> list[int]:
    """The vocabulary's entries for the word, or failing that its first piece."""
    head = max(word.split(), key=len)
    entries = encoder.tokenizer.get_vocab().items()
    forms = sorted(index for token, index in entries if is_form_of(token, head))
    return forms or list(encoder.tokenizer(head, add_special_tokens=False)["input_ids"][:1])
