"""Train or evaluate a vocabulary scorer, and keep the record of how it was checked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from elva.errors import InputError
from elva.scoring.bundle import Bundle, read_bundle
from elva.scoring.vocabulary.answers import Judgement
from elva.scoring.vocabulary.families import bundle_folder, load_scorer
from elva.training.vocabulary.evaluation import FORMAT, THRESHOLDS, check_columns, evaluate
from elva.training.vocabulary.ratings import Ratings, check_trainable
from elva.training.vocabulary.recipes import Recipe, assign_folds, cross_validate, digest
from elva.training.vocabulary.verdict import Gain, gains_of

Figures = dict[str, Any]


@dataclass(frozen=True)
class Trained:
    """A bundle fitted on every rating, with held-out figures. The last two are for adapting."""

    bundle: Bundle
    after: Figures
    before: Figures
    gains: list[Gain]


@dataclass(frozen=True)
class Evaluated:
    """The figures, and each rating's judgement and fold. A model as it is has no folds."""

    figures: Figures
    judgements: list[Judgement]
    folds: list[int] | None = None


def train_validated(recipe: Recipe, ratings: Ratings, folds: int) -> Trained:
    rated = ratings.rated
    check_trainable(rated)
    bundle = recipe.fit(rated).bundle()
    held_out = _cross_validated(recipe, ratings, "child", folds)
    judged, validation = held_out.judgements, held_out.figures
    before, gains = {}, []
    if recipe.base:
        rows = [row for row, rating in enumerate(rated) if rating.answer.task in recipe.base.tasks]
        covered = [rated[row] for row in rows]
        unadapted = recipe.base.judge([rating.answer for rating in covered])
        before = evaluate(covered, unadapted)
        gains = gains_of(covered, unadapted, [judged[row] for row in rows])
    record = {
        "recipe": recipe.name,
        "training": {
            "answers": len(rated),
            "children": len({rating.child for rating in rated}),
            "left_out": ratings.left_out,
            "digest": digest(rated),
            "adapted": recipe.base is not None,
        },
        "validation": {
            "method": validation["method"],
            **{task: found["groups"]["language"] for task, found in validation["tasks"].items()},
        },
    }
    described = Bundle(bundle.manifest | record, bundle.tensors)
    return Trained(described, validation["tasks"], before, gains)


def evaluate_recipe(
    recipe: Recipe, ratings: Ratings, split: str, folds: int, by: Sequence[str] = ()
) -> Evaluated:
    check_trainable(ratings.rated)
    check_columns(ratings.rated, by)
    return _cross_validated(recipe, ratings, split, folds, by)


def _cross_validated(
    recipe: Recipe, ratings: Ratings, split: str, folds: int, by: Sequence[str] = ()
) -> Evaluated:
    assigned = assign_folds(ratings.rated, split, folds, recipe.seed)
    fit = replace(recipe, for_new_words=split == "word").fit
    judgements = cross_validate(fit, ratings.rated, assigned)
    how = "at random" if split == "random" else f"by {split}"
    method = f"Recipe {recipe.name}, cross-validated in {len(set(assigned))} folds {how}."
    caution = (
        "Random folds share children, which flatters the figures." if split == "random" else ""
    )
    tasks = evaluate(ratings.rated, judgements, by)
    return Evaluated(_document(method, caution, ratings, tasks), judgements, assigned)


def evaluate_model(
    model: str | None, ratings: Ratings, by: Sequence[str], device: str
) -> Evaluated:
    check_columns(ratings.rated, by)
    scorer, folder = load_scorer(model, device), bundle_folder(model)
    if absent := {rating.answer.task for rating in ratings.rated} - set(scorer.tasks):
        raise InputError(f"The model was not trained on the {absent.pop()} task.")
    trained_on = read_bundle(folder, "vocabulary").manifest.get("training", {}).get("digest")
    english = [rating for rating in ratings.rated if rating.language == "en"]
    caution = (
        "The model was trained on these very ratings, so the figures are too high. Use --recipe."
        if trained_on in (digest(ratings.rated), digest(english))
        else ""
    )
    name = f"The model {Path(model).name}" if model else "The built-in model"
    method = f"{name}, as it is. The figures hold only if it was not trained on these children."
    judgements = scorer.judge([rating.answer for rating in ratings.rated])
    tasks = evaluate(ratings.rated, judgements, by)
    return Evaluated(_document(method, caution, ratings, tasks), judgements)


def _document(method: str, caution: str, ratings: Ratings, tasks: Figures) -> Figures:
    return {
        "format": FORMAT,
        "kind": "vocabulary",
        "method": method,
        "caution": caution,
        "left_out": ratings.left_out,
        "thresholds": THRESHOLDS,
        "tasks": tasks,
    }
