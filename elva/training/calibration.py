"""Turn a model's held-out outputs into cut points and probabilities."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from elva.records import SCORES, Floats, Ints


def matching_cuts(raw: Floats, scores: Ints) -> Floats:
    """Cuts that give each score as often as the raters did, and never one they did not give."""
    shares = np.array([np.mean(scores <= score) for score in SCORES[:-1]])
    return np.select([shares == 0, shares == 1], [-1e6, 1e6], np.quantile(raw, shares))


def fit_calibration(evidence: Floats, scores: Ints) -> Floats:
    """A logistic model for `calibrated`. For a yes or no, give `scores` of 1 and 0."""
    # A faint made-up row for each score keeps the model three-way when one score is absent.
    padded = np.vstack([evidence, np.tile(evidence.mean(0), (len(SCORES), 1))])
    weights = np.r_[np.ones(len(scores)), np.full(len(SCORES), 0.01)]
    model = LogisticRegression(C=3, max_iter=500).fit(padded, np.r_[scores, SCORES], weights)
    return np.vstack([model.coef_.T, model.intercept_]).astype(np.float32)


def descend_thresholds(raw: Floats, levels: Ints, start: Floats) -> Floats:
    """Move one threshold at a time to lower the mean absolute error. Levels count from 0."""
    ordered = np.unique(raw)
    candidates = np.r_[ordered[0] - 1, (ordered[1:] + ordered[:-1]) / 2, ordered[-1] + 1]
    if len(candidates) > 500:
        candidates = np.quantile(candidates, np.linspace(0, 1, 500))
    thresholds = np.sort(np.array(start, float))
    above = raw > candidates[:, None]
    improved = True
    while improved:
        improved = False
        for index in range(len(thresholds)):
            rest = (raw[:, None] > np.delete(thresholds, index)).sum(1)
            errors = np.abs(rest + above - levels).sum(1)
            if errors.min() < np.abs(rest + (raw > thresholds[index]) - levels).sum():
                best = np.flatnonzero(errors == errors.min())
                thresholds[index] = candidates[best[len(best) // 2]]
                improved = True
    return np.sort(thresholds)
