"""Whisper's encoder and decoder in ONNX Runtime, for the CPU."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from elva.asr.whisper.weights import Weights
from elva.graphs import Graph, Matrix, Program
from elva.records import Floats, Ints


@dataclass(frozen=True)
class Memory:
    """What one layer attends to. `keys` and `values` go by head, then state or token.

    `bias` is the logarithm of how many states each entry stands for.
    """

    keys: Floats
    values: Floats
    bias: float = 0

    def __getitem__(self, states: slice) -> "Memory":
        return Memory(self.keys[:, states], self.values[:, states], self.bias)


def _memory(keys: Floats, values: Floats) -> Memory:
    return Memory(keys[0], values[0])


class Encoder:
    """From a spectrogram to what each layer of the decoder attends to."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._places = weights["encoder/position_encodings/encodings"]
        self._heads, self._width = int(weights["encoder/num_heads"]), self._places.shape[1]
        self._front = self._convolutions()
        self._layers = list(map(self._layer, weights.layers("encoder")))
        self._projections = list(map(self._projection, weights.layers("decoder")))

    def __call__(self, spectrum: Floats, after: Iterable[Memory | None]) -> Iterator[Memory]:
        """The `spectrum`'s memory in each layer here, and then in each of the decoder's.

        Each layer here also attends to its one of `after`, as if those frames followed.
        """
        (x,) = self._front(spectrum=spectrum[None])
        x = x + self._places[: len(x)]
        nothing = _memory(*np.zeros((2, 1, self._heads, 0, self._width // self._heads), np.float32))
        for layer, following in zip(self._layers, after, strict=False):
            rest = following or nothing
            bias = np.repeat(np.array([0, rest.bias], np.float32), [len(x), rest.keys.shape[1]])
            x, *own = layer(x=x, keys=rest.keys[None], values=rest.values[None], bias=bias)
            yield _memory(*own)
        for projection in self._projections:
            yield _memory(*projection(x=x))

    @property
    def depth(self) -> int:
        """How many layers it has."""
        return len(self._layers)

    def _convolutions(self) -> Program:
        graph, x = Graph(spectrum=np.float32), "spectrum"
        for stride in (1, 2):
            kernel = (self._weights[f"encoder/conv{stride}/{part}"] for part in ("weight", "bias"))
            x = graph.op("ms.Gelu", graph.op("Conv", x, *kernel, pads=[1, 1], strides=[stride]))
        return graph.compiled(graph.op("Transpose", graph.op("Squeeze", x, np.array([0]))))

    def _layer(self, name: str) -> Program:
        graph = Graph(**dict.fromkeys(("x", "keys", "values", "bias"), np.float32))
        weights, attention = self._weights, f"{name}/self_attention"
        asked = _opening(graph, "x", weights, attention)
        query, *own = graph.by_head(asked, 3, self._heads, self._width)
        keys, values = (
            graph.op("Concat", *parts, axis=2)
            for parts in zip(own, ("keys", "values"), strict=True)
        )
        tempering = (self._width // self._heads) ** -0.5
        scores = graph.op("ms.FusedMatMul", query, keys, transB=1, alpha=tempering)
        heard = graph.attend(graph.op("Add", scores, "bias"), values, self._width)
        x = graph.op("Add", "x", graph.rows_times(heard, *weights.linear(f"{attention}/linear_1")))
        return graph.compiled(_feed_forward(graph, x, weights, name), *own)

    def _projection(self, name: str) -> Program:
        graph = Graph(x=np.float32)
        x = graph.norm("x", self._weights.norm("encoder"))
        both = graph.rows_times(x, *self._weights.linear(f"{name}/attention/linear_1"))
        return graph.compiled(*graph.by_head(both, 2, self._heads, self._width))


@dataclass(eq=False)
class Reading:
    """The `tokens` that the decoder has read. `memory` has each layer's parts of the clip."""

    memory: Sequence[Sequence[Memory]]
    tokens: list[int] = field(default_factory=list)
    past: dict[int, Floats] = field(default_factory=dict)  # keys and values, by head and token

    def copy(self) -> "Reading":
        """Another that can go on in its own way."""
        return Reading(self.memory, list(self.tokens), dict(self.past))


class Decoder:
    """Readings of any lengths share the matrices' work, and none changes another's result."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._places = weights["decoder/position_encodings/encodings"]
        self._heads, self._words = (
            int(weights["decoder/num_heads"]),
            weights.matrix("decoder/embeddings"),
        )
        names = weights.layers("decoder")
        parts = (self._before, self._between, self._after)
        self._layers = list(zip(*(map(part, names) for part in parts), strict=True))
        graph = Graph(x=np.float32)
        x = graph.norm("x", weights.norm("decoder"))
        self._head = graph.compiled(graph.rows_times(x, weights.matrix("decoder/projection")))

    def read(
        self, readings: Sequence[Reading], tokens: Sequence[Sequence[int]], last: Sequence[int] = ()
    ) -> Floats:
        """Add its one of `tokens` to each of `readings`, and give the logits of what comes next.

        There is a row for each reading, or one after each of its `last` so many tokens.
        """
        ids = np.concatenate(tokens)
        places = [len(r.tokens) + np.arange(len(t)) for r, t in zip(readings, tokens, strict=True)]
        x = _rows(self._words, ids) + self._places[np.concatenate(places)]
        ends = np.cumsum([len(new) for new in tokens])
        rows = [slice(end - len(new), end) for end, new in zip(ends, tokens, strict=True)]
        heard = np.empty_like(x)
        for layer, (before, between, after) in enumerate(self._layers):
            asked = before(x=x)[0].reshape(len(x), 3, self._heads, -1).transpose(1, 2, 0, 3)
            for reading, own in zip(readings, rows, strict=True):
                past = asked[1:, :, own]
                if reading.tokens:
                    past = np.concatenate([reading.past[layer], past], 2)
                reading.past[layer] = past
                heard[own] = _attend(asked[0, :, own], [Memory(*past)], causal=True)
            x, query = between(x=x, heard=heard)
            query = query.reshape(len(x), self._heads, -1).transpose(1, 0, 2)
            for reading, own in zip(readings, rows, strict=True):
                heard[own] = _attend(query[:, own], reading.memory[layer])
            (x,) = after(x=x, heard=heard)
        for reading, new in zip(readings, tokens, strict=True):
            reading.tokens += new
        kept = zip(ends, last or [1] * len(ends), strict=True)
        return self._head(x=np.vstack([x[end - count : end] for end, count in kept]))[0]

    def _before(self, name: str) -> Program:
        graph = Graph(x=np.float32)
        return graph.compiled(_opening(graph, "x", self._weights, f"{name}/self_attention"))

    def _between(self, name: str) -> Program:
        graph, x = self._mixing(f"{name}/self_attention/linear_1")
        return graph.compiled(x, _opening(graph, x, self._weights, f"{name}/attention"))

    def _after(self, name: str) -> Program:
        graph, x = self._mixing(f"{name}/attention/linear_2")
        return graph.compiled(_feed_forward(graph, x, self._weights, name))

    def _mixing(self, name: str) -> tuple[Graph, str]:
        graph = Graph(x=np.float32, heard=np.float32)
        return graph, graph.op("Add", "x", graph.rows_times("heard", *self._weights.linear(name)))


def _opening(graph: Graph, x: str, weights: Weights, module: str, bias: bool = True) -> str:
    """A module's norm and its first matrix."""
    normed = graph.norm(x, weights.norm(module))
    matrix, offsets = weights.linear(f"{module}/linear_0")
    return graph.rows_times(normed, matrix, offsets) if bias else graph.rows_times(normed, matrix)


def _feed_forward(graph: Graph, x: str, weights: Weights, layer: str) -> str:
    up = _opening(graph, x, weights, f"{layer}/ffn", bias=False)
    fired = graph.op("ms.BiasGelu", up, weights[f"{layer}/ffn/linear_0/bias"])
    down = graph.rows_times(fired, *weights.linear(f"{layer}/ffn/linear_1"), after_gelu=True)
    return graph.op("Add", x, down)


def _rows(matrix: Matrix, ids: Ints) -> Floats:
    return np.asarray(matrix.integers[ids] * matrix.scale[ids, None])


def _attend(query: Floats, parts: Sequence[Memory], causal: bool = False) -> Floats:
    """A row for each token of `query`. If `causal`, those tokens are the memory's last."""
    _, count, width = query.shape
    query = query * width**-0.5
    scores = np.concatenate([query @ part.keys.mT + part.bias for part in parts], -1)
    if causal and count > 1:
        scores[..., -count:] += np.triu(np.full((count, count), -np.inf, np.float32), 1)
    shares = np.exp(scores - scores.max(-1, keepdims=True))
    heard, start = np.zeros_like(query), 0
    for part in parts:
        heard += shares[..., start : (start := start + part.keys.shape[1])] @ part.values
    heard /= shares.sum(-1, keepdims=True)
    return np.asarray(heard.transpose(1, 0, 2).reshape(count, -1))
