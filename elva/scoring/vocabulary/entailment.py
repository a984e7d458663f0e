"""The built-in scorer: a ridge on a tuned cross-encoder's reading, which learns new words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from elva.records import Evidence, Floats
from elva.scoring.bundle import Bundle
from elva.scoring.vocabulary.answers import Answer, Judgement, calibrated, pick_reason
from elva.scoring.vocabulary.features import Blocks, Features, TunedFeatures
from elva.scoring.vocabulary.lessons import Prior
from elva.scoring.vocabulary.reader import Adapter
from elva.scoring.vocabulary.ridge import (
    FeatureMap,
    RidgeHead,
    RidgeScorer,
    by_item,
    cut,
    evidence,
    is_validated,
)
from elva.scoring.vocabulary.spelling import respelt
from elva.words.items import Item

CONTRADICTED = 0.3  # the reader's score under which any credit is doubted
_KNOWN_REVIEW_BELOW = 0.6
_GRAMMAR = frozenset(
    "a an the i you he she it we they me him us them my your his her its our their this that there "
    "is are am was were be has have had do does did can will to of in on at someone".split()
)


def opinions(shared: Floats, blocks: Blocks) -> Floats:
    """What a new word's score is mixed from: the ridge, the reader twice over, and a constant."""
    readings = blocks["tuned_score"], blocks["written_score"]
    return np.column_stack([shared, *readings, np.ones(len(shared))])


def new_word_evidence(raw: Floats, spanish: Floats, settled: Floats, reading: Floats) -> Floats:
    """What confidence in a new word's score is calibrated on."""
    extra = settled, settled * raw, reading, np.abs(reading - raw)
    return np.column_stack([evidence(raw, spanish), *extra])


def margin_evidence(raw: Floats, spanish: Floats, settled: Floats, cuts: Floats) -> Floats:
    """How far each raw score is from being another score, without saying which score it is."""
    margin = np.abs(raw[:, None] - cuts[spanish.astype(int)]).min(1)
    return np.column_stack([margin, settled, spanish])


def new_word_confidence(
    tensors: dict[str, Floats], raw: Floats, spanish: Floats, settled: Floats, reading: Floats
) -> Floats:
    """The chance that a rater gives the same score: the mean of two estimates.

    The first knows which scores are usually safe, but partly learns that from a few words' habits.
    """
    cues, cuts = new_word_evidence(raw, spanish, settled, reading), tensors["new_cuts"]
    chances = calibrated(cues, tensors["new_calibration"])
    estimates = [chances[np.arange(len(raw)), cut(raw, spanish, cuts)]]
    if "margin_calibration" in tensors:  # earlier bundles have none
        margins = margin_evidence(raw, spanish, settled, cuts)
        estimates.append(calibrated(margins, tensors["margin_calibration"])[:, 1])
    return np.asarray(np.mean(estimates, axis=0))


def prior_of(tensors: dict[str, Floats]) -> Prior:
    return Prior(tensors["word_prior"], tensors["written_prior"], tensors["noise"])


@dataclass(frozen=True)
class _Estimate:
    """The model's view of some answers, before it is shown any others."""

    rows: Floats
    outputs: Floats
    raw: Floats
    reading: Floats
    spanish: Floats


@dataclass(frozen=True)
class EntailmentScorer(RidgeScorer):
    features: TunedFeatures

    def judge(self, answers: Sequence[Answer]) -> list[Judgement]:
        """An answer that earns credit only once it is respelt keeps it, for a person to check."""
        judged = super().judge(answers)
        zeros = ((row, respelt(answers[row])) for row, j in enumerate(judged) if not j.score)
        mended = {row: answer for row, answer in zeros if answer}
        for row, again in zip(mended, super().judge(list(mended.values())), strict=True):
            if again.score:
                judged[row] = replace(again, unsure=True)
        return judged

    def _judge(self, head: RidgeHead, answers: list[Answer]) -> list[Judgement]:
        matched, trained = self._senses(head, answers)
        found, tensors = self._estimate(head, answers, trained), head.tensors
        raw, settled = found.raw.copy(), np.zeros(len(answers))
        for (item, known), members in by_item(answers, trained).items():
            shift, settled[members] = self._learn(
                head, item, known, answers[0].task, found.rows[members]
            )
            raw[members] += shift
        limits = {"known": _KNOWN_REVIEW_BELOW, "new": tensors["review_below"][0]}
        scores = {kind: cut(raw, found.spanish, tensors[f"{kind}_cuts"]) for kind in limits}
        chances = calibrated(evidence(raw, found.spanish), tensors["known_calibration"])
        confidences = {
            "known": chances[np.arange(len(raw)), scores["known"]],
            "new": new_word_confidence(tensors, raw, found.spanish, settled, found.reading),
        }
        hollow = (found.rows @ tensors["hollow"] > 0).any(1) | (found.reading < CONTRADICTED)
        judgements = []
        for row, (answer, known) in enumerate(zip(answers, trained, strict=True)):
            kind = "known" if known else "new"
            score = int(scores[kind][row])
            confidence = float(confidences[kind][row])
            judgements.append(
                Judgement(
                    score,
                    confidence,
                    is_validated(answer, known),
                    matched[row] if answer.task == "definition" else "",
                    pick_reason(found.outputs[row, 1:], head.reasons, score),
                    unsure=bool(confidence < limits[kind]),
                    evidence=_evidence(answer, known),
                    hollow=bool(score and (hollow[row] or _is_a_list(answer))),
                )
            )
        return judgements

    def _estimate(
        self, head: RidgeHead, answers: list[Answer], trained: Sequence[Item | None]
    ) -> _Estimate:
        blocks = self._blocks(answers, trained)
        rows = FeatureMap(head.tensors)(blocks)
        outputs = head.outputs(rows, [known.word if known else None for known in trained])
        spanish = np.array([answer.language == "es" for answer in answers], np.float32)
        mixed = (opinions(outputs[:, 0], blocks) * head.tensors["mix"][spanish.astype(int)]).sum(1)
        raw = np.where([known is None for known in trained], mixed, outputs[:, 0])
        return _Estimate(rows, outputs, raw, blocks["written_score"], spanish)

    def _learn(
        self, head: RidgeHead, item: Item, known: Item | None, task: str, rows: Floats
    ) -> tuple[Floats, Floats]:
        """What the item's scored answers say. A trained word has had its written ones already."""
        own = [sample for sample in item.samples if sample.task == task]
        samples = own + [s for s in item.written if s.task == task and known is None]
        if not samples:
            return np.zeros(len(rows)), np.zeros(len(rows))
        shown = [Answer(sample.text, item, task) for sample in samples]
        found = self._estimate(head, shown, [known] * len(shown))
        written = (np.arange(len(samples)) >= len(own)).astype(np.float32)
        as_written = found.outputs[:, 0] + found.rows @ head.tensors["written"]
        errors = [sample.score for sample in samples] - np.where(written, as_written, found.raw)
        return prior_of(head.tensors).learn(rows, found.rows, errors, written)

    def bundle(self) -> Bundle:
        ridge, adapters = super().bundle(), self.features.adapters
        described = {
            "format": 2,
            "family": "entailment",
            "input": "answer; answer paired with its definitions; answer with a blank",
            "adapters": len(adapters),
            "int8": self.features.int8,
        }
        tensors = {
            f"adapter {number}/{name}": tensor
            for number, adapter in enumerate(adapters)
            for name, tensor in adapter.tensors.items()
        }
        return Bundle(ridge.manifest | described, ridge.tensors | tensors)

    @staticmethod
    def _features(bundle: Bundle, device: str) -> Features:
        numbers = range(bundle.manifest["adapters"])
        adapters = tuple(Adapter(bundle.under(f"adapter {number}")) for number in numbers)
        encoders, int8 = bundle.manifest["encoders"], bundle.manifest.get("int8", False)
        return TunedFeatures(**encoders, device=device, int8=int8, adapters=adapters)


def _is_a_list(answer: Answer) -> bool:
    """A long sentence without one article, pronoun or helping verb is a heap of keywords."""
    tokens = re.findall(r"\w+", answer.english)
    return answer.task == "sentence" and len(tokens) > 4 and _GRAMMAR.isdisjoint(tokens)


def _evidence(answer: Answer, known: Item | None) -> Evidence:
    if is_validated(answer, known):
        return Evidence.RATED
    if any(sample.task == answer.task for sample in answer.item.samples):
        return Evidence.REVIEWED
    return Evidence.WRITTEN if answer.item.written else Evidence.DEFINITION
