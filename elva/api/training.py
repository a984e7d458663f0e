"""Training and evaluating. The commands `elva train` and `elva evaluate` call these."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from elva.api.arguments import word_list
from elva.errors import InputError, StorageError
from elva.reports.layouts.predictions import predictions_sheet
from elva.reports.layouts.sheet import Sheet
from elva.reports.outdated import Exports, Made, state_of
from elva.scoring.vocabulary.families import load_scorer
from elva.store.gradebook import Gradebook
from elva.tables import Table, write_csv
from elva.training import choices
from elva.training.search import read_settings
from elva.training.vocabulary import validated
from elva.training.vocabulary.ratings import Ratings, read_ratings
from elva.training.vocabulary.recipes import DEFAULT, Recipe
from elva.training.vocabulary.verdict import Gain, is_better
from elva.words.items import ItemBank

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

PASSAGES = "koztam"
_PREDICTIONS = "predictions.csv"
_CHOICES = {"recipe": choices.RECIPES, "inputs": choices.INPUTS, "split": choices.SPLITS}


@dataclass(frozen=True)
class Training:
    """What `train` gives.

    Attributes:
        model: The new model's folder, to give as `model=`.
        figures: Held-out agreement by task, as under `tasks` in `evaluation.json`. For `koztam`,
            the figures of the test split.
        left_out: How many rows were not used, by cause.
        before: After adapting, the same figures for the model that it started from.
        gains: After adapting, each `task` with its `rise` in QWK, from `low` to `high`.
    """

    model: Path
    figures: dict[str, Any] = field(repr=False)
    left_out: dict[str, int]
    before: dict[str, Any] = field(default_factory=dict, repr=False)
    gains: list[Gain] = field(default_factory=list)

    @property
    def recommended(self) -> bool:
        """False if it was adapted, and is not shown to be better than what it started from."""
        return is_better(self.gains) or not self.gains


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` gives.

    Attributes:
        figures: All that `evaluation.json` holds.
        report: The page, if `out` was given.
        _predictions: Read `predictions`.
    """

    figures: dict[str, Any] = field(repr=False)
    report: Path | None
    _predictions: Sheet = field(repr=False)

    @property
    def predictions(self) -> "pd.DataFrame":
        """`predictions.csv`: one row for each rated answer, with its fold. Empty for passages."""
        from elva.api.frames import as_frame

        return as_frame(self._predictions)


def train(
    *tables: "pd.DataFrame | str | Path",
    out: str | Path,
    recipe: str = DEFAULT,
    items: ItemBank | str | Path | None = None,
    adapt: bool = False,
    model: str | Path | None = None,
    folds: int = 5,
    encoder: str | None = None,
    inputs: str = Recipe.inputs,
    settings: str | Path | None = None,
    seed: int = 0,
    device: str = "auto",
) -> Training:
    """Train a scorer on rated answers, or a grader on levelled texts, as `elva train` does.

    Args:
        *tables: DataFrames or files with a `score` column, or results folders with decisions.
            Levelled texts come only from files and folders.
        out: The folder for the new model.
        recipe: `ridge`, `full`, one of the paper's such as `qwk-res`, or `koztam` for passages.
        items: A word list's file, or the words from `load_items`. By default, the built-in ones.
        adapt: Whether to start from the built-in model.
        model: The folder of another model to adapt.
        folds: How many folds of children give the held-out figures.
        encoder: A hub id or folder, for the paper's recipes and `koztam`.
        inputs: What the paper's encoder reads: `answer`, then `+word`, `+reference` or both.
        settings: The folder that `elva tune` wrote.
        seed: Seeds the folds and the fitting.
        device: `auto`, `cpu` or `cuda`.

    Raises:
        ElvaError: An input cannot be read, or it has too few ratings.
    """
    _check(tables, folds, recipe=recipe, inputs=inputs)
    tuned, folder = read_settings(_path(settings), recipe), Path(out)
    folder.mkdir(parents=True, exist_ok=True)
    if recipe == PASSAGES:
        from elva.training.readability.levelled import read_levelled
        from elva.training.readability.levels_evaluation import train_and_test

        corpus = read_levelled(_files(tables), seed)
        bundle, figures = train_and_test(corpus, encoder, tuned, device, seed)
        bundle.save(folder)
        return Training(folder, figures, figures["left_out"])
    base = load_scorer(model, device) if adapt or model else None
    method = Recipe(recipe, base, encoder, inputs, tuned, device, seed)
    ratings = method.usable(_ratings(tables, items))
    trained = validated.train_validated(method, ratings, folds)
    trained.bundle.save(folder)
    return Training(folder, trained.after, ratings.left_out, trained.before, trained.gains)


def evaluate(
    *tables: "pd.DataFrame | str | Path",
    out: str | Path | None = None,
    model: str | Path | None = None,
    recipe: str | None = None,
    split: str | None = None,
    folds: int | None = None,
    by: str | Sequence[str] = (),
    items: ItemBank | str | Path | None = None,
    encoder: str | None = None,
    inputs: str = Recipe.inputs,
    settings: str | Path | None = None,
    seed: int = 0,
    device: str = "auto",
) -> Evaluation:
    """Measure agreement with people's ratings, as `elva evaluate` does.

    It checks a model as it is. With `recipe`, `split`, `folds` or `encoder`, it cross-validates a
    recipe instead.

    Args:
        *tables: As for `train`.
        out: A folder for the report and `predictions.csv`. Without it, nothing is written.
        model: The folder of the model to check. By default, the built-in one.
        recipe: As for `train`.
        split: What is held out: `child` (the default), `word` or `random`.
        folds: How many folds. By default, 10.
        by: Columns to give results by, besides language and word.
        items: A word list's file, or the words from `load_items`. By default, the built-in ones.
        encoder: A hub id or folder, for the paper's recipes and `koztam`.
        inputs: What the paper's encoder reads: `answer`, then `+word`, `+reference` or both.
        settings: The folder that `elva tune` wrote.
        seed: Seeds the folds and the fitting.
        device: `auto`, `cpu` or `cuda`.

    Raises:
        ElvaError: An input cannot be read, or it has too few ratings.
    """
    _check(tables, folds, recipe=recipe, inputs=inputs, split=split)
    recipe = recipe or (DEFAULT if split or folds or encoder else None)
    if model and recipe not in (None, PASSAGES):
        raise InputError("Give --model to check a model, or --recipe to cross-validate.")
    tuned, folder = read_settings(_path(settings), recipe or DEFAULT), _path(out)
    named, columns = str(model) if model else None, [by] if isinstance(by, str) else by
    files = [Path(table) for table in tables if isinstance(table, str | os.PathLike)]
    if folder:
        if (folder / _PREDICTIONS).resolve() in map(Path.resolve, files):
            raise InputError(f"{folder / _PREDICTIONS} would be lost. Choose another --out.")
        folder.mkdir(parents=True, exist_ok=True)
    if recipe == PASSAGES:
        from elva.training.readability.levelled import read_levelled
        from elva.training.readability.levels_evaluation import evaluate_grader, train_and_test

        corpus, predictions = read_levelled(_files(tables), seed), Sheet([], [])
        if named:
            figures = evaluate_grader(named, corpus, encoder, device)
        else:
            figures = train_and_test(corpus, encoder, tuned, device, seed, ablate=True)[1]
    else:
        ratings = _ratings(tables, items)
        if recipe:
            method = Recipe(recipe, None, encoder, inputs, tuned, device, seed)
            ratings = method.usable(ratings)
            done = validated.evaluate_recipe(
                method, ratings, split or "child", folds or 10, columns
            )
        else:
            done = validated.evaluate_model(named, ratings, columns, device)
        figures, predictions = done.figures, predictions_sheet(ratings.rated, done)
    if figures["caution"]:
        log.warning("%s", figures["caution"])
    page = _write(folder, figures, predictions, files) if folder else None
    return Evaluation(figures, page, predictions)


def _write(
    folder: Path, figures: dict[str, Any], predictions: Sheet, sources: Sequence[Path]
) -> Path:
    from elva.reports.evaluation_page import write_evaluation

    if predictions.lines:
        write_csv(folder / _PREDICTIONS, predictions.names, predictions.lines)
        for source in filter(Gradebook.exists, sources):
            book = Gradebook.open(source, upgrade=False)
            try:
                Exports(source, book).note(folder / _PREDICTIONS, Made(state_of(book.stream())))
            except StorageError:
                log.warning("`elva forget` will not find %s.", folder / _PREDICTIONS)
    return write_evaluation(folder, figures)


def _check(tables: Sequence[object], folds: int | None, **chosen: str | None) -> None:
    if not tables:
        raise InputError("Give at least one table.")
    if folds is not None and folds < 2:
        raise InputError(f"folds is 2 or more, not {folds}.")
    for name, value in chosen.items():
        if value not in (None, *_CHOICES[name]):
            raise InputError(f"{name} is one of {', '.join(_CHOICES[name])}, not {value!r}.")


def _path(given: str | Path | None) -> Path | None:
    return None if given is None else Path(given)


def _files(tables: Sequence["pd.DataFrame | str | Path"]) -> list[Path]:
    files = [Path(table) for table in tables if isinstance(table, str | os.PathLike)]
    if len(files) < len(tables):
        raise InputError("Levelled texts are read from files. Save the DataFrame with `to_csv`.")
    return files


def _ratings(
    tables: Sequence["pd.DataFrame | str | Path"], items: ItemBank | str | Path | None
) -> Ratings:
    return read_ratings([_source(table) for table in tables], word_list(items))


def _source(table: "pd.DataFrame | str | Path") -> Path | Table:
    if isinstance(table, str | os.PathLike):
        return Path(table)
    from elva.api.frames import as_table, flattened

    return as_table(flattened(table))
