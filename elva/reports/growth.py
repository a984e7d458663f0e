"""Growth on repeated words: a child's first and latest score on the same word and task."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from elva.reports.class_summary import ItemKey, Points, Wave, natural

MIN_GROWTH_ITEMS = 5


class Pair(NamedTuple):
    """One child's two scores on one item, and the places of their rounds."""

    word: str
    before: int
    after: int
    first: int
    last: int


@dataclass(frozen=True)
class Change:
    """The same answers' points, the first time and the latest."""

    pairs: Sequence[Pair]

    @property
    def items(self) -> int:
        """How many answers were repeated."""
        return len(self.pairs)

    @property
    def before(self) -> Points:
        """The first time."""
        return Points.of(pair.before for pair in self.pairs)

    @property
    def after(self) -> Points:
        """The latest time."""
        return Points.of(pair.after for pair in self.pairs)

    @property
    def change(self) -> int:
        """In points."""
        return sum(pair.after - pair.before for pair in self.pairs)

    @property
    def gain(self) -> float:
        """The change as a share of the possible points."""
        return self.change / self.before.possible

    @property
    def span(self) -> tuple[int, int]:
        """The places of the first and last rounds that it draws on."""
        return min(pair.first for pair in self.pairs), max(pair.last for pair in self.pairs)


@dataclass(frozen=True)
class Growth(Change):
    """One child's change."""

    student: str
    band: float | None  # half the width of a 95% band on the change; None with too few items

    @property
    def clear(self) -> int:
        """1 or -1 for a change beyond its band, and otherwise 0."""
        if self.band is None or abs(self.change) <= self.band:
            return 0
        return 1 if self.change > 0 else -1

    @property
    def verdict(self) -> str:
        """The change in a word or three."""
        if self.band is None:
            return "too few items"
        return {1: "grew", 0: "no clear change", -1: "fell"}[self.clear]


@dataclass(frozen=True)
class ClassGrowth:
    """The average child's growth. Each child counts once, however many items were repeated."""

    children: Sequence[Growth]

    @property
    def before(self) -> float:
        """The average share the first time."""
        return statistics.fmean(c.before.earned / c.before.possible for c in self.children)

    @property
    def gain(self) -> float:
        """The average change of share."""
        return statistics.fmean(child.gain for child in self.children)

    @property
    def band(self) -> float | None:
        """Half the width of a 95% interval on `gain`."""
        return half_width([child.gain for child in self.children])

    @property
    def span(self) -> tuple[int, int]:
        """The places of the first and last rounds that it draws on."""
        return Change([pair for child in self.children for pair in child.pairs]).span

    def words(self) -> dict[str, Change]:
        """Each repeated word's change, least first."""
        pairs = defaultdict(list)
        for child in self.children:
            for pair in child.pairs:
                pairs[pair.word].append(pair)
        changes = {word: Change(pairs[word]) for word in sorted(pairs)}
        return dict(sorted(changes.items(), key=lambda entry: entry[1].gain))


def half_width(values: Sequence[float], least_variance: float = 0) -> float | None:
    """Of Student's 95% interval on the mean of `values`, as if of `least_variance` or more."""
    if len(values) < MIN_GROWTH_ITEMS:
        return None
    from scipy.special import stdtrit  # a far quicker import than scipy.stats

    t = float(stdtrit(len(values) - 1, 0.975))
    return t * math.sqrt(max(statistics.variance(values), least_variance) / len(values))


def growth(*waves: Wave) -> list[Growth]:
    """Each child's change on the items scored in two or more of `waves`, earliest first."""
    firsts: dict[tuple[str, ItemKey], tuple[int, int]] = {}
    pairs: dict[str, dict[ItemKey, Pair]] = defaultdict(dict)
    for place, wave in enumerate(waves):
        for child in wave.children:
            for key, score in child.scores().items():
                before, first = firsts.setdefault((child.student, key), (score, place))
                if first != place:
                    pairs[child.student][key] = Pair(key[0], before, score, first, place)
    changes = {name: [p.after - p.before for p in own.values()] for name, own in pairs.items()}
    # A child's few items can agree by luck, so no band is narrower than the class's typical one.
    variances = [statistics.variance(values) for values in changes.values() if len(values) > 1]
    typical = statistics.fmean(variances) if variances else 0
    results = []
    for student in sorted(changes, key=natural):
        half = half_width(changes[student], typical)
        own = list(pairs[student].values())
        results.append(Growth(own, student, half and half * len(own)))
    return results
