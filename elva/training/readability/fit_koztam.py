"""Train a KOZTAM head on cached embeddings."""

import hashlib
import logging
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from elva import hub
from elva.devices import Device
from elva.errors import ModelError
from elva.records import Floats, Ints
from elva.scoring.readability.koztam import Koztam, KoztamHead, cls_encoder
from elva.scoring.readability.prose import detect_language, tidy
from elva.training.calibration import descend_thresholds
from elva.training.loop import EpochHook, Schedule, descend
from elva.training.losses import coral_loss, ordinal_triplet_loss
from elva.training.readability.levelled import Corpus
from elva.training.search import Search

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class KoztamSettings:
    """The model card names these parts but not their values, so the values are ours."""

    learning_rate: float = 1e-3
    weight_decay: float = 0.01
    triplet_weight: float = 0.3
    category_weight: float = 0.3
    margin: float = 0.5


@dataclass(frozen=True)
class KoztamRecipe:
    corpus: Corpus
    encoder_name: str | None = None
    device: str = "auto"
    seed: int = 0

    @cached_property
    def encoder(self) -> str:
        """The one asked for, or else BERT for English texts and BERTurk for Turkish."""
        if self.encoder_name:
            return self.encoder_name
        if detect_language(" ".join(text.text[:500] for text in self.corpus.texts[:40])) == "en":
            return hub.BERT
        try:
            hub.fetch(hub.BERTURK)
        except ModelError as error:
            raise ModelError(f"{error} Or give --encoder {hub.MULTILINGUAL_BERT}.") from error
        return hub.BERTURK

    @cached_property
    def vectors(self) -> Floats:
        return cls_encoder(self.encoder, self.device).embed(
            [tidy(t.text) for t in self.corpus.texts]
        )

    @cached_property
    def ranks(self) -> Ints:
        return np.searchsorted(self.corpus.levels, [text.level for text in self.corpus.texts])

    def fit(
        self, settings: KoztamSettings, on_epoch: EpochHook | None = None
    ) -> tuple[Koztam, list[tuple[float, float]]]:
        """The grader, and each epoch's training loss and validation MAE."""
        training, validation = self.corpus.parts == 0, self.corpus.parts == 1
        categories = np.array([text.category for text in self.corpus.texts])
        has_categories = {0, 1} <= set(categories[training]) and settings.category_weight > 0
        mean, spread = self.vectors[training].mean(0), self.vectors[training].std(0) + 1e-4
        standard = (self.vectors - mean) / spread
        schedule = Schedule(settings.learning_rate, settings.weight_decay, 150, 20, 32, self.seed)
        shares = [np.mean(self.ranks[validation] <= k) for k in range(len(self.corpus.levels) - 1)]

        def train(device: str) -> tuple[KoztamHead, list[tuple[float, float]]]:
            torch.manual_seed(self.seed)
            head = KoztamHead(standard.shape[1], len(self.corpus.levels)).to(device)
            x, y, kind = (
                torch.tensor(a[training], device=device) for a in (standard, self.ranks, categories)
            )

            def loss_of(batch: torch.Tensor) -> torch.Tensor:
                points, difficulty, narrative = head(x[batch])
                loss = coral_loss(difficulty[:, None] + head.ordinal.bias, y[batch])
                loss = loss + settings.triplet_weight * ordinal_triplet_loss(
                    points, y[batch], settings.margin
                )
                if has_categories and (given := kind[batch] >= 0).any():
                    wrong = functional.binary_cross_entropy_with_logits(
                        narrative[given], kind[batch][given].float()
                    )
                    loss = loss + settings.category_weight * wrong
                return loss

            def error() -> float:
                # Cut at the levels' shares, as the head's own offsets learn too slowly.
                raw = head.outputs(standard[validation])[0]
                predicted = (raw[:, None] > np.quantile(raw, shares)).sum(1)
                return float(np.abs(predicted - self.ranks[validation]).mean())

            history = descend(head, len(x), loss_of, error, schedule, on_epoch)
            return head.cpu().requires_grad_(False), history

        head, history = Device(self.device).run(train)
        _absorb_scaling(head, mean, spread)
        raw = head.outputs(self.vectors[validation])[0]
        thresholds = descend_thresholds(raw, self.ranks[validation], np.quantile(raw, shares))
        encoder = cls_encoder(self.encoder, self.device)
        return Koztam(
            "trained", encoder, head, thresholds, self.corpus.levels, has_categories
        ), history

    def tune(self, search: Search) -> tuple[dict[str, Any], float, int]:
        def error_of(values: dict[str, Any], on_epoch: EpochHook) -> float:
            return min(error for _, error in self.fit(KoztamSettings(**values), on_epoch)[1])

        data = hashlib.sha256(ascii(self.corpus.texts).encode()).hexdigest()[:16]
        return search.minimise(
            f"koztam {self.encoder} {self.seed} {data}", asdict(KoztamSettings()), error_of
        )


def _absorb_scaling(head: KoztamHead, mean: Floats, spread: Floats) -> None:
    """Fold the standardisation into the first layer, so the head keeps the published layout."""
    first = head.proj[0]
    assert isinstance(first, torch.nn.Linear)
    first.weight.div_(torch.tensor(spread))
    first.bias.sub_(first.weight @ torch.tensor(mean))
