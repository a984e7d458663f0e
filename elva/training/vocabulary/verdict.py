"""Whether an adapted model is better than the one that it started from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elva import metrics
from elva.scoring.vocabulary.answers import Judgement
from elva.training.vocabulary.ratings import Rating, by_task


@dataclass(frozen=True)
class Gain:
    """The rise in QWK on one task, and its 95% interval."""

    task: str
    rise: float
    low: float
    high: float

    def __str__(self) -> str:
        verdict = "better" if self.low > 0 else "worse" if self.high < 0 else "no clear change"
        return f"  {self.task:10} {self.rise:+.3f} ({self.low:+.3f} to {self.high:+.3f}): {verdict}"


def gains_of(
    ratings: Sequence[Rating], before: Sequence[Judgement], after: Sequence[Judgement]
) -> list[Gain]:
    gains = []
    for task, rated in by_task(ratings).items():
        rows = [row for row, rating in enumerate(ratings) if rating.answer.task == task]
        human, old, new = np.array(
            [(ratings[r].score, before[r].score, after[r].score) for r in rows]
        ).T
        interval = metrics.qwk_gain_interval(human, old, new, [rating.child for rating in rated])
        gains.append(Gain(task, metrics.qwk(human, new) - metrics.qwk(human, old), *interval))
    return gains


def is_better(gains: Sequence[Gain]) -> bool:
    """Surely better on a task, and not seen to fall on the other."""
    return any(gain.low > 0 for gain in gains) and all(gain.rise >= 0 for gain in gains)
