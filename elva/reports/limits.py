"""Whether a figure is surely within its limit, and how many more ratings would tell."""

import math
from dataclasses import dataclass
from enum import StrEnum

from elva.metrics import THRESHOLDS

# With fewer, a resampled interval is too narrow to be trusted.
LEAST_ANSWERS, LEAST_CHILDREN = 30, 10
MOST_MORE = 10_000
# An interval that just clears a limit on average does so half the time. This aims at 4 in 5.
_POWER = ((1.96 + 0.84) / 1.96) ** 2
_RANGES = {
    "qwk": (THRESHOLDS["qwk"], math.inf),
    "degradation": (-math.inf, THRESHOLDS["degradation"]),
    "smd": (-THRESHOLDS["smd"], THRESHOLDS["smd"]),
    "subgroup_smd": (-THRESHOLDS["subgroup_smd"], THRESHOLDS["subgroup_smd"]),
}


class Finding(StrEnum):
    """Where a figure's whole interval lies."""

    WITHIN = "within the limit"
    OUTSIDE = "outside the limit"
    UNSURE = "not yet firm"


@dataclass(frozen=True)
class Figure:
    """A measure with its 95% interval. What is undefined is NaN."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Check(Figure):
    """A figure against its limit.

    Attributes:
        more: How many more answers a firm finding needs if `value` holds. None if no number up
            to `MOST_MORE` would do, because it lies so near the limit.
    """

    finding: Finding
    more: int | None


def check(figure: Figure, limit: str, answers: int, children: int) -> Check:
    """`figure`, from that many `answers` and `children`, against the threshold named `limit`."""
    value, low, high = figure.value, figure.low, figure.high
    least, most = _RANGES[limit]
    within, outside = least <= low and high <= most, high < least or most < low
    if (within or outside) and answers >= LEAST_ANSWERS and children >= LEAST_CHILDREN:
        return Check(value, low, high, Finding.WITHIN if within else Finding.OUTSIDE, 0)
    needed = float(max(LEAST_ANSWERS, answers + 1))
    for edge in (least, most):
        if low <= edge <= high:
            # An interval narrows with the square root of the number of answers.
            reach, gap = (value - low if edge < value else high - value), abs(value - edge)
            needed = max(needed, answers * _POWER * (reach / gap) ** 2 if gap else math.inf)
    more = 10 * math.ceil((needed - answers) / 10) if needed - answers <= MOST_MORE else None
    return Check(value, low, high, Finding.UNSURE, more)
