"""A model on disk: `manifest.json` and `weights.safetensors`. Nothing is unpickled."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from elva.errors import ModelError, StorageError
from elva.records import Floats
from elva.storage import read_versioned, write_atomic, write_json

FORMAT = 2  # the newest that can be read. A family that needs more than 1 says so in its manifest
SHIPPED = Path(__file__).parent.parent / "data"


@dataclass(frozen=True)
class Bundle:
    manifest: dict[str, Any]
    tensors: dict[str, Floats]

    def under(self, prefix: str) -> dict[str, Floats]:
        """The tensors named `prefix/...`, without the prefix."""
        start = f"{prefix}/"
        return {k.removeprefix(start): v for k, v in self.tensors.items() if k.startswith(start)}

    def save(self, folder: Path) -> None:
        weights = safetensors.numpy.save(
            {name: np.ascontiguousarray(tensor) for name, tensor in self.tensors.items()}
        )
        write_atomic(folder / "weights.safetensors", weights)
        checksum = hashlib.sha256(weights).hexdigest()
        write_json(folder / "manifest.json", {"format": 1, **self.manifest, "sha256": checksum})


def read_bundle(folder: Path, kind: str) -> Bundle:
    if not (folder / "manifest.json").is_file():
        raise ModelError(f"{folder} is not a model: give the folder that `elva train` wrote.")
    try:
        manifest = read_versioned(folder / "manifest.json", FORMAT)
        weights = (folder / "weights.safetensors").read_bytes()
    except StorageError as error:
        raise ModelError(str(error)) from error
    except OSError as error:
        raise ModelError(f"Cannot read the weights in {folder}: {error.strerror}.") from error
    if manifest.get("kind") != kind:
        raise ModelError(f"{folder} is a {manifest.get('kind')} model; this needs a {kind} one.")
    if hashlib.sha256(weights).hexdigest() != manifest.get("sha256"):
        raise ModelError(f"The weights in {folder} are damaged. Copy or train the model again.")
    return Bundle(manifest, safetensors.numpy.load(weights))
