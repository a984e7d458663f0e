"""The figures of a class report. A missing or failed answer is never counted as a zero."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from elva.records import TASKS
from elva.store.rows import Row

TEACH_AGAIN_BELOW = 0.5  # the share of children who show some of a word's meaning
MIN_GROWTH_ITEMS = 5
_WAVE_ORDER = ("baseline", "pre", "fall", "autumn", "mid", "winter", "spring", "post", "followup")
# Student's t for 95%, by the least degrees of freedom that each value applies to.
_T_VALUES = (
    (60, 2.0),
    (30, 2.04),
    (20, 2.09),
    (14, 2.14),
    (10, 2.23),
    (7, 2.36),
    (5, 2.57),
    (4, 2.78),
)

ItemKey = tuple[str, str]
Answers = dict[ItemKey, Row]


def natural(text: str) -> list[Any]:
    """A sort key that puts 2 before 10."""
    return [int(p) if i % 2 else p.casefold() for i, p in enumerate(re.split(r"(\d{1,30})", text))]


def wave_order(wave: str) -> tuple[int, list[Any]]:
    return _WAVE_ORDER.index(wave) if wave in _WAVE_ORDER else len(_WAVE_ORDER), natural(wave)


@dataclass(frozen=True)
class Child:
    student: str
    answers: Answers

    def scores(self, language: str | None = None) -> dict[ItemKey, int]:
        """With a language, answers in another earn nothing."""
        return {
            key: row.score if language is None or row.machine.language in (language, "") else 0
            for key, row in self.answers.items()
            if row.score is not None
        }

    @property
    def spanish_words(self) -> list[str]:
        """Words for which the child earned credit in Spanish and none in English."""
        english = {word for (word, _), score in self.scores("en").items() if score}
        return sorted({word for (word, _), score in self.scores().items() if score} - english)


@dataclass(frozen=True)
class WordSummary:
    """Children counted once each, by their best answer on a word."""

    word: str
    knew: int
    wrong: int
    did_not_know: int
    in_spanish: list[str]

    @property
    def asked(self) -> int:
        return self.knew + self.wrong + self.did_not_know

    @property
    def teach_again(self) -> bool:
        return self.knew < TEACH_AGAIN_BELOW * self.asked


@dataclass(frozen=True)
class Wave:
    name: str
    children: list[Child]
    items: list[ItemKey]

    def words(self) -> list[WordSummary]:
        """Least known first."""
        summaries = []
        spanish = {child.student: child.spanish_words for child in self.children}
        for word in dict.fromkeys(word for word, _ in self.items):
            answered = [
                [r for t in TASKS if (r := child.answers.get((word, t))) and r.score is not None]
                for child in self.children
            ]
            knew = sum(any(row.score for row in rows) for rows in answered)
            tried = sum(any(row.status == "scored" for row in rows) for rows in answered)
            asked = sum(map(bool, answered))
            in_spanish = [student for student, words in spanish.items() if word in words]
            if asked:
                summaries.append(WordSummary(word, knew, tried - knew, asked - tried, in_spanish))
        return sorted(summaries, key=lambda summary: summary.knew / summary.asked)

    def missing(self, child: Child) -> list[ItemKey]:
        return [key for key in self.items if key not in child.answers]


def waves_of(rows: Iterable[Row]) -> list[Wave]:
    """Where a child answered an item twice, a reviewed answer counts, or else the last scored."""
    grouped: dict[str, dict[str, Answers]] = defaultdict(lambda: defaultdict(dict))
    for row in sorted(rows, key=lambda r: (r.decision is not None, r.score is not None)):
        answer = row.machine
        if answer.student and answer.word and answer.task and row.status != "unmatched":
            grouped[answer.wave][answer.student][answer.word, answer.task] = row
    return [
        Wave(
            name,
            [
                Child(student, grouped[name][student])
                for student in sorted(grouped[name], key=natural)
            ],
            sorted({key for answers in grouped[name].values() for key in answers}),
        )
        for name in sorted(grouped, key=wave_order)
    ]


@dataclass(frozen=True)
class Growth:
    student: str
    items: int
    before: int
    after: int
    band: float | None  # half the width of a 95% band on the change; None with too few items

    @property
    def change(self) -> int:
        return self.after - self.before

    @property
    def verdict(self) -> str:
        if self.band is None:
            return "too few items"
        if abs(self.change) <= self.band:
            return "no clear change"
        return "grew" if self.change > 0 else "fell"


def half_width(values: Sequence[float], least_variance: float = 0) -> float | None:
    """Of a 95% interval on the mean."""
    if len(values) < MIN_GROWTH_ITEMS:
        return None
    t = next(value for freedom, value in _T_VALUES if len(values) - 1 >= freedom)
    return t * math.sqrt(max(statistics.variance(values), least_variance) / len(values))


def growth(first: Wave, last: Wave) -> list[Growth]:
    """Each child's change on the items scored for that child in both waves."""
    earlier = {child.student: child.scores() for child in first.children}
    pairs = {
        child.student: [
            (earlier[child.student][k], s)
            for k, s in child.scores().items()
            if k in earlier[child.student]
        ]
        for child in last.children
        if child.student in earlier
    }
    changes = {student: [b - a for a, b in both] for student, both in pairs.items() if both}
    # A child's few items can agree by luck, so no band is narrower than the class's typical one.
    variances = [statistics.variance(values) for values in changes.values() if len(values) > 1]
    typical = statistics.fmean(variances) if variances else 0
    results = []
    for student, values in changes.items():
        before, after = map(sum, zip(*pairs[student], strict=True))
        half = half_width(values, typical)
        results.append(Growth(student, len(values), before, after, half and half * len(values)))
    return results
