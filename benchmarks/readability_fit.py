"""Fit the built-in grader's heads: ridge in its dual form, as features outnumber passages."""

from collections.abc import Sequence

import numpy as np
import scipy.linalg
from scipy.optimize import curve_fit

from elva.records import Floats, Ints
from elva.scoring.readability import builtin

LAYERS = len(builtin.LAYERS)
# The width of each block of features, and its share of the variance.
BLOCKS = {
    "en": [(768, 0.3 / LAYERS)] * LAYERS + [(3072, 0.7 / LAYERS)] * LAYERS + [(1, 0.01)] * 2,
    "tr": [(384, 0.5)] * 2 + [(1, 0.05)],
}
# The ridge penalty on each kind of row: the higher it is, the less the row counts.
PENALTY = {"en": 0.8, "tr": 1.5}
OPENING_PENALTY, STEP_PENALTY = 5.0, 0.4  # as multiples of that
STEP = 0.35  # the difficulty between an article's version and the next


class Ridge:
    """Rows of features and measures: whole passages, then their openings, then steps.

    A step is the change in the row from one version of an article to the next harder one.
    """

    def __init__(self, language: str, rows: Sequence[Floats], ratings: Sequence[Floats]) -> None:
        whole, openings, steps = map(len, rows)
        self.ratings, self.measures = ratings[0], sum(w == 1 for w, _ in BLOCKS[language])
        self.measured = np.c_[rows[0][:, -self.measures :], np.ones(whole)]
        # These come from every fold's passages, but from no rating.
        self.centre, variance = rows[0].mean(0), rows[0].var(0)
        widths, shares = zip(*BLOCKS[language], strict=True)
        totals = np.add.reduceat(variance, np.cumsum([0, *widths[:-1]]))
        self.scale = np.repeat(np.sqrt(shares / totals), widths).astype(np.float32)
        self.rows = np.vstack(rows)
        self.rows[: whole + openings] -= self.centre
        self.rows *= self.scale
        self.rated = np.repeat([1, 0], [whole + openings, steps]).astype(np.float32)
        self.wanted = np.concatenate([*ratings, np.full(steps, STEP)]).astype(np.float32)
        penalties = np.repeat([1, OPENING_PENALTY, STEP_PENALTY], [whole, openings, steps])
        self.kernel = self.rows @ self.rows.T + np.outer(self.rated, self.rated)
        self.kernel[np.diag_indices_from(self.kernel)] += PENALTY[language] * penalties

    def head(self, folds: Ints, without: int | None = None) -> builtin.Head:
        """The head that is fitted on every fold but `without`. `folds` has each row's."""
        used = np.flatnonzero(folds != without)
        inverse = scipy.linalg.inv(self.kernel[np.ix_(used, used)], assume_a="pos")
        dual = np.zeros(len(folds), np.float32)
        dual[used] = inverse @ self.wanted[used]
        # The curve is fitted to what each inner fold would get from the others.
        inner = self.wanted.copy()
        for fold in set(folds[used]):
            part = np.flatnonzero(folds[used] == fold)
            inner[used[part]] -= np.linalg.solve(inverse[np.ix_(part, part)], dual[used[part]])
        whole = used[used < len(self.ratings)]
        (height, middle, slope, shift), _ = curve_fit(
            _curve, inner[whole], self.ratings[whole], (2.5, 1, 0.4, -0.4)
        )
        weights = dual @ self.rows * self.scale
        intercept = dual @ self.rated - weights @ self.centre
        encoded, surface = np.split(slope * weights, [-self.measures])
        formula = np.linalg.lstsq(self.measured[whole], self.ratings[whole])[0]
        parts = (encoded, [*surface, slope * intercept + shift], [height, middle], formula)
        return builtin.Head(*(np.array(part, np.float32) for part in parts))


def _curve(score: Floats, height: float, middle: float, slope: float, shift: float) -> Floats:
    return np.asarray(middle + height * np.tanh(slope * score.astype(float) + shift))
