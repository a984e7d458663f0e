"""Small ONNX Runtime graphs with their matrices in 8-bit integers, built as a model loads."""

import contextlib
import functools
import hashlib
import importlib.util
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from elva.errors import StorageError
from elva.records import Floats
from elva.storage import models_folder, write_atomic

Pair = tuple[Floats, Floats]  # a weight and a bias, or a norm's gain and shift
Value = Any  # the name of an input or a result, or an array

_VERSION = 2  # of the graphs that are kept. Raise it when one, or its rounding, changes
_GELU_FLOOR = 0.17  # how far under zero it goes
_LAST = np.array([-1])
_OWN = "com.microsoft"
_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}  # as ONNX numbers them
_ATTRIBUTES = {float: ("FLOAT", "f"), int: ("INT", "i"), list: ("INTS", "ints")}


@dataclass(frozen=True)
class Matrix:
    """`integers` has a row for each output, which that row of `scale` multiplies."""

    integers: Any
    scale: Floats

    @classmethod
    def rounded(cls, weight: Floats, largest: int = 63) -> "Matrix":
        """The nearest one to `weight`, in integers up to `largest`.

        Without VNNI, a processor clips the sum of two products at 16 bits. Under 64 that cannot
        happen. With `rows_times`, whose inputs centre on 128 or less, it is rare at 90.
        """
        scale = np.maximum(np.maximum(weight.max(1), -weight.min(1)), 1e-20) / largest
        scaled = weight / scale[:, None]
        return cls(np.rint(scaled, out=scaled).astype(np.int8), scale)


def steady_product(left: Floats, right: Floats) -> Floats:
    """For a graph's constants. In single precision, threads and processors round differently."""
    return np.asarray(np.matmul(left, right, dtype=np.float64), np.float32)


class Graph:
    """Each method adds a step and returns its result's name. `inputs` gives each input's type."""

    def __init__(self, **inputs: type) -> None:
        sets = [{"domain": "", "version": 18}, {"domain": _OWN, "version": 1}]
        self._model = _schema()["ModelProto"](ir_version=9, opset_import=sets)
        self._graph = self._model.graph
        for name, kind in inputs.items():
            self._graph.input.add(name=name).type.tensor_type.elem_type = _TYPES[kind.__name__]

    def op(self, kind: str, *values: Value, **attributes: Any) -> str:
        """An ONNX operator, or after `ms.` one of ONNX Runtime's own."""
        return self._node(kind, values, 1, attributes)[0]

    def split(self, x: str, count: int, axis: int) -> list[str]:
        """`x` in `count` equal parts along `axis`."""
        return self._node("Split", [x], count, {"axis": axis, "num_outputs": count})

    def norm(self, x: str, norm: Pair, epsilon: float = 1e-5) -> str:
        """Layer normalisation."""
        return self.op("LayerNormalization", x, *norm, epsilon=epsilon)

    def by_head(self, x: str, parts: int, heads: int, width: int) -> list[str]:
        """Rows of `parts` vectors of `width`, as that many arrays of head, token and place."""
        apart = self.op("Reshape", x, np.array([-1, parts, heads, width // heads]))
        return self.split(self.op("Transpose", apart, perm=[1, 2, 0, 3]), parts, axis=0)

    def attend(self, scores: str, values: str, width: int) -> str:
        """A row of `width` for each token: the heads' `values`, weighted by their `scores`."""
        heard = self.op("MatMul", self.op("Softmax", scores), values)
        by_token = self.op("Transpose", heard, perm=[0, 2, 1, 3])
        return self.op("Reshape", by_token, np.array([-1, width]))

    def times(self, x: str, matrix: Matrix, *bias: Floats) -> str:
        """`x` times `matrix`, with all rows of `x` rounded on one scale."""
        return self.op("ms.DynamicQuantizeMatMul", x, matrix.integers.T, matrix.scale, "", *bias)

    def rows_times(self, x: str, matrix: Matrix, *bias: Floats, after_gelu: bool = False) -> str:
        """The same with a scale for each row, so that no row changes another's result."""
        floor = _GELU_FLOOR if after_gelu else 1
        largest = self.op("ReduceMax", x if after_gelu else self.op("Abs", x), _LAST)
        size = self.op("Max", largest, np.float32(1 if after_gelu else 1e-9))
        step, zero = np.float32((1 + floor) / 254), np.uint8(1 + 254 * floor / (1 + floor))
        rounded = self.op("QuantizeLinear", self.op("Div", x, size), step, zero)
        operands = rounded, matrix.integers.T, step, matrix.scale, zero
        product = self.op("Mul", self.op("ms.MatMulIntegerToFloat", *operands), size)
        return self.op("Add", product, *bias) if bias else product

    def compiled(self, *outputs: str) -> "Program":
        """What computes `outputs`, on one thread."""
        return Program(self.serialized(*outputs))

    def serialized(self, *outputs: str) -> bytes:
        """The same as an ONNX file."""
        for name in outputs:
            self._graph.output.add(name=name)
        return bytes(self._model.SerializeToString())

    def _node(
        self, kind: str, values: Sequence[Value], count: int, attributes: Mapping[str, Any]
    ) -> list[str]:
        node = self._graph.node.add(
            op_type=kind.removeprefix("ms."),
            domain=_OWN if kind.startswith("ms.") else "",
            input=[value if isinstance(value, str) else self._constant(value) for value in values],
            output=[f"result_{len(self._graph.node)}_{number}" for number in range(count)],
        )
        for name, value in attributes.items():
            form, slot = _ATTRIBUTES[type(value)]
            node.attribute.add(name=name, type=form, **{slot: value})
        return list(node.output)

    def _constant(self, value: Value) -> str:
        array, name = np.asarray(value), f"constant_{len(self._graph.initializer)}"
        kind = _TYPES[array.dtype.name]
        content = array.tobytes()
        self._graph.initializer.add(name=name, dims=array.shape, data_type=kind, raw_data=content)
        return name


class Program:
    """A compiled graph. Call it with its inputs by name, from any thread."""

    def __init__(self, model: bytes) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # callers share their clips or texts among threads
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # or each keeps its peak
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._session._model_bytes = None  # a second copy of the weights, to fall back with

    @classmethod
    def kept(cls, about: object, build: Callable[[], bytes]) -> "Program":
        """What `build` serializes, which is kept on disk for as long as `about` is the same."""
        key = hashlib.sha256(repr((_VERSION, about)).encode()).hexdigest()[:32]
        path = models_folder() / "int8" / key
        with contextlib.suppress(OSError):
            with path.open("rb") as file:
                checksum, model = file.read(8), file.read()
            if checksum == _checksum(model):
                return cls(model)
        model = build()
        with contextlib.suppress(StorageError):  # a shared models folder may be read-only
            write_atomic(path, _checksum(model) + model)
        return cls(model)

    def __call__(self, **inputs: Any) -> list[Floats]:
        """The graph's outputs for `inputs`."""
        return list(self._session.run(None, inputs))


def _checksum(content: bytes) -> bytes:
    return b"%08x" % zlib.crc32(content)


@functools.cache
def _schema() -> dict[str, Any]:
    """ONNX's protobuf classes alone. The rest of its package takes over a second to import."""
    package = importlib.util.find_spec("onnx")
    assert package and package.origin
    source = Path(package.origin).with_name("onnx_ml_pb2.py")
    module = importlib.util.spec_from_file_location("onnx_ml_pb2", source)
    assert module and module.loader
    module.loader.exec_module(loaded := importlib.util.module_from_spec(module))
    return vars(loaded)
