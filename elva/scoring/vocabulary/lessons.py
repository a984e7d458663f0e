"""What a few scored answers to a word say about its others: a Gaussian process, in closed form."""

from dataclasses import dataclass

import numpy as np

from elva.records import Floats


@dataclass(frozen=True)
class Prior:
    """How a word may depart from the shared model, as a variance for each feature's weight."""

    word: Floats
    written: Floats  # how its written answers may depart further, since no real rater scored them
    noise: Floats  # the variance of a person's score, and of a written one

    def between(self, rows: Floats, others: Floats) -> Floats:
        return np.asarray((rows * self.word) @ others.T)

    def among(self, shown: Floats, written: Floats) -> Floats:
        """The covariance of the scores shown. `written` is 1 for those that the bank gave."""
        marked = shown * written[:, None]
        noise = np.diag(self.noise[written.astype(int)])
        return np.asarray(self.between(shown, shown) + (marked * self.written) @ marked.T + noise)

    def learn(
        self, rows: Floats, shown: Floats, errors: Floats, written: Floats
    ) -> tuple[Floats, Floats]:
        """`infer` for the answers in `rows`, from the model's `errors` on those in `shown`."""
        among = self.among(shown, written)
        return infer(rows**2 @ self.word, self.between(rows, shown), among, errors)


def infer(own: Floats, between: Floats, among: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """For each answer, the correction to its score, and the share of its variance that is gone."""
    weights = np.linalg.solve(among, between.T).T
    return weights @ errors, (weights * between).sum(1) / np.maximum(own, 1e-9)
