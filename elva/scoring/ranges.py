"""Two ways to round a layer's matrices: from its norms alone, or from measured ranges.

A few channels of an encoder are a hundred times the rest, and would take all of an integer's range.
"""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import safetensors.numpy

from elva import hub
from elva.graphs import Graph, Matrix, Pair, steady_product
from elva.records import Floats
from elva.scoring.bundle import SHIPPED

FILE = SHIPPED / "ranges.safetensors"  # written by `benchmarks.ranges`
_LARGEST = 90  # weight. More loses more to clipping than it gains in fineness
_KEPT_IN_FLOATS = 64  # of the feed-forward block's neurons


class Rounding(Protocol):
    def linear(self, graph: Graph, x: str, name: str, linear: Pair, norm: Pair | None) -> str:
        """`x` through the matrix `name`. `norm` is what made `x`, if one did."""

    def down(self, graph: Graph, fired: str, linear: Pair) -> str:
        """The feed-forward block's activations through its second matrix."""


class ByNorms:
    """For any encoder. It is close enough for a mean over a long passage."""

    def linear(self, graph: Graph, x: str, name: str, linear: Pair, norm: Pair | None) -> str:
        weight, bias = linear
        if norm:  # each input's usual size moves into the weights
            usual = np.abs(norm[0]) * 2 + np.abs(norm[1]) + 0.01
            x, weight = graph.op("Mul", x, 1 / usual), weight * usual
        return graph.times(x, Matrix.rounded(weight), bias)

    def down(self, graph: Graph, fired: str, linear: Pair) -> str:
        # A few tokens fire hugely. Each gets its own scale, or the others would round to zero.
        size = graph.op("Max", graph.op("ReduceMax", fired, np.array([-1])), np.float32(1))
        small = graph.times(graph.op("Div", fired, size), Matrix.rounded(linear[0]))
        return graph.op("Add", graph.op("Mul", small, size), linear[1])


@dataclass(frozen=True)
class ByRanges:
    """`ranges` has each input's mean and spread, or for `down` its peak."""

    ranges: Mapping[str, Floats]

    def linear(self, graph: Graph, x: str, name: str, linear: Pair, norm: Pair | None) -> str:
        # Inputs are centred, and share their unevenness with the weights, as in SmoothQuant.
        (weight, bias), (mean, spread) = linear, self.ranges[name]
        size = np.sqrt((spread + 0.01) / np.sqrt(np.einsum("ij,ij->j", weight, weight)))
        level = graph.op("Mul", graph.op("Sub", x, mean), 1 / size)
        return graph.rows_times(
            level, Matrix.rounded(weight * size, _LARGEST), bias + steady_product(weight, mean)
        )

    def down(self, graph: Graph, fired: str, linear: Pair) -> str:
        # The loudest neurons are not rounded, as in LLM.int8().
        weight, bias = linear
        loudness = self.ranges["down"] * np.maximum(weight.max(0), -weight.min(0))
        loud = np.sort(np.argsort(-loudness, kind="stable")[:_KEPT_IN_FLOATS]).astype(np.int64)
        quiet = np.isin(np.arange(len(loudness)), loud, invert=True).astype(np.float32)
        rest = Matrix.rounded(weight * quiet, _LARGEST)
        rounded = graph.rows_times(graph.op("Mul", fired, quiet), rest, after_gelu=True)
        exact = graph.op("Gemm", graph.op("Gather", fired, loud, axis=1), weight[:, loud].T, bias)
        return graph.op("Add", rounded, exact)


def best_rounding(name: str, number: int) -> Rounding:
    """For layer `number` of the encoder `name`."""
    prefix = f"{hub.split_name(name)[0]}/{number}/"
    own = {k.removeprefix(prefix): v for k, v in _measured().items() if k.startswith(prefix)}
    return ByRanges({k: v.astype(np.float32) for k, v in own.items()}) if own else ByNorms()


@functools.cache
def _measured() -> dict[str, Floats]:
    return safetensors.numpy.load_file(FILE)
