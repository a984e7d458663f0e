"""Resumable hyperparameter search with Optuna."""

import dataclasses
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from elva.errors import InputError
from elva.progress import progress
from elva.storage import read_versioned, write_json

if TYPE_CHECKING:
    import optuna

    from elva.training.loop import EpochHook

log = logging.getLogger(__name__)

FORMAT = 1
TRIALS, PATIENCE = 2000, 200
Settings = dict[str, dict[str, Any]]  # by task, or under "passages"

_RANGES: dict[str, tuple[float, float]] = {
    "learning_rate": (1e-4, 1e-2),
    "depth": (1, 4),
    "width": (16, 256),
    "weight_decay": (1e-4, 1.0),
    "mse_weight": (0.05, 1.0),
    "cce_weight": (0.05, 1.0),
    "contrast_weight": (0.05, 5.0),
    "temperature": (0.05, 1.0),
    "triplet_weight": (0.02, 2.0),
    "category_weight": (0.02, 2.0),
    "margin": (0.1, 2.0),
}


@dataclasses.dataclass(frozen=True)
class Search:
    """`trials` counts those of earlier runs kept in `database`.

    `halving` prunes harder than the median does: the best quarter of trials outlive their third
    epoch, and a quarter of those their ninth.
    """

    trials: int = TRIALS
    patience: int = PATIENCE
    database: Path | None = None
    seed: int = 0
    halving: bool = False

    def minimise(
        self,
        name: str,
        defaults: dict[str, Any],
        error_of: Callable[[dict[str, Any], "EpochHook"], float],
    ) -> tuple[dict[str, Any], float, int]:
        """The best values for the keys of `defaults`, their error, and the trials run in all."""
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(
            study_name=name,
            storage=f"sqlite:///{self.database}" if self.database else None,
            load_if_exists=True,
            pruner=optuna.pruners.SuccessiveHalvingPruner(min_resource=2, reduction_factor=4)
            if self.halving
            else optuna.pruners.MedianPruner(n_warmup_steps=5),
        )
        finished = (optuna.trial.TrialState.COMPLETE, optuna.trial.TrialState.PRUNED)
        done = len(study.get_trials(deepcopy=False, states=finished))
        # A resumed run with the same seed would draw its first trials again.
        study.sampler = optuna.samplers.TPESampler(seed=self.seed + len(study.trials))
        if not done:
            study.enqueue_trial(defaults)

        def objective(trial: optuna.Trial) -> float:
            def on_epoch(epoch: int, error: float) -> None:
                if self.halving or epoch % 5 == 0:
                    trial.report(error, epoch)
                    if trial.should_prune():
                        raise optuna.TrialPruned

            return error_of({key: _suggest(trial, key) for key in defaults}, on_epoch)

        quiet = not log.isEnabledFor(logging.INFO)
        with progress("Searching", "trials", total=self.trials, initial=done, disable=quiet) as bar:
            while done < self.trials:
                if done and done - 1 - study.best_trial.number >= self.patience:
                    break
                study.optimize(objective, n_trials=1)
                done += 1
                bar.update()
        return study.best_params, study.best_value, done


def _suggest(trial: "optuna.Trial", key: str) -> float:
    low, high = _RANGES[key]
    if isinstance(low, int):
        return trial.suggest_int(key, low, int(high), log=key == "width")
    return trial.suggest_float(key, low, high, log=True)


def write_settings(path: Path, recipe: str, settings: Settings) -> None:
    write_json(path, {"format": FORMAT, "recipe": recipe, "settings": settings})


def read_settings(path: Path | None, recipe: str) -> Settings:
    if path is None:
        return {}
    saved = read_versioned(path / "settings.json" if path.is_dir() else path, FORMAT)
    if saved.get("recipe") != recipe:
        raise InputError(f"{path} was tuned for --recipe {saved.get('recipe')}, not {recipe}.")
    return dict(saved["settings"])
