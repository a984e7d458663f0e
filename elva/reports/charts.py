"""The geometry of the report's inline SVG charts, in percent of the plot from its top left."""

import itertools
import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from elva.reports.class_summary import Wave

_WIDE_LABELS, _NARROW_LABELS = 10, 4


class Dot(NamedTuple):
    """A round's share. `labelled` is `always`, `wide` (not on a phone) or empty."""

    x: float
    y: float
    place: int
    labelled: str


def dots(shares: Sequence[float | None]) -> list[Dot]:
    """A dot for each of `shares` that is not None. Labels are thinned from the last one back."""
    wide = math.ceil(len(shares) / _WIDE_LABELS)
    narrow = wide * math.ceil(len(shares) / _NARROW_LABELS / wide) if shares else 0
    found = []
    for place, share in enumerate(shares):
        back = len(shares) - 1 - place
        labelled = "" if back % wide else "wide" if back % narrow else "always"
        if share is not None:
            x = round(100 * (place + 0.5) / len(shares), 1)
            found.append(Dot(x, round(100 * (1 - share), 1), place, labelled))
    return found


def line(points: Sequence[Dot], *, gaps: bool = False) -> str:
    """A path between those `points` that are neighbours, or with `gaps` between the others."""
    return "".join(
        f"M{a.x} {a.y}L{b.x} {b.y}"
        for a, b in itertools.pairwise(points)
        if (b.place - a.place > 1) == gaps
    )


def middle_half(waves: Sequence[Wave]) -> str:
    """A polygon from the lower to the upper quartile of the children's shares in `waves`."""
    quartiles = [
        statistics.quantiles(wave.shares.values(), method="inclusive")
        if len(wave.shares) >= 4
        else None
        for wave in waves
    ]
    low, high = (dots([q[edge] if q else None for q in quartiles]) for edge in (0, 2))
    return " ".join(f"{dot.x},{dot.y}" for dot in (*high, *reversed(low)))
