"""BERT's, RoBERTa's and MiniLM's vectors in 8-bit integers: faster than torch, and without it."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from elva.graphs import Program
from elva.records import Floats
from elva.scoring.checkpoint import Checkpoint, checkpoint, loading
from elva.scoring.encoder import Encoder, Text
from elva.scoring.int8_layers import Layer, in_threads
from elva.scoring.ranges import ByNorms, best_rounding

if TYPE_CHECKING:
    import torch

_TEXTS_PER_BATCH = 32


@dataclass(frozen=True)
class Int8Encoder(Encoder):
    """Reads single texts on the CPU, whatever `device` says, each apart from the others.

    A pooling is `mean:LAYER` for a layer's output, or `neurons:LAYER` for the activations of its
    feed-forward block.
    """

    arithmetic: ClassVar[tuple[str, ...]] = ("int8", "measured")

    def _mean(self, states: Any) -> Any:
        return states.mean(-2)

    def _layers(self, source: Checkpoint, depth: int) -> list[Program]:
        measured = "measured" in self.arithmetic
        with loading(source.folder):
            return in_threads(lambda number: _layer(source, number, measured), range(depth))

    def _batches(self, texts: list[Text]) -> Iterator[list[Text]]:
        for start in range(0, len(texts), _TEXTS_PER_BATCH):
            yield texts[start : start + _TEXTS_PER_BATCH]

    def _encode(self, texts: list[Text]) -> list[Floats]:
        source = checkpoint(self.name, self.max_tokens)
        count = source.config["num_hidden_layers"]
        wanted = [
            (p.partition(":")[0], int(p.partition(":")[2]) % (count + 1)) for p in self.poolings
        ]
        states = embedded(source, [source.tokenizer.encode(text).ids for text in texts])
        pooled = {}

        def through(layer: Program, x: Floats) -> tuple[Floats, Floats, Floats]:
            output, fired = layer(x=x)
            return output, self._mean(output), self._mean(fired)

        # A layer reads every text before the next begins, while its weights are in the CPU's cache.
        for number, layer in enumerate(self._layers(source, max(n for _, n in wanted)), 1):
            found = in_threads(functools.partial(through, layer), states)
            states, *means = map(list, zip(*found, strict=True))
            pooled["mean", number], pooled["neurons", number] = means
        return [np.array(pooled[pooling], np.float16) for pooling in wanted]


@dataclass(frozen=True)
class PassageEncoder(Int8Encoder):
    """Leaves out the marks at the text's ends, uses no measured ranges, and can be explained."""

    arithmetic: ClassVar[tuple[str, ...]] = ("int8",)

    def network(self, device: str) -> Any:
        """The same layers in torch, unrounded, for explanations to differentiate."""
        return _WithNeurons(super().network(device))

    def pool(self, output: Any, mask: "torch.Tensor") -> list["torch.Tensor"]:
        """Pool a forward pass of `network` over texts without padding."""
        return [self._mean(output[pooling]) for pooling in self.poolings]

    def _mean(self, states: Any) -> Any:
        return states[..., 1 : max(2, states.shape[-2] - 1), :].mean(-2)


@dataclass(frozen=True)
class _WithNeurons:
    """A torch encoder that gives each token's output and neurons in each layer."""

    network: Any

    def get_input_embeddings(self) -> Any:
        return self.network.get_input_embeddings()

    def __call__(self, **inputs: Any) -> dict[str, "torch.Tensor"]:
        neurons: list[torch.Tensor] = []
        hooks = [
            layer.intermediate.register_forward_hook(lambda _, __, fired: neurons.append(fired))
            for layer in self.network.encoder.layer
        ]
        try:
            return _named(self.network(**inputs).hidden_states[1:], neurons)
        finally:
            for hook in hooks:
                hook.remove()


def _named(outputs: Sequence[Any], neurons: Sequence[Any]) -> dict[str, Any]:
    kinds = {"mean": outputs, "neurons": neurons}
    return {f"{kind}:{n}": state for kind in kinds for n, state in enumerate(kinds[kind], 1)}


def embedded(source: Checkpoint, texts: Sequence[Sequence[int]]) -> list[Floats]:
    """What the first layer reads of each of `texts`, which are tokens."""
    with loading(source.folder):
        places = _places(source)
        words = source.word_vectors(texts)
        return [source.normed(x + places[: len(x)], "embeddings.LayerNorm") for x in words]


@functools.cache
def _layer(source: Checkpoint, number: int, measured: bool) -> Program:
    layer = Layer(source, number, best_rounding(source.name, number) if measured else ByNorms())
    return Program.kept((source.revision, number, measured), layer.bert)


@functools.cache
def _places(source: Checkpoint) -> Floats:
    unused = 2 if source.config["model_type"] == "roberta" else 0
    places = source["embeddings.position_embeddings.weight"][unused:]
    return np.asarray(places + source["embeddings.token_type_embeddings.weight"][0])
