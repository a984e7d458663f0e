"""The splits, searches and fits behind benchmarks.paper. Each result is kept, so a run resumes."""

import functools
import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from elva import hub
from elva.metrics import qwk
from elva.records import SCORES, Ints
from elva.scoring.encoder import Encoder
from elva.storage import write_json
from elva.training.search import Search
from elva.training.vocabulary.fit_paper import Examples, Mask, PaperRecipe, PaperSettings
from elva.training.vocabulary.ratings import Rating
from elva.training.vocabulary.recipes import assign_folds


class Split(NamedTuple):
    """The answers that train a head, those that choose its epoch and settings, and the reported."""

    training: Mask
    choosing: Mask
    reported: Mask


@dataclass(frozen=True)
class Head:
    recipe: str
    settings: PaperSettings = PaperSettings()
    pooler: bool = False
    seed: int = 0


@dataclass(frozen=True)
class Study:
    """One task's ratings. Results are kept in the folder `work`."""

    rated: Sequence[Rating]
    work: Path
    trials: int

    @functools.cached_property
    def examples(self) -> Examples:
        return PaperRecipe("").examples(self.rated)

    @functools.cached_property
    def pooled(self) -> Examples:
        """BERT's pooler reads only [CLS], so nothing need be encoded again."""
        pooler = Encoder(hub.BERT).network("cpu").pooler
        vectors = pooler(torch.as_tensor(self.examples.vectors)[:, None]).numpy()
        return replace(self.examples, vectors=vectors)

    def folds(self, by: str, count: int, seed: int = 0) -> list[Mask]:
        numbers = np.array(assign_folds(self.rated, by, count, seed))
        return [numbers == number for number in np.unique(numbers)]

    def as_paper(self, held: Mask) -> Split:
        return Split(~held, held, held)

    def clean(self, held: Mask, seed: int = 0) -> Split:
        aside = PaperRecipe("", seed=seed).children_aside(self.rated)
        return Split(~held & ~aside, ~held & aside, held)

    def clean_folds(self, by: str) -> list[Split]:
        """Ten folds. The children aside chose the settings, so no fold reports their answers."""
        aside = PaperRecipe("").children_aside(self.rated)
        return [self.clean(fold & ~aside) for fold in self.folds(by, 10)]

    def paper_folds(self) -> list[Split]:
        return [self.as_paper(fold) for fold in self.folds("random", 10)]

    @property
    def fifth(self) -> Mask:
        """The 20 of 80:20."""
        return self.folds("random", 5)[0]

    def tuned(self, head: Head, split: Split) -> Head:
        """`head` with the settings that do best on the choosing answers of `split`."""
        examples = self.pooled if head.pooler else self.examples

        def search() -> dict[str, Any]:
            training, choosing = examples[split.training], examples[split.choosing]
            budget = Search(self.trials, halving=True)
            return self._recipe(head).tune(training, choosing, budget, "paper")[0]

        best = self._kept(f"search-{self.trials}", head, split, search)
        return replace(head, settings=PaperSettings(**best))

    def predict(self, head: Head, split: Split) -> Ints:
        examples = self.pooled if head.pooler else self.examples

        def fit() -> Any:
            training, choosing = examples[split.training], examples[split.choosing]
            network, _ = self._recipe(head).fit_network(training, choosing, head.settings)
            outputs = network.outputs(examples.vectors[split.reported])
            return outputs[:, : len(SCORES)].argmax(1).tolist()

        return np.array(self._kept("fit", head, split, fit))

    def kappas(self, head: Head, splits: Sequence[Split]) -> list[float]:
        return [qwk(self.examples.scores[s.reported], self.predict(head, s)) for s in splits]

    def _recipe(self, head: Head) -> PaperRecipe:
        return PaperRecipe(head.recipe, seed=head.seed)

    @functools.cached_property
    def _fingerprint(self) -> bytes:
        return hashlib.sha256(
            self.examples.vectors.tobytes() + self.examples.scores.tobytes()
        ).digest()

    def _kept(self, kind: str, head: Head, split: Split, compute: Callable[[], Any]) -> Any:
        inputs = self._fingerprint + repr(asdict(head)).encode() + np.array(split).tobytes()
        path = self.work / f"{kind}-{head.recipe}-{hashlib.sha256(inputs).hexdigest()[:16]}.json"
        if not path.exists():
            write_json(path, compute())
        return json.loads(path.read_bytes())
