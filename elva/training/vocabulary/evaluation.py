"""Everything that `elva evaluate` reports about a vocabulary scorer, as plain data."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from elva import metrics
from elva.errors import InputError
from elva.scoring.vocabulary.answers import Judgement
from elva.tables import key_of
from elva.training.vocabulary.ratings import Rating, by_task

FORMAT = 1
THRESHOLDS = metrics.THRESHOLDS
MACHINE = "machine"

Pairs = Sequence[tuple[Rating, Judgement]]


def check_columns(ratings: Sequence[Rating], columns: Sequence[str]) -> None:
    present = {name for rating in ratings for name in rating.columns}
    for column in columns:
        if key_of(column) not in present:
            raise InputError(
                f"--by {column}: no such column. There are: {', '.join(sorted(present))}."
            )


def evaluate(
    ratings: Sequence[Rating], judgements: Sequence[Judgement], by: Sequence[str] = ()
) -> dict[str, Any]:
    """Figures for each task."""
    pairs = list(zip(ratings, judgements, strict=True))
    return {
        task: without_nan(_task([(r, j) for r, j in pairs if r.answer.task == task], by))
        for task in by_task(ratings)
    }


def without_nan(value: Any) -> Any:
    """Round for JSON, which has no NaN."""
    if isinstance(value, dict):
        return {key: without_nan(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [without_nan(inner) for inner in value]
    if isinstance(value, float):
        return round(value, 4) if math.isfinite(value) else None
    return value


def summary(pairs: Pairs, population: metrics.Population | None = None) -> dict[str, float]:
    human, machine, confidence = _arrays(pairs)
    return metrics.agreement(human, machine, [r.child for r, _ in pairs], population) | {
        "ece": metrics.calibration_error(confidence, human == machine),
        "qwk_after_review": metrics.qwk_after_review(human, machine, confidence, 0.2),
    }


def _arrays(pairs: Pairs) -> tuple[Any, Any, Any]:
    return (
        np.array([rating.score for rating, _ in pairs]),
        np.array([judgement.score for _, judgement in pairs]),
        np.array([judgement.confidence for _, judgement in pairs]),
    )


def _task(pairs: Pairs, by: Sequence[str]) -> dict[str, Any]:
    human, machine, confidence = _arrays(pairs)
    labels = {
        "language": [rating.language for rating, _ in pairs],
        **{column: [r.columns.get(key_of(column), "") for r, _ in pairs] for column in by},
        "word": [rating.answer.item.word for rating, _ in pairs],
    }
    with_reason = [r.reason == j.rubric_reason for r, j in pairs if r.reason and j.rubric_reason]
    return {
        "overall": summary(pairs),
        "confusion": metrics.confusion(human, machine).tolist(),
        "calibration": metrics.reliability(confidence, human == machine),
        "review": [
            (share / 100, metrics.qwk_after_review(human, machine, confidence, share / 100))
            for share in range(0, 55, 5)
        ],
        "groups": {
            column: {
                value: summary(
                    [p for p, v in zip(pairs, values, strict=True) if v == value], (human, machine)
                )
                for value in sorted(set(values))
            }
            for column, values in labels.items()
        },
        "raters": _raters(pairs),
        "rubric_reason_accuracy": float(np.mean(with_reason)) if with_reason else None,
    }


def _raters(pairs: Pairs) -> dict[str, Any] | None:
    """Agreement between every two raters, the machine among them."""
    people = list(dict.fromkeys(name for rating, _ in pairs for name in rating.raters))
    if len(people) < 2:
        return None
    # Only answers that two people rated, so that machine and people face the same ones.
    rows = [r.raters | {MACHINE: j.score} for r, j in pairs if len(r.raters) > 1]
    table: list[dict[str, Any]] = []
    for first, second in itertools.combinations([*people, MACHINE], 2):
        both = np.array([(r[first], r[second]) for r in rows if first in r and second in r])
        if len(both):
            kappa = metrics.qwk(both[:, 0], both[:, 1])
            table.append({"first": first, "second": second, "n": len(both), "qwk": kappa})
    if not table:
        return None
    given = np.array([[row.get(name, np.nan) for name in people] for row in rows])
    among, against = metrics.shared_qwks(given, np.array([row[MACHINE] for row in rows]))
    return {"pairs": table, "human": among, "machine": against, "degradation": among - against}
