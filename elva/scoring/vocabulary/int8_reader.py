"""The fine-tuned cross-encoder in 8-bit integers, on the CPU and without torch."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from elva.graphs import Graph, Program, steady_product
from elva.records import Floats
from elva.scoring.checkpoint import Checkpoint, checkpoint, loading
from elva.scoring.int8_layers import Layer, distances, in_threads
from elva.scoring.ranges import best_rounding
from elva.scoring.vocabulary.pairs import MAX_TOKENS, Pair
from elva.scoring.vocabulary.reader import TOP_SHARE, Adapter, Reader


@dataclass(frozen=True)
class Int8Reader(Reader):
    def _trunk(self, pairs: list[Pair]) -> list[Any]:
        source = self._source
        with loading(source.folder):
            words = source.word_vectors([source.tokenizer.encode(*pair).ids for pair in pairs])
        states = [source.normed(x, "embeddings.LayerNorm") for x in words]
        return self._through(range(self._cut), self.adapters[:1], states)

    def _top(self, depth: int, states: list[Any]) -> Floats:
        numbers = range(self._cut, self._source.config["num_hidden_layers"])
        adapters = self.adapters[:depth]
        first = self._through(numbers, adapters, states)
        head = _head(self._source, adapters[-1])
        return np.vstack([np.hstack([*head(x=x), x]) for x in first])

    def _through(
        self, numbers: range, adapters: tuple[Adapter, ...], states: list[Floats]
    ) -> list[Floats]:
        heads = self._source.config["num_attention_heads"]
        apart = {n: distances(n, heads, MAX_TOKENS) for n in set(map(len, states))}

        def read(layer: Program, x: Floats) -> Floats:
            return layer(x=x, distances=apart[len(x)])[0]

        with loading(self._source.folder):
            layers = _layers(self._source, numbers, adapters)
        for layer in layers:
            states = in_threads(functools.partial(read, layer), states)
        return states

    @property
    def _source(self) -> Checkpoint:
        return checkpoint(self.name, MAX_TOKENS)

    @property
    def _cut(self) -> int:
        count = int(self._source.config["num_hidden_layers"])
        return count - round(count * TOP_SHARE)

    def _key(self, part: str, adapters: tuple[Adapter, ...], pair: Pair) -> bytes:
        return super()._key(f"{part}, int8, measured", adapters, pair)


@functools.lru_cache(maxsize=6)  # a trunk and two tops, for two models
def _layers(source: Checkpoint, numbers: range, adapters: Sequence[Adapter]) -> list[Program]:
    table = source["encoder.rel_embeddings.weight"]
    near = table[len(table) // 2 - MAX_TOKENS : len(table) // 2 + MAX_TOKENS]
    positions = source.normed(near, "encoder.LayerNorm")

    def build(number: int) -> Program:
        def adapted(module: str, weight: Floats) -> Floats:
            for adapter in adapters:
                name, tensors = f"layers.{number}.{module}", adapter.tensors
                if f"{name}.up" in tensors:
                    weight += steady_product(tensors[f"{name}.up"], tensors[f"{name}.down"])
            return weight

        last = number == source.config["num_hidden_layers"] - 1
        layer = Layer(source, number, best_rounding(source.name, number), adapted)
        mine = [a.digest for a in adapters if any(f"layers.{number}." in n for n in a.tensors)]
        return Program.kept((source.revision, number, mine), lambda: layer.deberta(positions, last))

    return in_threads(build, numbers)


@functools.lru_cache(maxsize=4)
def _head(source: Checkpoint, adapter: Adapter) -> Program:
    graph = Graph(x=np.float32)
    with loading(source.folder):
        pooled = graph.op("ms.Gelu", graph.op("Gemm", "x", *source.pair("pooler.dense"), transB=1))
    head = (adapter.tensors[f"head.{part}"].astype(np.float32) for part in ("weight", "bias"))
    return graph.compiled(graph.op("Gemm", pooled, *head, transB=1))
