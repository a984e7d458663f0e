"""Everything that `elva evaluate --recipe koztam` reports, as plain data."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.stats import rankdata

from elva import metrics
from elva.errors import InputError
from elva.records import Floats, Ints
from elva.scoring.bundle import Bundle
from elva.scoring.readability.graders import load_grader
from elva.scoring.readability.koztam import Koztam
from elva.scoring.readability.prose import tidy
from elva.training.readability.fit_koztam import KoztamRecipe, KoztamSettings
from elva.training.readability.levelled import Corpus, Text
from elva.training.search import Settings
from elva.training.vocabulary.evaluation import FORMAT, without_nan

log = logging.getLogger(__name__)

PUBLISHED = {"mae": 0.326, "exact": 0.715, "within_one": 0.958, "spearman": 0.965, "n": 239}
_ABLATIONS: dict[str, dict[str, float]] = {
    "without triplet": {"triplet_weight": 0},
    "without category": {"category_weight": 0},
    "ordinal only": {"triplet_weight": 0, "category_weight": 0},
}


def spearman(first: Floats | Ints, second: Floats | Ints) -> float:
    return metrics.correlation(rankdata(first), rankdata(second))


def level_figures(true: Ints, predicted: Ints) -> dict[str, float]:
    off = np.abs(true - predicted)
    return {
        "mae": float(off.mean()),
        "exact": float(np.mean(off == 0)),
        "within_one": float(np.mean(off <= 1)),
        "spearman": spearman(true, predicted),
        "n": len(true),
    }


def train_and_test(
    corpus: Corpus,
    encoder: str | None,
    tuned: Settings,
    device: str,
    seed: int,
    ablate: bool = False,
) -> tuple[Bundle, dict[str, Any]]:
    recipe = KoztamRecipe(corpus, encoder, device, seed)
    settings = KoztamSettings(**tuned.get("passages", {}))
    grader, history = recipe.fit(settings)
    sizes = "/".join(str(size) for size in np.bincount(corpus.parts))
    result = _result(
        grader, corpus, f"Recipe koztam on {recipe.encoder}: the test part of a {sizes} split."
    )
    result["history"] = history
    if ablate:
        variants = {
            name: recipe.fit(replace(settings, **off))[0] for name, off in _ABLATIONS.items()
        }
        tested = {
            name: _tested(model, corpus) for name, model in ({"full": grader} | variants).items()
        }
        result["ablation"] = {
            name: found["calibrated"] | {"score_spearman": found["score_spearman"]}
            for name, found in tested.items()
        }
    result = without_nan(result)
    bundle = grader.bundle()
    record = {
        "recipe": "koztam",
        "training": {"texts": len(corpus.texts), "left_out": corpus.left_out},
        "validation": {"method": result["method"], **result["calibrated"]},
    }
    return Bundle(bundle.manifest | record, bundle.tensors), result


def evaluate_grader(model: str, corpus: Corpus, encoder: str | None, device: str) -> dict[str, Any]:
    grader = load_grader(model, encoder, device)
    if not isinstance(grader, Koztam):
        raise InputError(f"{model} is not a model of the koztam recipe.")
    if unknown := set(corpus.levels) - set(grader.levels):
        raise InputError(f"The texts have a level {min(unknown)}, which the model does not give.")
    result = _result(
        grader, corpus, f"The model {grader.name}, as it is, on a stratified 15% of the texts."
    )
    result["caution"] = (
        "Unless this is the model's own split, it may have been trained on some of them."
    )
    return dict(without_nan(result | ({"published": PUBLISHED} if grader.name == "koztam" else {})))


def _result(grader: Koztam, corpus: Corpus, method: str) -> dict[str, Any]:
    for conflict in corpus.conflicts:
        log.warning("Removed for conflicting levels: %s", conflict)
    return {
        "format": FORMAT,
        "kind": "readability",
        "method": method,
        "caution": "",
        "left_out": corpus.left_out,
        "conflicts": corpus.conflicts,
        **_tested(grader, corpus),
    }


def _tested(grader: Koztam, corpus: Corpus) -> dict[str, Any]:
    texts: Sequence[Text] = [
        t for t, part in zip(corpus.texts, corpus.parts, strict=True) if part == 2
    ]
    inputs = [t.text if grader.published else tidy(t.text) for t in texts]
    scores, narrative = grader.head.outputs(grader.encoder.embed(inputs))
    true = np.searchsorted(grader.levels, [text.level for text in texts])
    raw, calibrated = (
        (scores[:, None] > t).sum(1) for t in (grader.head.raw_thresholds(), grader.thresholds)
    )
    right = [
        t.category == (n > 0) for t, n in zip(texts, narrative, strict=True) if t.category >= 0
    ]
    return {
        "levels": list(grader.levels),
        "raw": level_figures(true, raw),
        "calibrated": level_figures(true, calibrated),
        "score_spearman": spearman(true, scores),
        "category_accuracy": float(np.mean(right)) if right and grader.has_categories else None,
        "confusion": metrics.confusion(true, calibrated, len(grader.levels)).tolist(),
        "by_level": {
            str(grader.levels[rank]): level_figures(true[rows], calibrated[rows])
            | {"score_mean": float(scores[rows].mean()), "score_sd": float(scores[rows].std())}
            for rank in np.unique(true)
            for rows in [true == rank]
        },
    }
