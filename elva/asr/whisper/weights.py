"""Read the weights of a Whisper that was converted for CTranslate2."""

import struct
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from elva.graphs import Matrix, Pair
from elva.records import Floats

_VERSION = 6
_TYPES = ("<f4", "i1", "<i2", "<i4", "<f2", "<u2")  # the last holds bfloat16


class Weights:
    """The tensors of `model.bin` in `folder`. Each is read when it is asked for."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "model.bin"
        self._places: dict[str, tuple[int, str, tuple[int, ...]]] = {}
        with self._path.open("rb") as file:
            if (version := _number(file)) != _VERSION:
                raise ValueError(f"its format is {version}, and elva reads {_VERSION}")
            _text(file), _number(file)  # the kind of model, and that kind's revision
            for _ in range(_number(file)):
                name = _text(file)
                shape = tuple(_number(file) for _ in range(_number(file, "B")))
                kind, size = _TYPES[_number(file, "B")], _number(file)
                self._places[name] = file.tell(), kind, shape
                file.seek(size, 1)
            for _ in range(_number(file)):
                alias, original = _text(file), _text(file)
                for end in ("", "_scale"):
                    if original + end in self._places:
                        self._places[alias + end] = self._places[original + end]

    def __getitem__(self, name: str) -> Floats:
        """The tensor `name`, as floats."""
        values = self._stored(name)
        if values.dtype == np.uint16:
            return np.asarray((values.astype(np.uint32) << 16).view(np.float32))
        if f"{name}_scale" in self._places:
            return np.asarray((values.T / self[f"{name}_scale"]).T, np.float32)
        return np.asarray(values, np.float32)

    def shape(self, name: str) -> tuple[int, ...]:
        """That of the tensor `name`."""
        return self._places[name][2]

    def layers(self, part: str) -> list[str]:
        """The names of the layers of `part`, which is `encoder` or `decoder`."""
        names = {n.split("/")[1] for n in self._places if n.startswith(f"{part}/layer_")}
        return [f"{part}/layer_{number}" for number in range(len(names - {"layer_norm"}))]

    def matrix(self, name: str) -> Matrix:
        """The weight of the module `name`."""
        if self._places[f"{name}/weight"][1] != "i1":
            return Matrix.rounded(self[f"{name}/weight"], 127)
        return Matrix(self._stored(f"{name}/weight"), 1 / self[f"{name}/weight_scale"])

    def linear(self, name: str) -> tuple[Matrix, Floats]:
        """The weight and bias of the module `name`."""
        return self.matrix(name), self[f"{name}/bias"]

    def norm(self, name: str) -> Pair:
        """The gain and shift of the norm in the module `name`."""
        return self[f"{name}/layer_norm/gamma"], self[f"{name}/layer_norm/beta"]

    def _stored(self, name: str) -> Any:
        start, kind, shape = self._places[name]
        return np.fromfile(self._path, kind, int(np.prod(shape)), offset=start).reshape(shape)


def _number(file: BinaryIO, code: str = "I") -> int:
    return int(struct.unpack(f"<{code}", file.read(struct.calcsize(code)))[0])


def _text(file: BinaryIO) -> str:
    return file.read(_number(file, "H"))[:-1].decode()
