"""RoBERTa's and MiniLM's layers in 8-bit integers, which is faster than torch and does without it.

ONNX Runtime runs a graph of one layer, from `benchmarks.int8_layer`. Its weights are rounded from
the publisher's as they load, so nothing is converted ahead or kept on disk.
"""

import functools
import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import safetensors
import tokenizers

from elva import hub
from elva.devices import cpu_threads
from elva.errors import ModelError
from elva.records import Floats
from elva.scoring.bundle import SHIPPED
from elva.scoring.encoder import Encoder, Text

if TYPE_CHECKING:
    import torch

_LARGEST_WEIGHT = 63  # at 127, sums overflow on processors without VNNI
_TEXTS_PER_BATCH = 32


@dataclass(frozen=True)
class Int8Encoder(Encoder):
    """Reads single texts on the CPU, whatever `device` says, each apart from the others.

    A pooling is `mean:LAYER` for a layer's output, or `neurons:LAYER` for the activations of its
    feed-forward block. Both leave out the marks at the two ends of the text.
    """

    arithmetic: ClassVar[tuple[str, ...]] = ("int8",)

    def network(self, device: str) -> Any:
        """The same layers in torch, unrounded, for explanations to differentiate."""
        return _WithNeurons(super().network(device))

    def pool(self, output: Any, mask: "torch.Tensor") -> list["torch.Tensor"]:
        """Pool a forward pass of `network` over texts without padding."""
        return self._pooled(output)

    def _pooled(self, states: dict[str, Any]) -> list[Any]:
        end = max(2, states["mean:1"].shape[-2] - 1)
        return [states[pooling][..., 1:end, :].mean(-2) for pooling in self.poolings]

    def _batches(self, texts: list[Text]) -> Iterator[list[Text]]:
        for start in range(0, len(texts), _TEXTS_PER_BATCH):
            yield texts[start : start + _TEXTS_PER_BATCH]

    def _encode(self, texts: list[Text]) -> list[Floats]:
        depth = max(int(pooling.partition(":")[2]) for pooling in self.poolings)
        stack = _stack(self.name, depth, self.max_tokens)
        with ThreadPoolExecutor(cpu_threads()) as threads:
            rows = list(threads.map(lambda text: self._pooled(stack.states(text)), texts))
        return [np.array(column, np.float16) for column in zip(*rows, strict=True)]


@dataclass(frozen=True)
class _WithNeurons:
    """A torch encoder that gives what `_Stack.states` does."""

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


def graph_file(width: int, epsilon: float) -> Path:
    return SHIPPED / "readability" / f"layer-{width}-{epsilon:.0e}.onnx"


class _Stack:
    """The embeddings and the first `depth` layers of the model in `folder`."""

    def __init__(self, folder: Path, depth: int, max_tokens: int) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self._epsilon, self._heads = config["layer_norm_eps"], config["num_attention_heads"]
        self._tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens)
        weights = _Weights(folder / "model.safetensors", config["model_type"])
        self._words = weights["embeddings.word_embeddings.weight"]
        unused = 2 if config["model_type"] == "roberta" else 0
        self._places = (
            weights["embeddings.position_embeddings.weight"][unused:]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        self._norm = weights.pair("embeddings.LayerNorm")
        graph = graph_file(config["hidden_size"], self._epsilon).read_bytes()
        self._layers = [_session(graph, self._rounded(weights, n)) for n in range(depth)]

    def states(self, text: Text) -> dict[str, Floats]:
        """Each token's output and neurons in each layer."""
        ids, (gain, shift) = self._tokenizer.encode(text).ids, self._norm
        x = self._words[ids] + self._places[: len(ids)]
        spread = np.sqrt(x.var(-1, keepdims=True) + self._epsilon)
        outputs, neurons = [(x - x.mean(-1, keepdims=True)) / spread * gain + shift], []
        for layer in self._layers:
            output, fired = layer.run(None, {"x": outputs[-1]})
            outputs.append(output)
            neurons.append(fired)
        return _named(outputs[1:], neurons)

    def _rounded(self, weights: "_Weights", number: int) -> dict[str, Any]:
        """Layer `number`'s weights, under the graph's names."""

        def pair(name: str, layer: int = number) -> tuple[Floats, Floats]:
            return weights.pair(f"encoder.layer.{layer}.{name}")

        query, key, value = (pair(f"attention.self.{name}") for name in ("query", "key", "value"))
        tempering = np.float32((len(query[1]) // self._heads) ** -0.5)
        qkv = [np.concatenate([query[n] * tempering, key[n], value[n]]) for n in (0, 1)]
        before = pair("output.LayerNorm", number - 1) if number else self._norm
        first, second = pair("attention.output.LayerNorm"), pair("output.LayerNorm")
        return {
            **_linear("qkv", qkv[0], qkv[1], before),
            **_linear("mix", *pair("attention.output.dense")),
            **_linear("up", *pair("intermediate.dense"), first),
            **_linear("down", *pair("output.dense")),
            **dict(zip(("first_gain", "first_shift"), first, strict=True)),
            **dict(zip(("second_gain", "second_shift"), second, strict=True)),
        }


class _Weights:
    """A checkpoint's tensors, under one naming whichever class saved them."""

    def __init__(self, path: Path, family: str) -> None:
        file: Any = safetensors.safe_open(path, "np")
        self._read = file.get_tensor
        self._keys = {key.removeprefix(f"{family}."): key for key in list(file.keys())}

    def __getitem__(self, name: str) -> Floats:
        return np.asarray(self._read(self._keys[name]), np.float32)

    def pair(self, name: str) -> tuple[Floats, Floats]:
        return self[f"{name}.weight"], self[f"{name}.bias"]


def _linear(
    name: str, weight: Floats, bias: Floats, norm: tuple[Floats, Floats] | None = None
) -> dict[str, Any]:
    """A matrix in integers, with a scale for each output. `norm` is what made its input."""
    parts: dict[str, Any] = {"bias": bias}
    if norm:
        # All inputs are rounded on one scale, so each one's usual size moves into the weights.
        usual = np.abs(norm[0]) * 2 + np.abs(norm[1]) + 0.01
        weight, parts["levelling"] = weight * usual, 1 / usual
    parts["scale"] = np.abs(weight).max(1) / _LARGEST_WEIGHT
    parts["weight"] = np.rint(weight / parts["scale"][:, None]).astype(np.int8).T
    return {f"{name}_{part}": np.ascontiguousarray(values) for part, values in parts.items()}


def _session(graph: bytes, weights: dict[str, Any]) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the texts are shared among the threads instead
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
    options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


@functools.cache
def _stack(name: str, depth: int, max_tokens: int) -> _Stack:
    folder = hub.fetch(name)
    try:
        return _Stack(folder, depth, max_tokens)
    except Exception as error:
        raise ModelError(f"Cannot load the encoder in {folder}: {error}") from error
