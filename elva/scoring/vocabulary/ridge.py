"""A scorer by ridge regression on frozen features, shared and per word."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from elva import hub
from elva.records import Floats, Ints
from elva.scoring.bundle import Bundle
from elva.scoring.vocabulary.answers import Answer, Judgement, calibrated, pick_reason
from elva.scoring.vocabulary.features import Blocks, Features
from elva.words.items import Item, restore_item

CUES = ("likeness", "surface", "cloze")
DENSE = ("meaning", "overlap", "usage", "entailment_middle", "entailment_last", *CUES)
SAME_SENSE = 0.4  # cosine from which a user's definition counts as the one trained on
_SAMPLE_NOISE = 0.3


@dataclass(frozen=True)
class FeatureMap:
    """Standardised features, plus nearness to prototypes: averages of groups of answers."""

    tensors: dict[str, Floats]

    def standardised(self, blocks: Blocks) -> Floats:
        dense = np.hstack([blocks[name] for name in DENSE])
        scores = np.nan_to_num((dense - self.tensors["mean"]) / self.tensors["spread"])
        return np.asarray(scores.clip(-8, 8) * self.tensors["gain"], np.float32)

    def views(self, dense: Floats) -> dict[str, Floats]:
        """The two spaces in which nearness is measured."""
        cues = self.tensors["cue_gain"]
        return {"whole": dense @ self.tensors["axes"], "cues": dense[:, -len(cues) :] * cues}

    def __call__(self, blocks: Blocks) -> Floats:
        dense = self.standardised(blocks)
        near = [
            nearness(points, self.tensors[f"{view}_prototypes"]) @ self.tensors[f"{view}_whitening"]
            for view, points in self.views(dense).items()
        ]
        if "written_score" in blocks:  # tuned features end with the reader's verdict and a constant
            near.append(np.column_stack([blocks["written_score"] - 1, np.ones(len(dense))]))
        return np.hstack([dense, blocks["spelling"], *near], dtype=np.float32)


def nearness(points: Floats, prototypes: Floats) -> Floats:
    centres = prototypes.astype(np.float32)
    distances = (points**2).sum(1)[:, None] + (centres**2).sum(1) - 2 * points @ centres.T
    return np.asarray(np.exp(-distances))


def evidence(raw: Floats, spanish: Floats) -> Floats:
    """What confidence is calibrated on."""
    return np.column_stack([raw, np.maximum(raw - 0.5, 0), np.maximum(raw - 1.2, 0), spanish])


def cut(raw: Floats, spanish: Floats, cuts: Floats) -> Ints:
    """Scores from raw outputs. `cuts` has a row for English and a row for Spanish."""
    return np.asarray((raw[:, None] > cuts[spanish.astype(int)]).sum(1))


@dataclass(frozen=True)
class RidgeHead:
    """One task's weights. Output 0 is the score, and the rest are rubric reasons."""

    tensors: dict[str, Floats]
    items: dict[str, Item]
    reasons: list[tuple[int, str]]

    def outputs(self, rows: Floats, words: Sequence[str | None]) -> Floats:
        """`words` names each row's trained word, or None for the shared weights alone."""
        outputs = rows @ self.tensors["shared"] + self.tensors["intercept"]
        for index, word in enumerate(self.items):
            if chosen := [row for row, named in enumerate(words) if named == word]:
                outputs[chosen] += rows[chosen] @ self.tensors["per_word"][index]
        return np.asarray(outputs)


@dataclass(frozen=True)
class RidgeScorer:
    features: Features
    heads: dict[str, RidgeHead]
    languages: Sequence[str]

    @property
    def tasks(self) -> Sequence[str]:
        return list(self.heads)

    def judge(self, answers: Sequence[Answer]) -> list[Judgement]:
        judged: dict[int, Judgement] = {}
        for task, head in self.heads.items():
            if chosen := {i: a for i, a in enumerate(answers) if a.task == task}:
                judged.update(zip(chosen, self._judge(head, list(chosen.values())), strict=True))
        return [judged[index] for index in range(len(answers))]

    def _judge(self, head: RidgeHead, answers: list[Answer]) -> list[Judgement]:
        matched, trained = self._senses(head, answers)
        rows, outputs = self._outputs(head, answers, trained)
        raw = outputs[:, 0]
        for (item, known), members in by_item(answers, trained).items():
            raw[members] += self._lesson(head, item, known, answers[0].task, rows[members])
        spanish = np.array([answer.language == "es" for answer in answers], np.float32)
        verdicts = {
            kind: (
                cut(raw, spanish, head.tensors[f"{kind}_cuts"]),
                calibrated(evidence(raw, spanish), head.tensors[f"{kind}_calibration"]),
            )
            for kind in ("known", "new")
        }
        judgements = []
        for row, (answer, known) in enumerate(zip(answers, trained, strict=True)):
            scores, probabilities = verdicts["known" if known else "new"]
            score = int(scores[row])
            judgements.append(
                Judgement(
                    score,
                    float(probabilities[row, score]),
                    is_validated(answer, known),
                    matched[row] if answer.task == "definition" else "",
                    pick_reason(outputs[row, 1:], head.reasons, score),
                )
            )
        return judgements

    def _senses(
        self, head: RidgeHead, answers: list[Answer]
    ) -> tuple[list[str], list[Item | None]]:
        """Each answer's closest definition, and the trained item that has that sense, if any."""
        matched = self.features.closest(
            [answer.plain for answer in answers], [answer.item.definitions for answer in answers]
        )
        senses = list(zip((answer.item for answer in answers), matched, strict=True))
        trained = {sense: self._trained_item(head, *sense) for sense in set(senses)}
        return matched, [trained[sense] for sense in senses]

    def _trained_item(self, head: RidgeHead, item: Item, definition: str) -> Item | None:
        """The item as it was in training, unless the user means another sense of the word."""
        known = head.items.get(item.word)
        if known is None or definition in known.definitions:
            return known
        vectors = self.features.meanings([definition, *known.definitions])
        return known if (vectors[1:] @ vectors[0]).max() >= SAME_SENSE else None

    def _blocks(self, answers: list[Answer], trained: Sequence[Item | None]) -> Blocks:
        # Per-word weights were fitted against the training references, so those are used again.
        as_trained = [
            replace(a, item=replace(known, picture_description=a.item.picture_description))
            if known
            else a
            for a, known in zip(answers, trained, strict=True)
        ]
        return self.features.extract(as_trained)

    def _outputs(
        self, head: RidgeHead, answers: list[Answer], trained: Sequence[Item | None]
    ) -> tuple[Floats, Floats]:
        rows = FeatureMap(head.tensors)(self._blocks(answers, trained))
        return rows, head.outputs(rows, [known.word if known else None for known in trained])

    def _lesson(
        self, head: RidgeHead, item: Item, known: Item | None, task: str, rows: Floats
    ) -> Floats:
        """What an item's sample answers add: a Gaussian process on the model's errors on them."""
        samples = [sample for sample in item.samples if sample.task == task]
        if not samples:
            return np.zeros(len(rows), np.float32)
        shown = [Answer(sample.text, item, task) for sample in samples]
        sample_rows, outputs = self._outputs(head, shown, [known] * len(shown))
        errors = np.array([sample.score for sample in samples]) - outputs[:, 0]
        weighted = sample_rows * head.tensors["word_prior"]
        covariance = weighted @ sample_rows.T + _SAMPLE_NOISE * np.eye(len(samples))
        return np.asarray(rows @ (np.linalg.solve(covariance, errors) @ weighted))

    def bundle(self) -> Bundle:
        roles = ("meaning", "entailment", "usage")
        manifest = {
            "kind": "vocabulary",
            "family": "ridge",
            "encoders": {role: hub.pinned(getattr(self.features, role)) for role in roles},
            "input": "answer; answer paired with the closest reference; answer with a blank",
            "languages": list(self.languages),
            "tasks": {
                task: {
                    "items": [_described(item) for item in head.items.values()],
                    "reasons": head.reasons,
                    "thresholds": {k: head.tensors[f"{k}_cuts"].tolist() for k in ("known", "new")},
                }
                for task, head in self.heads.items()
            },
        }
        tensors = {
            f"{task}/{name}": tensor
            for task, head in self.heads.items()
            for name, tensor in head.tensors.items()
            if not name.endswith("_cuts")
        }
        return Bundle(manifest, tensors)

    @classmethod
    def from_bundle(cls, bundle: Bundle, device: str = "auto") -> Self:
        heads = {}
        for task, entry in bundle.manifest["tasks"].items():
            cuts = {f"{kind}_cuts": np.array(v) for kind, v in entry["thresholds"].items()}
            tensors = {name: t.astype(np.float32) for name, t in bundle.under(task).items()}
            items = {fields["word"]: restore_item(fields) for fields in entry["items"]}
            heads[task] = RidgeHead(tensors | cuts, items, [(s, r) for s, r in entry["reasons"]])
        return cls(cls._features(bundle, device), heads, bundle.manifest["languages"])

    @staticmethod
    def _features(bundle: Bundle, device: str) -> Features:
        return Features(**bundle.manifest["encoders"], device=device)


def by_item(
    answers: Sequence[Answer], trained: Sequence[Item | None]
) -> dict[tuple[Item, Item | None], list[int]]:
    """The rows that share an item and a trained item."""
    groups = defaultdict(list)
    for row, (answer, known) in enumerate(zip(answers, trained, strict=True)):
        groups[answer.item, known].append(row)
    return groups


def is_validated(answer: Answer, known: Item | None) -> bool:
    if known is None:
        return False
    same_picture = known.picture_description == answer.item.picture_description
    return answer.task == "definition" or same_picture


def _described(item: Item) -> dict[str, Any]:
    """An item without its samples, which may be children's words, or its picture's path."""
    return {k: v for k, v in asdict(item).items() if k not in ("samples", "written", "picture")}
