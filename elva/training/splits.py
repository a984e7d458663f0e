"""Seeded ways to hold data out."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from elva.records import Ints


def fold_numbers(groups: Sequence[str], folds: int, seed: int = 0) -> Ints:
    """Each row's fold. A group stays whole, and row order does not matter."""
    names, index = np.unique(groups, return_inverse=True)
    return np.asarray((np.random.default_rng(seed).permutation(len(names)) % folds)[index])


def three_way_split(strata: Sequence[Hashable], seed: int = 0) -> Ints:
    """0 for training, 1 for validation and 2 for test, 70/15/15 within each stratum."""
    members = defaultdict(list)
    for row, stratum in enumerate(strata):
        members[stratum].append(row)
    generator = np.random.default_rng(seed)
    parts = np.zeros(len(strata), int)
    for rows in members.values():
        shuffled = generator.permutation(rows)
        held = max(1, round(0.15 * len(rows))) if len(rows) >= 3 else 0
        parts[shuffled[:held]], parts[shuffled[held : 2 * held]] = 1, 2
    return parts
