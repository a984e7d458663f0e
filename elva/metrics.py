"""Agreement and calibration measures. An undefined measure is NaN. docs/metrics.md defines them."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from elva.records import SCORES, Floats, Ints

# The usual limits for operational scoring (Williamson, Xi and Breyer 2012).
THRESHOLDS = {"qwk": 0.70, "degradation": 0.10, "smd": 0.15, "subgroup_smd": 0.10}
_RESAMPLES = 1000

Population = tuple[Ints, Ints]  # the human and the machine scores of every group together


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
        tables[generator.integers(len(names), size=len(names))].sum(0) for _ in range(_RESAMPLES)
    ]
    return _kappa_of(np.array(resampled))


def intervals(
    measure: Callable[[Ints], Sequence[float]], children: Sequence[str]
) -> list[tuple[float, float]]:
    """A 95% interval for each figure that `measure` gives for some answers' positions.

    It resamples whole `children`, just as `qwk_interval` does.
    """
    names, child = np.unique(children, return_inverse=True)
    every, generator = np.arange(len(child)), np.random.default_rng(0)
    if len(names) < 2:
        return [(np.nan, np.nan) for _ in measure(every)]
    draws = (generator.integers(len(names), size=len(names)) for _ in range(_RESAMPLES))
    times = (np.bincount(drawn, minlength=len(names))[child] for drawn in draws)
    return [_middle_95(figure) for figure in np.array([measure(every.repeat(t)) for t in times]).T]


def _middle_95(values: Floats) -> tuple[float, float]:
    if np.isnan(values).all():
        return np.nan, np.nan
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)


def correlation(first: Floats | Ints, second: Floats | Ints) -> float:
    """Pearson's r between `first` and `second`, or NaN if either never varies."""
    varied = len(first) > 1 and np.ptp(first) > 0 and np.ptp(second) > 0
    return float(np.corrcoef(first, second)[0, 1]) if varied else np.nan


def _variance(scores: Ints) -> float:
    return float(scores.var(ddof=1)) if len(scores) > 1 else 0


def smd(human: Ints, machine: Ints, population: Population | None = None) -> float:
    """The `machine` mean less the `human` one, in pooled standard deviations.

    For a subgroup they are those of its `population`. This is RSMTool's method `williamson`.
    """
    pooled = np.sqrt(sum(map(_variance, population or (human, machine))) / 2)
    return float((machine.mean() - human.mean()) / pooled) if pooled and len(human) else np.nan


def dsm(human: Ints, machine: Ints, population: Population) -> float:
    """A subgroup's `machine` mean less its `human` one, each as a z-score in the `population`.

    This is what RSMTool reports for subgroups. It leaves out a shift that every group shares.
    """
    theirs, its = (
        (group.mean() - whole.mean()) / np.sqrt(_variance(whole) or np.nan)
        for group, whole in zip((human, machine), population, strict=True)
    )
    return float(its - theirs)


def prmse(ratings: Floats, machine: Ints) -> float:
    """The share of true scores' variance that `machine` accounts for, as RSMTool estimates it.

    `ratings` has a row for each answer and a column for each rater, with NaN where she gave none.
    Answers that were rated twice or more give the raters' error, so it needs some.
    """
    counts = np.isfinite(ratings).sum(1)
    answers, total = len(counts), counts.sum()
    if total == answers or answers < 2:
        return np.nan
    means = np.nansum(ratings, 1) / counts
    error = np.nansum((ratings - means[:, None]) ** 2) / (total - answers)
    between = counts @ (means - counts @ means / total) ** 2
    true_variance = (between - (answers - 1) * error) / (total - counts @ counts / total)
    true_error = (counts @ (means - machine) ** 2 - answers * error) / total
    return float(1 - true_error / true_variance) if true_variance > 1e-12 else np.nan


def shared_qwks(ratings: Floats, machine: Ints) -> tuple[float, float]:
    """Mean QWK between raters, and between `machine` and each rater. Degradation is their gap.

    `ratings` is as for `prmse`. Only answers that two people rated are used, so that the machine
    and the people face the same ones. Each QWK is weighted by its answers.
    """
    shared = np.isfinite(ratings).sum(1) > 1
    people = ratings[shared].T
    among = _mean_qwk(list(itertools.combinations(people, 2)))
    return among, _mean_qwk([(person, machine[shared]) for person in people])


def _mean_qwk(pairs: Sequence[tuple[Floats, Floats | Ints]]) -> float:
    total, answers = 0.0, 0
    for first, second in pairs:
        both = np.isfinite(first + second)
        if np.isfinite(kappa := qwk(first[both].astype(int), second[both].astype(int))):
            total, answers = total + kappa * both.sum(), answers + both.sum()
    return float(total / answers) if answers else np.nan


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


def agreement(
    human: Ints, machine: Ints, children: Sequence[str], population: Population | None = None
) -> dict[str, float]:
    """Every measure of `machine` against `human` scores. `children` has each answer's child.

    A subgroup is given its `population`.
    """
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
        "smd": smd(human, machine, population),
    } | ({"dsm": dsm(human, machine, population)} if population else {})
