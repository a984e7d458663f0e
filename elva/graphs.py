"""Small ONNX Runtime graphs with their matrices in 8-bit integers, built as a model loads."""

import functools
import importlib.util
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from elva.records import Floats

Pair = tuple[Floats, Floats]  # a weight and a bias, or a norm's gain and shift
Value = Any  # the name of an input or a result, or an array

_LARGEST_WEIGHT = 63  # at 127, sums can overflow on processors without VNNI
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
    def rounded(cls, weight: Floats) -> "Matrix":
        """The nearest one to `weight`."""
        scale = np.maximum(np.maximum(weight.max(1), -weight.min(1)), 1e-20) / _LARGEST_WEIGHT
        scaled = weight / scale[:, None]
        return cls(np.rint(scaled, out=scaled).astype(np.int8), scale)


class Graph:
    """Each method adds a step and returns its result's name. `inputs` gives each input's type."""

    def __init__(self, **inputs: type) -> None:
        sets = [{"domain": "", "version": 18}, {"domain": _OWN, "version": 1}]
        self._model = _schema()["ModelProto"](ir_version=9, opset_import=sets)
        self._graph = self._model.graph
        self._matrices: dict[str, Any] = {}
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
        import onnxruntime

        for name in outputs:
            self._graph.output.add(name=name)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # callers share their clips or texts among threads
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # or each keeps its peak
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(a) for a in self._matrices.values()]
        options.add_external_initializers(list(self._matrices), values)
        model, cpu = self._model.SerializeToString(), ["CPUExecutionProvider"]
        return Program(onnxruntime.InferenceSession(model, options, cpu))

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
        tensor = self._graph.initializer.add(name=name, dims=array.shape, data_type=kind)
        if array.ndim < 2:
            tensor.raw_data = array.tobytes()
        else:  # handed over beside the graph, which spares copying it in and out of a protobuf
            self._matrices[name] = np.ascontiguousarray(array)
            tensor.data_location = tensor.EXTERNAL
            tensor.external_data.add(key="location", value=name)
        return name


class Program:
    """A compiled graph. Call it with its inputs by name, from any thread."""

    def __init__(self, session: Any) -> None:
        self._session = session

    def __call__(self, **inputs: Any) -> list[Floats]:
        """The graph's outputs for `inputs`."""
        return list(self._session.run(None, inputs))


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
