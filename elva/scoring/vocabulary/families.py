"""Load a vocabulary scorer of any family from its bundle."""

import functools
import pkgutil
from pathlib import Path

from elva.errors import ModelError
from elva.scoring.bundle import SHIPPED, read_bundle
from elva.scoring.vocabulary.answers import Scorer

# By name, so that a family that needs torch is imported only when it is used.
FAMILIES = {
    "ridge": "elva.scoring.vocabulary.ridge:RidgeScorer",
    "entailment": "elva.scoring.vocabulary.entailment:EntailmentScorer",
    "paper": "elva.scoring.vocabulary.paper:PaperScorer",
}


def bundle_folder(folder: str | Path | None) -> Path:
    return SHIPPED / "vocabulary" if folder in (None, "builtin") else Path(str(folder))


def load_scorer(folder: str | Path | None = None, device: str = "auto") -> Scorer:
    """The bundle in `folder`, or the built-in one."""
    return load_named(folder, device)[1]


def load_named(folder: str | Path | None, device: str) -> tuple[str, Scorer]:
    """The same, after a name that tells these weights from any others."""
    path = bundle_folder(folder)
    stamp = tuple(
        (file.stat().st_mtime_ns, file.stat().st_size) for file in sorted(path.glob("*.*"))
    )
    return _load(path, path.resolve(), stamp, device)


@functools.lru_cache(maxsize=2)
def _load(path: Path, place: Path, stamp: object, device: str) -> tuple[str, Scorer]:
    bundle = read_bundle(path, "vocabulary")
    name = "built in" if path == bundle_folder(None) else place.name
    try:
        family = pkgutil.resolve_name(FAMILIES[bundle.manifest["family"]])
        return f"{name} {bundle.manifest['sha256'][:8]}", family.from_bundle(bundle, device)
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ModelError(f"The manifest in {path} is damaged ({error}).") from error
