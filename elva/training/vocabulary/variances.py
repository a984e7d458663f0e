"""Choose the prior variances by the training rows' marginal likelihood (MacKay's updates).

A score is the sum of four linear parts: one for all answers, one for each word, and the same two
again for written answers alone. Each part has a variance for each block of features.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.linalg

from elva.records import Floats, Ints

SHARED, WORD, WRITTEN, WORD_WRITTEN = range(4)
_ROUNDS = 10
_FLOOR = 0.02  # of the noise, which repeated answers would otherwise drive to nothing


@dataclass(frozen=True)
class Design:
    """Training rows. `widths` says how many columns each block of features has."""

    rows: Floats
    widths: Ints
    words: Ints
    written: Floats

    @cached_property
    def _products(self) -> Floats:
        """For each block, the dot product of every two rows."""
        blocks = np.hsplit(self.rows, np.cumsum(self.widths)[:-1])
        return np.stack([block @ block.T for block in blocks])

    @cached_property
    def _groups(self) -> list[tuple[int, tuple[Ints, Ints], Floats]]:
        """Each part but the shared one, as the sets of rows that it ties together."""
        is_written = self.written > 0
        masks = [(WRITTEN, is_written)]
        for word in np.unique(self.words):
            masks += [(WORD, self.words == word), (WORD_WRITTEN, (self.words == word) & is_written)]
        squares = [(part, np.ix_(*[np.flatnonzero(mask)] * 2)) for part, mask in masks]
        return [(part, (a, b), self._products[:, a, b]) for part, (a, b) in squares]

    def kernel(self, variances: Floats, noise: Floats) -> Floats:
        kernel = np.tensordot(variances[SHARED].astype(np.float32), self._products, 1)
        for part, square, products in self._groups:
            kernel[square] += np.tensordot(variances[part], products, 1)
        kernel[np.diag_indices_from(kernel)] += noise[self.written.astype(int)]
        return np.asarray(kernel)

    def fit_variances(self, targets: Floats) -> tuple[Floats, Floats]:
        """A variance for each part and block, and the noise of real and of written rows."""
        sizes = np.einsum("bii->b", self._products) / len(targets)
        start = 1 / np.maximum(sizes, 1e-3) / len(sizes)
        variances, noise = np.outer([0.3, 0.2, 0.1, 0.05], start), np.array([0.2, 0.2])
        for _ in range(_ROUNDS):
            inverse = invert(self.kernel(variances, noise))
            duals = inverse @ targets.astype(np.float32)
            # What each variance explains of these rows, against what it is expected to.
            seen, expected = np.full((2, *variances.shape), 1e-6)
            seen[SHARED] += self._products @ duals @ duals
            expected[SHARED] += np.tensordot(self._products, inverse)
            for part, square, products in self._groups:
                own = duals[square[1][0]]
                seen[part] += products @ own @ own
                expected[part] += np.tensordot(products, inverse[square])
            variances = variances * np.clip(seen / expected, 0.3, 3)
            for kind in np.unique(self.written).astype(int):
                rows = self.written == kind
                ratio = (duals[rows] ** 2).sum() / inverse.diagonal()[rows].sum()
                noise[kind] = max(noise[kind] * ratio, _FLOOR)
        return variances.astype(np.float32), noise.astype(np.float32)


def invert(kernel: Floats) -> Floats:
    return np.asarray(scipy.linalg.inv(kernel, overwrite_a=True, assume_a="pos"))
