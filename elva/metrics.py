"""Agreement and calibration measures. An undefined measure is NaN. docs/metrics.md defines them."""

from collections.abc import Sequence

import numpy as np

from elva.records import SCORES, Floats, Ints


def confusion(human: Ints, machine: Ints, size: int = len(SCORES)) -> Ints:
    """Counts with a row for each `human` score and a column for each `machine` one, of `size`."""
    cells = np.asarray(human, int) * size + np.asarray(machine, int)
    return np.bincount(cells, minlength=size * size).reshape(size, size)


def _kappa_of(counts: Ints) -> Floats:
    levels = np.arange(counts.shape[-1])
    weights = (levels[:, None] - levels) ** 2
    chance = counts.sum(-1, keepdims=True) * counts.sum(-2, keepdims=True)
    observed = (weights * counts).sum((-1, -2)) * counts.sum((-1, -2))
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(1 - observed / (weights * chance).sum((-1, -2)))


def qwk(human: Ints, machine: Ints) -> float:
    """Quadratic weighted kappa between `human` and `machine` scores."""
    return float(_kappa_of(confusion(human, machine)))


def qwk_interval(human: Ints, machine: Ints, children: Sequence[str]) -> tuple[float, float]:
    """A 95% interval for `human` against `machine`, from resampling whole `children`.

    One child's answers are not independent.
    """
    return _middle_95(_resampled_kappas(human, machine, children))


def qwk_gain_interval(
    human: Ints, before: Ints, after: Ints, children: Sequence[str]
) -> tuple[float, float]:
    """A 95% interval for the rise in QWK with `human` from `before` to `after`.

    Both face the same resampled `children`.
    """
    old, new = (_resampled_kappas(human, machine, children) for machine in (before, after))
    return _middle_95(new - old)


def _resampled_kappas(human: Ints, machine: Ints, children: Sequence[str]) -> Floats:
    names, child = np.unique(children, return_inverse=True)
    if len(names) < 2:
        return np.array([np.nan])
    tables = np.zeros((len(names), len(SCORES), len(SCORES)), int)
    np.add.at(tables, (child, human, machine), 1)
    generator = np.random.default_rng(0)
    resampled = [
        tables[generator.integers(len(names), size=len(names))].sum(0) for _ in range(1000)
    ]
    return _kappa_of(np.array(resampled))


def _middle_95(values: Floats) -> tuple[float, float]:
    if np.isnan(values).all():
        return np.nan, np.nan
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)


def correlation(first: Floats | Ints, second: Floats | Ints) -> float:
    """Pearson's r between `first` and `second`, or NaN if either never varies."""
    varied = len(first) > 1 and np.ptp(first) > 0 and np.ptp(second) > 0
    return float(np.corrcoef(first, second)[0, 1]) if varied else np.nan


def smd(human: Ints, machine: Ints) -> float:
    """The `machine` mean less the `human` one, in pooled standard deviations."""
    pooled = np.sqrt((human.var(ddof=1) + machine.var(ddof=1)) / 2) if len(human) > 1 else 0
    return float((machine.mean() - human.mean()) / pooled) if pooled else np.nan


def reliability(confidence: Floats, correct: Floats) -> list[tuple[float, float, int]]:
    """Mean `confidence`, share `correct` and count in each of ten equal bins that is not empty."""
    bins = np.clip(np.ceil(confidence * 10) - 1, 0, 9)
    return [
        (float(confidence[rows].mean()), float(correct[rows].mean()), int(rows.sum()))
        for rows in (bins == index for index in np.unique(bins))
    ]


def calibration_error(confidence: Floats, correct: Floats) -> float:
    """The mean gap between `confidence` and the share `correct`, over the bins of `reliability`."""
    bins = reliability(confidence, correct)
    return sum(abs(claimed - right) * count for claimed, right, count in bins) / len(confidence)


def qwk_after_review(human: Ints, machine: Ints, confidence: Floats, share: float) -> float:
    """Kappa once the `share` of `machine` scores with least `confidence` take the `human` one."""
    reviewed = np.argsort(confidence, kind="stable")[: round(share * len(human))]
    final = machine.copy()
    final[reviewed] = human[reviewed]
    return qwk(human, final)


def agreement(human: Ints, machine: Ints, children: Sequence[str]) -> dict[str, float]:
    """Every measure of `machine` against `human` scores. `children` has each answer's child."""
    low, high = qwk_interval(human, machine, children)
    return {
        "n": len(human),
        "children": len(set(children)),
        "qwk": qwk(human, machine),
        "qwk_low": low,
        "qwk_high": high,
        "exact": float(np.mean(human == machine)),
        "adjacent": float(np.mean(np.abs(human - machine) <= 1)),
        "r": correlation(human, machine),
        "smd": smd(human, machine),
    }
