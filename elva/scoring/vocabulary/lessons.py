"""What a few scored answers to one word say about its others: a Gaussian process, in closed form.

A score is the sum of four linear parts, each with its own prior variance for each block of
features. Written answers get two parts of their own, since they follow no real rater's habits.
"""

from dataclasses import dataclass

import numpy as np

from elva.records import Floats

SHARED, WORD, WRITTEN, WORD_WRITTEN = range(4)


@dataclass(frozen=True)
class Prior:
    variances: Floats  # a row a part, and a column a feature
    noise: Floats  # of a person's score, and of a written one

    def covariance(self, rows: Floats, written: Floats) -> Floats:
        """Between answers to one word, without the parts that all words share."""
        own = (rows * self.variances[WORD]) @ rows.T
        marked = rows * written[:, None]
        return np.asarray(own + (marked * self.variances[WORD_WRITTEN]) @ marked.T)

    def learn(
        self, rows: Floats, shown: Floats, errors: Floats, written: Floats
    ) -> tuple[Floats, Floats]:
        """`infer` for the answers in `rows`, from the model's `errors` on those in `shown`."""
        weighted = rows * self.variances[WORD]
        among = self.covariance(shown, written) + np.diag(self.noise[written.astype(int)])
        return infer((weighted * rows).sum(1), weighted @ shown.T, among, errors)


def infer(own: Floats, between: Floats, among: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """For each answer, the correction to its score and the share of the word's doubt settled."""
    weights = np.linalg.solve(among, between.T).T
    return weights @ errors, (weights * between).sum(1) / own
