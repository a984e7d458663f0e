"""A Hugging Face encoder's files, read without torch."""

import contextlib
import functools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import tokenizers

from elva import hub
from elva.errors import ModelError
from elva.graphs import Pair
from elva.records import Floats

_OLD_NAMES = {"gamma": "weight", "beta": "bias"}
_WORDS = "embeddings.word_embeddings.weight"


class Checkpoint:
    """The model `name` in `folder`, with one naming of tensors whichever class saved them."""

    def __init__(self, name: str, folder: Path, max_tokens: int) -> None:
        self.name, self.folder, self.revision = name, folder, hub.revision_of(name)
        self.config = json.loads((folder / "config.json").read_bytes())
        self.tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(max_tokens)
        family, self._keys = self.config["model_type"].partition("-")[0], {}
        with self._open() as file:
            for key in list(file.keys()):
                module, _, part = key.removeprefix(f"{family}.").rpartition(".")
                self._keys[f"{module}.{_OLD_NAMES.get(part, part)}"] = key

    def __getitem__(self, name: str) -> Floats:
        with self._open() as file:
            return np.asarray(file.get_tensor(self._keys[name]), np.float32)

    def pair(self, name: str) -> Pair:
        return self[f"{name}.weight"], self[f"{name}.bias"]

    def word_vectors(self, texts: Sequence[Sequence[int]]) -> list[Floats]:
        """A row a token. The whole table is most of a multilingual model, so it stays on disk."""
        with self._open() as file:
            table = file.get_slice(self._keys[_WORDS])
            rows = {token: table[token : token + 1] for token in {t for ids in texts for t in ids}}
        return [np.vstack([rows[token] for token in ids], dtype=np.float32) for ids in texts]

    def normed(self, x: Floats, name: str) -> Floats:
        """`x` through the layer norm `name`."""
        gain, shift = self._small_pair(name)
        spread = np.sqrt(x.var(-1, keepdims=True) + self.config["layer_norm_eps"])
        return np.asarray((x - x.mean(-1, keepdims=True)) / spread * gain + shift)

    @functools.cached_property
    def _small_pair(self) -> Any:
        return functools.cache(self.pair)

    def _open(self) -> Any:
        # Anew each time: what an open file has read counts as the process's memory.
        return safetensors.safe_open(self.folder / "model.safetensors", "np")


@functools.cache
def checkpoint(name: str, max_tokens: int) -> Checkpoint:
    folder = hub.fetch(name)
    with loading(folder):
        return Checkpoint(name, folder, max_tokens)


@contextlib.contextmanager
def loading(folder: Path) -> Iterator[None]:
    """Any failure is the model's, and no answer's."""
    try:
        yield
    except Exception as error:
        raise ModelError(f"Cannot load the encoder in {folder}: {error}") from error
