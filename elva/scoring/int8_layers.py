"""One layer of BERT, RoBERTa or DeBERTa, rounded to 8-bit integers from the publisher's weights.

A layer reads one text at a time, so that no text's rounding depends on another's.
"""

import functools
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from elva.devices import cpu_threads
from elva.graphs import Graph, Pair, steady_product
from elva.records import Floats, Ints
from elva.scoring.checkpoint import Checkpoint
from elva.scoring.ranges import Rounding

T = TypeVar("T")
U = TypeVar("U")


def in_threads(work: Callable[[T], U], each: Iterable[T]) -> list[U]:
    with ThreadPoolExecutor(cpu_threads()) as threads:
        return list(threads.map(work, each))


@dataclass(frozen=True)
class Layer:
    """Layer `number` of `source`. `changed` gives a module's weight from its name and its own."""

    source: Checkpoint
    number: int
    rounding: Rounding
    changed: Callable[[str, Floats], Floats] = lambda _, weight: weight

    def bert(self) -> bytes:
        """From `x`, a row a token, to the output and the feed-forward block's activations."""
        graph = Graph(x=np.float32)
        query, key, value = self._asked(graph, self._projections("", 1))
        scores = graph.op("ms.FusedMatMul", query, key, transB=1)
        return graph.serialized(*self._rest(graph, scores, value))

    def deberta(self, positions: Floats, first_only: bool) -> bytes:
        """From `x` and `distances` to the output. `positions` embeds each distance.

        A classifier reads just the first token of its last layer: that is `first_only`.
        """
        graph, projections = Graph(x=np.float32, distances=np.int64), self._projections("_proj", 3)
        query, key, value = self._asked(graph, projections)
        as_query, as_key = (
            (steady_product(positions, weight.T) + bias).T.reshape(self._heads, -1, len(positions))
            for weight, bias in projections[:2]
        )
        reverse = graph.op("Transpose", "distances", perm=[0, 1, 3, 2])
        towards = graph.op("GatherElements", graph.op("MatMul", query, as_key), "distances", axis=3)
        back = graph.op("GatherElements", graph.op("MatMul", key, as_query), reverse, axis=3)
        content = graph.op("ms.FusedMatMul", query, key, transB=1)
        scores = graph.op("Sum", content, towards, graph.op("Transpose", back, perm=[0, 1, 3, 2]))
        return graph.serialized(self._rest(graph, scores, value, first_only)[0])

    @property
    def _heads(self) -> int:
        return int(self.source.config["num_attention_heads"])

    @property
    def _width(self) -> int:
        return int(self.source.config["hidden_size"])

    def _pair(self, module: str) -> Pair:
        weight, bias = self.source.pair(f"encoder.layer.{self.number}.{module}")
        return self.changed(module, weight), bias

    def _projections(self, suffix: str, terms: int) -> list[Pair]:
        """Query, key and value. The query is tempered for a score of that many `terms`."""
        query, *others = (
            self._pair(f"attention.self.{name}{suffix}") for name in ("query", "key", "value")
        )
        tempering = np.float32((terms * self._width // self._heads) ** -0.5)
        return [(query[0] * tempering, query[1] * tempering), *others]

    def _asked(self, graph: Graph, projections: list[Pair]) -> list[str]:
        weight, bias = map(np.concatenate, zip(*projections, strict=True))
        previous = f"encoder.layer.{self.number - 1}.output" if self.number else "embeddings"
        norm = self.source.pair(f"{previous}.LayerNorm")
        together = self.rounding.linear(graph, "x", "asked", (weight, bias), norm)
        return graph.by_head(together, 3, self._heads, self._width)

    def _rest(
        self, graph: Graph, scores: str, value: str, first_only: bool = False
    ) -> tuple[str, str]:
        epsilon = self.source.config["layer_norm_eps"]
        first, second = self._pair("attention.output.LayerNorm"), self._pair("output.LayerNorm")
        x, heard = "x", graph.attend(scores, value, self._width)
        if first_only:
            x, heard = (graph.op("Gather", rows, np.array([0])) for rows in (x, heard))
        linear = functools.partial(self.rounding.linear, graph)
        mixed = linear(heard, "mixed", self._pair("attention.output.dense"), None)
        half = graph.norm(graph.op("Add", mixed, x), first, epsilon)
        fired = graph.op("ms.Gelu", linear(half, "up", self._pair("intermediate.dense"), first))
        down = self.rounding.down(graph, fired, self._pair("output.dense"))
        return graph.norm(graph.op("Add", down, half), second, epsilon), fired


def distances(tokens: int, heads: int, farthest: int) -> Ints:
    """For each head and each two tokens, the row of DeBERTa's `positions` that is between them."""
    apart = np.subtract.outer(*[np.arange(tokens, dtype=np.int64)] * 2) + farthest
    return np.tile(apart, (1, heads, 1, 1))
