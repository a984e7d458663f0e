"""The scorer of Wu et al. 2023: a small network on frozen BERT's [CLS] vector."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
import torch
from torch import nn

from elva import hub
from elva.records import SCORES, Floats
from elva.scoring.bundle import Bundle
from elva.scoring.encoder import Encoder, Text
from elva.scoring.vocabulary.answers import Answer, Judgement, calibrated, pick_reason, unit
from elva.text import canonical

INPUTS = ("answer", "answer+reference", "answer+word", "answer+word+reference")


@dataclass(frozen=True)
class HeadShape:
    wiring: str  # dense, res or convex
    inputs: int
    depth: int
    width: int
    reasons: int = 0


class PaperHead(nn.Module):
    """Outputs three score logits, the score as a number, then a logit for each rubric reason.

    `res` feeds the encoder's output into every layer. `convex` also keeps the weights between
    layers non-negative, which makes each output a convex function of that vector.
    """

    mean: torch.Tensor
    spread: torch.Tensor

    def __init__(self, shape: HeadShape) -> None:
        super().__init__()
        self.shape = shape
        sizes = [shape.width] * (shape.depth - 1) + [len(SCORES) + 1 + shape.reasons]
        self.first = nn.Linear(shape.inputs, shape.width)
        self.layers = nn.ModuleList(nn.Linear(shape.width, size) for size in sizes)
        skipped = [] if shape.wiring == "dense" else sizes
        self.skips = nn.ModuleList(nn.Linear(shape.inputs, size, bias=False) for size in skipped)
        self.register_buffer("mean", torch.zeros(shape.inputs))
        self.register_buffer("spread", torch.ones(shape.inputs))

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        return self.states(self.standardise(vectors))[-1]

    def standardise(self, vectors: torch.Tensor) -> torch.Tensor:
        return (vectors - self.mean) / self.spread

    def states(self, source: torch.Tensor) -> list[torch.Tensor]:
        """Each layer before its activation, for standardised vectors. The last is the output."""
        states: list[torch.Tensor] = [self.first(source)]
        for index, layer in enumerate(self.layers):
            assert isinstance(layer, nn.Linear)
            weight = layer.weight.abs() if self.shape.wiring == "convex" else layer.weight
            state = nn.functional.linear(states[-1].relu(), weight, layer.bias)
            states.append(state + self.skips[index](source) if self.skips else state)
        return states

    def outputs(self, vectors: Floats) -> Floats:
        with torch.no_grad():
            return np.asarray(self(torch.as_tensor(vectors, device=self.mean.device)).cpu())


def paper_input(answer: Answer, inputs: str) -> Text:
    parts = {"word": answer.item.word, "reference": " ".join(answer.item.references(answer.task))}
    second = " ".join(canonical(parts[name]) for name in inputs.split("+")[1:])
    return (answer.plain, second) if second else answer.plain


def paper_vectors(answers: Sequence[Answer], encoder: str, inputs: str, device: str) -> Floats:
    return Encoder(encoder, ("cls:-1",), device=device).embed(
        [paper_input(answer, inputs) for answer in answers]
    )


def paper_evidence(outputs: Floats) -> Floats:
    """What confidence is calibrated on. The kappa loss drives logits far out, so they shrink."""
    logits = outputs[:, : len(SCORES)]
    return np.asarray(np.arcsinh(logits - logits.mean(1, keepdims=True)))


@dataclass(frozen=True)
class TrainedHead:
    network: PaperHead
    calibration: Floats
    words: list[str]
    reasons: list[tuple[int, str]]


@dataclass(frozen=True)
class PaperScorer:
    encoder: str
    inputs: str
    heads: dict[str, TrainedHead]
    languages: Sequence[str]
    device: str = "auto"

    @property
    def tasks(self) -> Sequence[str]:
        return list(self.heads)

    def judge(self, answers: Sequence[Answer]) -> list[Judgement]:
        if not answers:
            return []
        vectors = paper_vectors(answers, self.encoder, self.inputs, self.device)
        judgements = []
        for answer, vector in zip(answers, vectors, strict=True):
            head = self.heads[answer.task]
            outputs = head.network.outputs(vector[None])
            score = int(outputs[0, : len(SCORES)].argmax())
            judgements.append(
                Judgement(
                    score,
                    float(calibrated(paper_evidence(outputs), head.calibration)[0, score]),
                    answer.item.word in head.words,
                    self._matched(answer),
                    pick_reason(outputs[0, len(SCORES) + 1 :], head.reasons, score),
                )
            )
        return judgements

    def _matched(self, answer: Answer) -> str:
        choices = answer.item.definitions
        if answer.task != "definition" or len(choices) == 1:
            return choices[0] if answer.task == "definition" else ""
        encoder = Encoder(self.encoder, device=self.device)
        vectors = unit(encoder.embed([answer.plain, *map(canonical, choices)]))
        return choices[int((vectors[1:] @ vectors[0]).argmax())]

    def bundle(self) -> Bundle:
        manifest = {
            "kind": "vocabulary",
            "family": "paper",
            "encoder": hub.pinned(self.encoder),
            "input": self.inputs,
            "languages": list(self.languages),
            "tasks": {
                task: {"shape": asdict(h.network.shape), "words": h.words, "reasons": h.reasons}
                for task, h in self.heads.items()
            },
        }
        tensors = {f"{task}/calibration": head.calibration for task, head in self.heads.items()}
        for task, head in self.heads.items():
            for name, weight in head.network.state_dict().items():
                tensors[f"{task}/network/{name}"] = weight.cpu().numpy()
        return Bundle(manifest, tensors)

    @classmethod
    def from_bundle(cls, bundle: Bundle, device: str = "auto") -> Self:
        manifest, heads = bundle.manifest, {}
        for task, entry in manifest["tasks"].items():
            network = PaperHead(HeadShape(**entry["shape"]))
            weights = bundle.under(f"{task}/network")
            network.load_state_dict({name: torch.tensor(w) for name, w in weights.items()})
            reasons = [(score, reason) for score, reason in entry["reasons"]]
            calibration = bundle.tensors[f"{task}/calibration"]
            heads[task] = TrainedHead(network.eval(), calibration, entry["words"], reasons)
        return cls(manifest["encoder"], manifest["input"], heads, manifest["languages"], device)
