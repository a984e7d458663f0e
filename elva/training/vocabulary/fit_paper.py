"""Train the heads of Wu et al. 2023 on cached embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from elva import hub
from elva.devices import Device
from elva.metrics import qwk
from elva.records import SCORES, Floats, Ints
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
from elva.training.losses import contrastive_loss, kappa_loss
from elva.training.search import Search, Settings
from elva.training.splits import fold_numbers
from elva.training.vocabulary.ratings import Rating, by_task, reason_labels, trained_languages

Mask = NDArray[np.bool_]

_REASON_WEIGHT = 0.5
_SHARED_SETTINGS = ("learning_rate", "depth", "width", "weight_decay")
_LOSS_SETTINGS = {
    "multi": ("mse_weight", "cce_weight"),
    "supcon": ("contrast_weight", "temperature"),
}


@dataclass(frozen=True)
class PaperSettings:
    """What `elva tune` searches."""

    learning_rate: float = 1e-3
    depth: int = 2
    width: int = 128
    weight_decay: float = 0.05
    mse_weight: float = 0.5
    cce_weight: float = 0.5
    contrast_weight: float = 1.0
    temperature: float = 0.1


@dataclass(frozen=True)
class Examples:
    """Rated answers as a head reads them. `reason_of` is each one's index in `reasons`, or -1."""

    vectors: Floats
    scores: Ints
    reasons: list[tuple[int, str]]
    reason_of: Ints

    def __getitem__(self, rows: Mask) -> "Examples":
        return Examples(self.vectors[rows], self.scores[rows], self.reasons, self.reason_of[rows])


@dataclass(frozen=True)
class PaperRecipe:
    name: str
    encoder: str = hub.BERT
    inputs: str = "answer+reference"
    device: str = "auto"
    seed: int = 0

    def examples(self, rated: Sequence[Rating]) -> Examples:
        vectors = paper_vectors([r.answer for r in rated], self.encoder, self.inputs, self.device)
        return Examples(vectors, np.array([r.score for r in rated]), *reason_labels(rated))

    def fit(self, ratings: Sequence[Rating], settings: Settings | None = None) -> PaperScorer:
        heads = {
            task: self._fit_head(rated, PaperSettings(**(settings or {}).get(task, {})))
            for task, rated in by_task(ratings).items()
        }
        languages = trained_languages(ratings)
        return PaperScorer(self.encoder, self.inputs, heads, languages, self.device)

    def children_aside(self, rated: Sequence[Rating]) -> Mask:
        """The answers of a seventh of the children, for stopping, searching and calibration."""
        return np.asarray(fold_numbers([rating.child for rating in rated], 7, self.seed) == 0)

    def tune(
        self, training: Examples, validation: Examples, search: Search, study: str
    ) -> tuple[dict[str, Any], float, int]:
        """The best settings, their 1 - QWK on `validation`, and the trials run."""
        searched = _SHARED_SETTINGS + _LOSS_SETTINGS.get(self.name.split("-")[0], ())

        def error_of(values: dict[str, Any], on_epoch: EpochHook) -> float:
            return self.fit_network(training, validation, PaperSettings(**values), on_epoch)[1]

        defaults = {key: getattr(PaperSettings(), key) for key in searched}
        return search.minimise(study, defaults, error_of)

    def fit_network(
        self,
        training: Examples,
        validation: Examples,
        settings: PaperSettings,
        on_epoch: EpochHook | None = None,
    ) -> tuple[PaperHead, float]:
        """The network at the epoch that does best on `validation`, and its 1 - QWK there."""
        objective, wiring = self.name.split("-")
        inputs, reasons = training.vectors.shape[1], len(training.reasons)
        shape = HeadShape(wiring, inputs, settings.depth, settings.width, reasons)
        schedule = Schedule(settings.learning_rate, settings.weight_decay, 60, 10, 128, self.seed)

        def train(device: str) -> tuple[PaperHead, float]:
            torch.manual_seed(self.seed)
            network = PaperHead(shape).to(device)
            x, y, why = (
                torch.as_tensor(column, device=device)
                for column in (training.vectors, training.scores, training.reason_of)
            )
            network.mean, network.spread = x.mean(0), x.std(0, correction=0) + 1e-3
            source = network.standardise(x)

            def loss_of(batch: torch.Tensor) -> torch.Tensor:
                states = network.states(source.index_select(0, batch))
                return _loss(objective, settings, states, y[batch], why[batch])

            def error() -> float:
                predicted = network.outputs(validation.vectors)[:, : len(SCORES)].argmax(1)
                return 1 - float(np.nan_to_num(qwk(validation.scores, predicted)))

            history = descend(network, len(x), loss_of, error, schedule, on_epoch)
            return network.cpu(), min(error for _, error in history)

        return Device(self.device).run(train)

    def _fit_head(self, rated: Sequence[Rating], settings: PaperSettings) -> TrainedHead:
        examples, aside = self.examples(rated), self.children_aside(rated)
        validation = examples[aside]
        network, _ = self.fit_network(examples[~aside], validation, settings)
        evidence = paper_evidence(network.outputs(validation.vectors))
        calibration = fit_calibration(evidence, validation.scores)
        words = sorted({rating.answer.item.word for rating in rated})
        return TrainedHead(network, calibration, words, examples.reasons)


def _loss(
    objective: str,
    settings: PaperSettings,
    states: Sequence[torch.Tensor],
    scores: torch.Tensor,
    reasons: torch.Tensor,
) -> torch.Tensor:
    hidden, outputs = states[-2:]
    logits = outputs[:, : len(SCORES)]
    loss = (
        kappa_loss(logits, scores)
        if objective == "qwk"
        else functional.cross_entropy(logits, scores)
    )
    if objective == "multi":
        squared = functional.mse_loss(outputs[:, len(SCORES)], scores.float())
        loss = settings.mse_weight * squared + settings.cce_weight * loss
    if objective == "supcon":
        contrast = contrastive_loss(hidden, scores, settings.temperature)
        loss = loss + settings.contrast_weight * contrast
    if (reasons >= 0).any():
        second = functional.cross_entropy(outputs[:, len(SCORES) + 1 :], reasons, ignore_index=-1)
        loss = loss + _REASON_WEIGHT * second
    return loss
