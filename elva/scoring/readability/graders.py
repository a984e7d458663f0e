"""Load any grader by name. Only the families that need torch import it."""

from pathlib import Path

import numpy as np

from elva import hub
from elva.errors import ModelError
from elva.scoring.bundle import SHIPPED, read_bundle
from elva.scoring.readability.builtin import FAMILY, BuiltinGrader
from elva.scoring.readability.grader import Grader


def load_grader(name: str, encoder: str | None = None, device: str = "auto") -> Grader:
    """`builtin`, `koztam`, a checkpoint in KOZTAM's layout, or a bundle's folder."""
    if name == "builtin":
        return BuiltinGrader.from_bundle(read_bundle(SHIPPED / "readability", "readability"))
    from elva.scoring.readability import koztam, linear

    path = Path(name)
    published = name.lower() in ("koztam", koztam.REPOSITORY.lower()) and not path.is_dir()
    if published or path.is_file():
        file = hub.fetch_file(koztam.REPOSITORY, koztam.CHECKPOINT) if published else path
        grader = koztam.Koztam.from_checkpoint(file, encoder, device)
        hub.fetch(grader.encoder.name)
        return grader
    bundle = read_bundle(path, "readability")
    manifest = bundle.manifest
    try:
        if manifest["family"] == "koztam":
            return koztam.Koztam.from_bundle(f"trained ({path.resolve().name})", bundle, device)
        if manifest["family"] == FAMILY:
            return BuiltinGrader.from_bundle(bundle)
        features = linear.PassageFeatures(**manifest["encoders"], device=device)
        return linear.LinearGrader(
            features, bundle.tensors, np.array(manifest["thresholds"]), manifest["turkish_offset"]
        )
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ModelError(f"The manifest in {path} is damaged ({error}).") from error
