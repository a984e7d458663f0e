"""KOZTAM: a CORAL ordinal head on a frozen encoder's [CLS] vector."""

import pickle
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import nn

from elva import hub
from elva.errors import ModelError
from elva.records import Floats
from elva.scoring.bundle import Bundle
from elva.scoring.encoder import PASSAGE_CACHE, Encoder
from elva.scoring.readability import prose
from elva.scoring.readability.grader import tidied_parts

REPOSITORY, CHECKPOINT = "behAIvNET/KOZTAM", "KOZTAM.pt"
CATEGORIES = ("informative", "narrative")
MAX_TOKENS = 512


class _Coral(nn.Module):
    """One score for all levels, and an offset for each boundary between them."""

    def __init__(self, inputs: int, levels: int) -> None:
        super().__init__()
        self.fc = nn.Linear(inputs, 1, bias=False)
        self.bias = nn.Parameter(torch.linspace(2, -2, levels - 1))


class KoztamHead(nn.Module):
    """Its attributes are named as the published checkpoint's keys are."""

    def __init__(self, inputs: int, levels: int) -> None:
        super().__init__()
        wide, narrow = 256, 64
        steps = [nn.Linear(inputs, wide), nn.LayerNorm(wide), nn.GELU(), nn.Dropout(0.2)]
        self.proj = nn.Sequential(*steps, nn.Linear(wide, narrow))
        self.ordinal = _Coral(narrow, levels)
        self.category = nn.Linear(narrow, 1)

    def forward(self, vectors: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The projection, the difficulty, and the logit of being narrative."""
        points = self.proj(vectors)
        return points, self.ordinal.fc(points)[:, 0], self.category(points)[:, 0]

    def outputs(self, vectors: Floats) -> tuple[Floats, Floats]:
        with torch.no_grad():
            _, difficulty, narrative = self(torch.as_tensor(vectors).to(self.category.weight))
        return difficulty.cpu().numpy(), narrative.cpu().numpy()

    def raw_thresholds(self) -> Floats:
        """Where each boundary's probability is one half."""
        return np.sort(-self.ordinal.bias.detach().cpu().numpy())


def cls_encoder(name: str, device: str) -> Encoder:
    return Encoder(name, ("cls:-1",), MAX_TOKENS, PASSAGE_CACHE, device)


@dataclass(frozen=True)
class Koztam:
    name: str
    encoder: Encoder
    head: KoztamHead
    thresholds: Floats
    levels: Sequence[int]
    has_categories: bool = True
    published: bool = False  # its card gives it each text untouched

    def encoders(self, language: str) -> list[Encoder]:
        return [self.encoder]

    def windows(self, text: str) -> list[str]:
        distinct = list(set(text.split()))
        pieces = self.encoder.tokenizer(distinct, add_special_tokens=False)["input_ids"]
        sizes = dict(zip(distinct, map(len, pieces), strict=True))
        return prose.windows(text, MAX_TOKENS - 2, sizes.__getitem__)

    def parts(self, tidied: str, given: str, truncate: bool) -> list[str]:
        if not self.published:
            return tidied_parts(self, tidied, truncate)
        text = given or tidied
        if truncate:
            # A word is at least one token, so the encoder stops before this cut.
            opening = re.match(rf"(?:\s*+\S++){{{2 * MAX_TOKENS}}}", text)
            return [opening[0] if opening else text]
        text = prose.mend(text)
        windows = self.windows(" ".join(text.split()))
        return windows if len(windows) > 1 else [text]

    def difficulty(
        self, pooled: Sequence[torch.Tensor], window: str, language: str
    ) -> torch.Tensor:
        score: torch.Tensor = self.head(pooled[0])[1]
        return score

    def grade(self, difficulty: float) -> int:
        return self.levels[int((difficulty > self.thresholds).sum())]

    def category(self, pooled: Sequence[Floats]) -> str:
        is_narrative = self.head.outputs(pooled[0])[1].mean() > 0
        return CATEGORIES[int(is_narrative)] if self.has_categories else ""

    def bundle(self) -> Bundle:
        manifest = {
            "kind": "readability",
            "family": "koztam",
            "encoder": hub.pinned(self.encoder.name),
            "levels": list(self.levels),
            "thresholds": self.thresholds.tolist(),
            "has_categories": self.has_categories,
        }
        return Bundle(manifest, {key: w.numpy() for key, w in self.head.state_dict().items()})

    @classmethod
    def from_bundle(cls, name: str, bundle: Bundle, device: str) -> Self:
        manifest = bundle.manifest
        head = _head({key: torch.tensor(weight) for key, weight in bundle.tensors.items()})
        encoder, thresholds = (
            cls_encoder(manifest["encoder"], device),
            np.array(manifest["thresholds"]),
        )
        return cls(name, encoder, head, thresholds, manifest["levels"], manifest["has_categories"])

    @classmethod
    def from_checkpoint(cls, path: Path, encoder: str | None, device: str) -> Self:
        """A file in the published layout. Only tensors and plain numbers are unpickled."""
        try:
            with torch.serialization.safe_globals(_numpy_globals()):
                checkpoint = torch.load(path, map_location="cpu", weights_only=True)
            head = _head(checkpoint["state_dict"])
            thresholds = np.array([float(value) for value in checkpoint["coral_thresholds"]])
        except pickle.UnpicklingError as error:
            raise ModelError(
                f"{path} is damaged, or holds more than weights. It was not run."
            ) from error
        except Exception as error:
            raise ModelError(f"{path} is not a KOZTAM checkpoint: {error!r}") from error
        if len(thresholds) != len(head.ordinal.bias):
            raise ModelError(
                f"{path} has {len(thresholds)} thresholds for {len(head.ordinal.bias) + 1} grades."
            )
        name = f"koztam ({encoder})" if encoder else "koztam"
        levels = range(1, len(thresholds) + 2)
        frozen = cls_encoder(encoder or hub.BERTURK, device)
        return cls(name, frozen, head, thresholds, levels, published=True)


def _head(state: dict[str, torch.Tensor]) -> KoztamHead:
    head = KoztamHead(state["proj.0.weight"].shape[1], len(state["ordinal.bias"]) + 1)
    head.load_state_dict(state)
    return head.eval().requires_grad_(False)


def _numpy_globals() -> list[Any]:
    """Thresholds found with NumPy are often saved as its numbers, under either version's names."""
    builders = {
        "scalar": np.float64(0).__reduce__()[0],
        "_reconstruct": np.zeros(0).__reduce__()[0],
    }
    renamed = [
        (builder, f"numpy.{package}.multiarray.{name}")
        for name, builder in builders.items()
        for package in ("core", "_core")
    ]
    return [*renamed, np.ndarray, np.dtype, np.dtypes.Float32DType, np.dtypes.Float64DType]
