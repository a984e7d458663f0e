"""Train the heads of Wu et al. 2023 on cached embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch.nn import functional

from elva import hub
from elva.devices import Device
from elva.metrics import qwk
from elva.records import SCORES, Floats
from elva.scoring.vocabulary.paper import (
    HeadShape,
    PaperHead,
    PaperScorer,
    TrainedHead,
    paper_evidence,
    paper_vectors,
)
from elva.training.calibration import fit_calibration
from elva.training.loop import EpochHook, Schedule, descend
from elva.training.losses import kappa_loss
from elva.training.search import Settings
from elva.training.splits import fold_numbers
from elva.training.vocabulary.ratings import Rating, by_task, reason_labels, trained_languages

_REASON_WEIGHT = 0.5


@dataclass(frozen=True)
class PaperSettings:
    """What `elva tune` searches."""

    learning_rate: float = 1e-3
    depth: int = 2
    width: int = 128
    weight_decay: float = 0.05
    mse_weight: float = 0.5
    cce_weight: float = 0.5


@dataclass(frozen=True)
class PaperRecipe:
    name: str
    encoder: str = hub.BERT
    inputs: str = "answer+reference"
    device: str = "auto"
    seed: int = 0

    def vectors(self, ratings: Sequence[Rating]) -> Floats:
        return paper_vectors([r.answer for r in ratings], self.encoder, self.inputs, self.device)

    def fit(self, ratings: Sequence[Rating], settings: Settings | None = None) -> PaperScorer:
        heads = {}
        for task, rated in by_task(ratings).items():
            chosen = replace(PaperSettings(), **(settings or {}).get(task, {}))
            heads[task] = self.fit_head(self.vectors(rated), rated, chosen)[0]
        languages = trained_languages(ratings)
        return PaperScorer(self.encoder, self.inputs, heads, languages, self.device)

    def fit_head(
        self,
        vectors: Floats,
        rated: Sequence[Rating],
        settings: PaperSettings,
        on_epoch: EpochHook | None = None,
    ) -> tuple[TrainedHead, float]:
        """The head, and its 1 - QWK on the children kept aside for stopping and calibration."""
        objective, wiring = self.name.split("-")
        aside = fold_numbers([rating.child for rating in rated], 7, self.seed) == 0
        scores = np.array([rating.score for rating in rated])
        reasons, reason_of = reason_labels(rated)
        shape = HeadShape(wiring, vectors.shape[1], settings.depth, settings.width, len(reasons))
        schedule = Schedule(settings.learning_rate, settings.weight_decay, 60, 10, 128, self.seed)

        def train(device: str) -> tuple[PaperHead, float]:
            torch.manual_seed(self.seed)
            network = PaperHead(shape).to(device)
            x, y, why = (
                torch.tensor(a[~aside], device=device) for a in (vectors, scores, reason_of)
            )
            network.mean, network.spread = x.mean(0), x.std(0, correction=0) + 1e-3

            def loss_of(batch: torch.Tensor) -> torch.Tensor:
                return _loss(objective, settings, network(x[batch]), y[batch], why[batch])

            def error() -> float:
                predicted = network.outputs(vectors[aside])[:, : len(SCORES)].argmax(1)
                return 1 - float(np.nan_to_num(qwk(scores[aside], predicted)))

            history = descend(network, len(x), loss_of, error, schedule, on_epoch)
            return network.cpu(), min(error for _, error in history)

        network, error = Device(self.device).run(train)
        calibration = fit_calibration(
            paper_evidence(network.outputs(vectors[aside])), scores[aside]
        )
        words = sorted({rating.answer.item.word for rating in rated})
        return TrainedHead(network, calibration, words, reasons), error


def _loss(
    objective: str,
    settings: PaperSettings,
    outputs: torch.Tensor,
    scores: torch.Tensor,
    reasons: torch.Tensor,
) -> torch.Tensor:
    logits, number = outputs[:, : len(SCORES)], outputs[:, len(SCORES)]
    loss = (
        kappa_loss(logits, scores)
        if objective == "qwk"
        else functional.cross_entropy(logits, scores)
    )
    if objective == "multi":
        squared = functional.mse_loss(number, scores.float())
        loss = settings.mse_weight * squared + settings.cce_weight * loss
    if (reasons >= 0).any():
        second = functional.cross_entropy(outputs[:, len(SCORES) + 1 :], reasons, ignore_index=-1)
        loss = loss + _REASON_WEIGHT * second
    return loss
