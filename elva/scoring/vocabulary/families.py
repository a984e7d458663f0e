"""Load a vocabulary scorer of either family from its bundle."""

from pathlib import Path

from elva.errors import ModelError
from elva.scoring.bundle import SHIPPED, read_bundle
from elva.scoring.vocabulary.answers import Scorer
from elva.scoring.vocabulary.ridge import RidgeScorer


def bundle_folder(folder: str | Path | None) -> Path:
    return SHIPPED / "vocabulary" if folder in (None, "builtin") else Path(str(folder))


def load_scorer(folder: str | Path | None = None, device: str = "auto") -> Scorer:
    """The bundle in `folder`, or the built-in one."""
    path = bundle_folder(folder)
    bundle = read_bundle(path, "vocabulary")
    try:
        if bundle.manifest["family"] == "ridge":
            return RidgeScorer.from_bundle(bundle, device)
        from elva.scoring.vocabulary.paper import (
            PaperScorer,  # needs torch, which the default may not
        )

        return PaperScorer.from_bundle(bundle, device)
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ModelError(f"The manifest in {path} is damaged ({error}).") from error
