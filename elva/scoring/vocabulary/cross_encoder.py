"""An entailment DeBERTa in two parts, so that what the trunk computes can serve several tops."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import nn

from elva.records import Floats
from elva.scoring.encoder import Encoder, load_pretrained
from elva.scoring.vocabulary.pairs import MAX_TOKENS, Pair

_TOKENS_PER_BATCH = 1024


class _Layers(nn.Module):
    """Some of the network's layers, under the numbers that they have in the whole."""

    def __init__(self, layers: Mapping[str, nn.Module], positions: torch.Tensor) -> None:
        super().__init__()
        self.layers = nn.ModuleDict(layers)
        self.positions = nn.Buffer(positions, persistent=False)

    def merge(self, adapter: Mapping[str, Floats]) -> None:
        """Add the adapter's changes to those of its layers that are here."""
        tensors = {
            name: torch.tensor(values, dtype=torch.float32) for name, values in adapter.items()
        }
        for name, weight in self.named_parameters():
            module = name.removesuffix(".weight")
            if name in tensors:
                weight.data = tensors[name].to(weight.device)
            elif f"{module}.up" in tensors:
                change = tensors[f"{module}.up"] @ tensors[f"{module}.down"]
                weight.data = weight.data + change.to(weight.device)

    def _padded(self, rows: Sequence[torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
        device = self.positions.device
        padded = nn.utils.rnn.pad_sequence(list(rows), batch_first=True).to(device)
        lengths = torch.tensor([len(row) for row in rows], device=device)
        return padded, torch.arange(padded.shape[1], device=device) < lengths[:, None]

    def _through(self, hidden: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        both = mask[:, None, None, :] & mask[:, None, :, None]
        for layer in self.layers.values():
            hidden = layer(hidden, both, rel_embeddings=self.positions)[0]
        return hidden


class Trunk(_Layers):
    embeddings: nn.Module
    name: str

    def states(self, pairs: Sequence[Pair]) -> list[torch.Tensor]:
        """What these layers make of each pair: a row a token."""
        ids = token_ids(self.name, pairs)
        found = {}
        with torch.no_grad():
            for batch in by_length([len(row) for row in ids]):
                tokens, mask = self._padded([torch.tensor(ids[row]) for row in batch])
                hidden = self._through(self.embeddings(tokens, mask=mask), mask)
                for row, state in zip(batch, hidden.half().cpu(), strict=True):
                    found[row] = state[: len(ids[row])].clone()
        return [found[row] for row in range(len(ids))]


class Top(_Layers):
    pooler: nn.Module
    head: nn.Linear

    def forward(self, states: Sequence[torch.Tensor]) -> torch.Tensor:
        """A row a pair: its score, near 0-2, and then the vector that the score is read from."""
        hidden, mask = self._padded(states)
        hidden = self._through(hidden.float(), mask)
        return torch.hstack([self.head(self.pooler(hidden)), hidden[:, 0]])

    def read(self, states: Sequence[torch.Tensor]) -> Floats:
        rows = np.zeros((len(states), 1 + self.head.in_features), np.float32)
        with torch.no_grad():
            for batch in by_length([len(state) for state in states]):
                rows[batch] = self([states[row] for row in batch]).cpu().numpy()
        return rows


def split(name: str, top_share: float) -> tuple[Trunk, Top]:
    """The pretrained network, frozen, with that share of its layers in the top."""
    network = load_pretrained("AutoModelForSequenceClassification", name)
    stack = network.deberta.encoder
    # Every layer projects all 512 relative positions, and a short pair reads only the middle ones.
    table = stack.get_rel_embedding().detach()
    positions = table[len(table) // 2 - MAX_TOKENS : len(table) // 2 + MAX_TOKENS]
    for layer in stack.layer:
        layer.attention.self.pos_ebd_size = MAX_TOKENS
    layers = [(str(number), layer) for number, layer in enumerate(stack.layer)]
    cut = len(layers) - round(len(layers) * top_share)
    trunk, top = Trunk(dict(layers[:cut]), positions), Top(dict(layers[cut:]), positions)
    trunk.name, trunk.embeddings, top.pooler = name, network.deberta.embeddings, network.pooler
    # The head starts as the pretrained lean from contradiction towards entailment.
    labels, weights = network.config.label2id, network.classifier.weight.detach()
    top.head = nn.Linear(weights.shape[1], 1)
    top.head.weight.data[0] = (
        weights[labels["entailment"]] - weights[labels["contradiction"]]
    ) / 12
    top.head.bias.data[0] = 1
    return trunk.eval().requires_grad_(False), top.eval().requires_grad_(False)


def token_ids(name: str, pairs: Sequence[Pair]) -> list[list[int]]:
    return list(Encoder(name, max_tokens=MAX_TOKENS).tokenize(pairs)["input_ids"])


def by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Batches of rows of like length, so that little time goes on padding."""
    batch: list[int] = []
    for row in np.argsort(lengths, kind="stable").tolist():
        if batch and (len(batch) + 1) * lengths[row] > _TOKENS_PER_BATCH:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
