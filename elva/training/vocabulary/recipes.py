"""The ways to train a vocabulary scorer, and cross-validation of any of them."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from elva import hub
from elva.errors import InputError
from elva.scoring.vocabulary.answers import Judgement, Scorer, TrainedScorer
from elva.scoring.vocabulary.ridge import RidgeScorer
from elva.training.search import Search, Settings
from elva.training.splits import fold_numbers
from elva.training.vocabulary.ratings import Rating, Ratings, by_task

if TYPE_CHECKING:
    from elva.training.vocabulary.fit_paper import PaperRecipe

log = logging.getLogger(__name__)

DEFAULT = "ridge"
Fit = Callable[[Sequence[Rating]], Scorer]


@dataclass(frozen=True)
class Recipe:
    name: str = DEFAULT
    base: Scorer | None = None
    encoder: str | None = None
    inputs: str = "answer+reference"
    settings: Settings = field(default_factory=dict)
    device: str = "auto"
    seed: int = 0
    for_new_words: bool = True  # without it, a recipe may skip what only unrated words need

    def __post_init__(self) -> None:
        if self.base and (self.name != DEFAULT or not isinstance(self.base, RidgeScorer)):
            raise InputError(
                "Only a model of the ridge or full recipe can be adapted, and without --recipe."
            )
        if self.encoder and self.name in _BILINGUAL:
            raise InputError("--encoder applies to the paper's recipes and to koztam.")

    def usable(self, ratings: Ratings) -> Ratings:
        """The paper's English BERT cannot read Spanish, so its recipes leave Spanish out."""
        if self.name in _BILINGUAL or self.encoder:
            return ratings
        english = [rating for rating in ratings.rated if rating.language == "en"]
        if not english:
            raise InputError(f"--recipe {self.name} needs English answers, or another --encoder.")
        dropped = len(ratings.rated) - len(english)
        return Ratings(english, ratings.left_out | ({"not English": dropped} if dropped else {}))

    def fit(self, ratings: Sequence[Rating]) -> TrainedScorer:
        return _BILINGUAL.get(self.name, _fit_paper)(self, ratings)

    def tune(self, ratings: Sequence[Rating], search: Search) -> dict[str, tuple[Any, float, int]]:
        """For each task: the best settings, their 1 - QWK on validation, and the trials run."""
        return {task: self._tune(task, rated, search) for task, rated in by_task(ratings).items()}

    def _tune(self, task: str, rated: list[Rating], search: Search) -> tuple[Any, float, int]:
        paper = self._paper()
        examples, aside = paper.examples(rated), paper.children_aside(rated)
        # Trials on other data or inputs are not comparable, so they make another study.
        study = f"{replace(paper, device='')} {task} {digest(rated)}"
        return paper.tune(examples[~aside], examples[aside], search, study)

    def _paper(self) -> "PaperRecipe":
        from elva.training.vocabulary.fit_paper import PaperRecipe

        return PaperRecipe(self.name, self.encoder or hub.BERT, self.inputs, self.device, self.seed)


def _fit_ridge(recipe: Recipe, ratings: Sequence[Rating]) -> TrainedScorer:
    from elva.training.vocabulary.fit_ridge import fit_ridge

    base = recipe.base if isinstance(recipe.base, RidgeScorer) else None
    return fit_ridge(ratings, base, recipe.device)


def _fit_full(recipe: Recipe, ratings: Sequence[Rating]) -> TrainedScorer:
    from elva.training.vocabulary.fit_full import FullRecipe

    return FullRecipe(recipe.device, recipe.seed, recipe.for_new_words).fit(ratings)


def _fit_paper(recipe: Recipe, ratings: Sequence[Rating]) -> TrainedScorer:
    return recipe._paper().fit(ratings, recipe.settings)


# Any other name is one of the paper's, which gives its loss and its head.
_BILINGUAL = {"ridge": _fit_ridge, "full": _fit_full}


def digest(ratings: Sequence[Rating]) -> str:
    """A fingerprint of a set of ratings, from which none of them can be read."""
    rows = sorted((r.answer.item.word, r.answer.task, r.answer.plain, r.score) for r in ratings)
    return hashlib.sha256(repr(rows).encode()).hexdigest()[:16]


def assign_folds(ratings: Sequence[Rating], split: str, folds: int, seed: int = 0) -> list[int]:
    groups = {
        "child": [rating.child for rating in ratings],
        "word": [rating.answer.item.word for rating in ratings],
        "random": [str(row) for row in range(len(ratings))],
    }[split]
    if len(set(groups)) < 2:
        raise InputError(f"Holding out by {split} needs at least two of them.")
    return [int(fold) for fold in fold_numbers(groups, folds, seed)]


def cross_validate(fit: Fit, ratings: Sequence[Rating], folds: Sequence[int]) -> list[Judgement]:
    """Each rating's judgement by a model that was fitted without its fold."""
    judged: dict[int, Judgement] = {}
    for number, fold in enumerate(np.unique(folds), 1):
        log.info("Fold %d of %d", number, len(set(folds)))
        held = {row: r.answer for row, r in enumerate(ratings) if folds[row] == fold}
        training = [r for row, r in enumerate(ratings) if row not in held]
        for task in {answer.task for answer in held.values()}:
            if len({r.child for r in training if r.answer.task == task}) < 2:
                raise InputError(f"Too few {task} ratings are left when a fold is held out.")
        judged.update(zip(held, fit(training).judge(list(held.values())), strict=True))
    return [judged[row] for row in range(len(ratings))]
