"""The figures of one round. A missing, failed or doubtful answer is never counted as a zero."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from elva.doubts import NOT_VALIDATED
from elva.records import SCORES, TASKS, Status
from elva.store.round_order import UNNAMED, RoundOrder, order_rounds
from elva.store.rows import Row
from elva.text import words

TEACH_AGAIN_BELOW = 0.5  # the share of children who show some of a word's meaning
_ABSENT = frozenset(("absent", "absence", "ausente"))

ItemKey = tuple[str, str]
Answers = dict[ItemKey, Row]


def natural(text: str) -> list[Any]:
    """A key for sorting `text` that puts 2 before 10."""
    return [int(p) if i % 2 else p.casefold() for i, p in enumerate(re.split(r"(\d{1,30})", text))]


def counted_score(row: Row) -> int | None:
    """The score of `row`, unless it waits for a person.

    Doubtful credit waits too, as leaving out only the zeros would flatter a child. A flag that
    some scorers put on every answer to a new word casts no doubt on one answer, so it is let by.
    """
    doubtful = row.needs_review and row.machine.reasons != (NOT_VALIDATED,)
    return None if doubtful else row.score


@dataclass(frozen=True)
class Points:
    """What was earned on the answers that have a score."""

    earned: int
    possible: int

    @classmethod
    def of(cls, scores: Iterable[int]) -> "Points":
        """The sum of `scores`."""
        listed = list(scores)
        return cls(sum(listed), max(SCORES) * len(listed))

    @property
    def share(self) -> float | None:
        """From 0 to 1, or None when nothing has a score."""
        return self.earned / self.possible if self.possible else None


@dataclass(frozen=True)
class Child:
    """One child's answers in one round."""

    student: str
    answers: Answers

    @cached_property
    def _scores(self) -> dict[ItemKey, int]:
        scores = ((key, counted_score(row)) for key, row in self.answers.items())
        return {key: score for key, score in scores if score is not None}

    def scores(self, language: str | None = None) -> dict[ItemKey, int]:
        """The scores that count. With a `language`, answers in another earn nothing."""
        if language is None:
            return self._scores
        return {
            key: score if self.answers[key].machine.language in (language, "") else 0
            for key, score in self._scores.items()
        }

    @cached_property
    def points(self) -> Points:
        """In any language."""
        return Points.of(self._scores.values())

    @cached_property
    def english(self) -> Points:
        """With nothing for answers in Spanish."""
        return Points.of(self.scores("en").values())

    @cached_property
    def held(self) -> int:
        """How many of the machine's scores wait for a person."""
        return sum(row.score is not None for row in self.answers.values()) - len(self._scores)

    @property
    def noted_absent(self) -> bool:
        """Whether nothing has a score, and someone wrote "absent" in the place of an answer."""
        written = (words(row.machine.transcript or "") for row in self.answers.values())
        unscored = not (self._scores or self.held)
        return unscored and any(_ABSENT.intersection(tokens) for tokens in written)

    @property
    def spanish_words(self) -> list[str]:
        """Words for which the child earned credit in Spanish and none in English."""
        return sorted(_credited(self._scores) - _credited(self.scores("en")))

    @property
    def missed_words(self) -> list[str]:
        """Words that earned no credit, and have no answer that still might."""
        unsettled = {word for word, _ in self.answers.keys() - self._scores.keys()}
        return sorted({word for word, _ in self._scores} - _credited(self._scores) - unsettled)

    def knowledge(self, word: str) -> Literal["knew", "wrong", "did not know"] | None:
        """By the best answer to `word` that counts. None if there is none."""
        keys = [(word, task) for task in TASKS if (word, task) in self._scores]
        if not keys:
            return None
        if any(self._scores[key] for key in keys):
            return "knew"
        tried = any(self.answers[key].status == Status.SCORED for key in keys)
        return "wrong" if tried else "did not know"


def _credited(scores: dict[ItemKey, int]) -> set[str]:
    return {word for (word, _), score in scores.items() if score}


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
        """The children who have a score on it."""
        return self.knew + self.wrong + self.did_not_know

    @property
    def teach_again(self) -> bool:
        """Whether too few knew it."""
        return self.knew < TEACH_AGAIN_BELOW * self.asked


@dataclass(frozen=True, eq=False)
class Wave:
    """One round of one class. `rows` also has the answers that count for no child."""

    name: str
    children: list[Child]
    items: list[ItemKey]
    date: str
    rows: Sequence[Row]

    @property
    def label(self) -> str:
        """Its name, which is never empty."""
        return self.name or UNNAMED

    @cached_property
    def shares(self) -> dict[str, float]:
        """Each child's share of the points, for those who have any score."""
        return {c.student: share for c in self.children if (share := c.points.share) is not None}

    @property
    def mean(self) -> float | None:
        """The average child's share."""
        return statistics.fmean(self.shares.values()) if self.shares else None

    def words(self) -> list[WordSummary]:
        """Least known first."""
        summaries = []
        spanish = {child.student: child.spanish_words for child in self.children}
        for word in dict.fromkeys(word for word, _ in self.items):
            found = Counter(child.knowledge(word) for child in self.children)
            counts = found["knew"], found["wrong"], found["did not know"]
            in_spanish = [student for student, words in spanish.items() if word in words]
            if any(counts):
                summaries.append(WordSummary(word, *counts, in_spanish))
        return sorted(summaries, key=lambda summary: summary.knew / summary.asked)

    @cached_property
    def held(self) -> int:
        """How many of the machine's scores wait for a person."""
        return sum(child.held for child in self.children)

    def missing(self, child: Child) -> list[ItemKey]:
        """What others were asked, and `child` was not."""
        return [key for key in self.items if key not in child.answers]


def by_class(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Each class's share of `rows`, by its name."""
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.classroom].append(row)
    return {name: grouped[name] for name in sorted(grouped, key=natural)}


def rounds_of(rows: Iterable[Row]) -> tuple[list[Wave], RoundOrder]:
    """The rounds in one class's `rows`, earliest first, and why they are in that order."""
    grouped = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.round_position):
        grouped[row.round_name].append(row)
    given = [_wave(name, own) for name, own in grouped.items()]
    order = order_rounds([wave.name for wave in given], [wave.date for wave in given])
    return [given[index] for index in order.indices], order


def _wave(name: str, rows: list[Row]) -> Wave:
    """Where a child answered an item twice, a reviewed answer counts, or else the last scored."""
    answers: dict[str, Answers] = defaultdict(dict)
    for row in rows:
        answer = row.machine
        if answer.student and answer.word and answer.task and row.status != Status.UNMATCHED:
            own, key = answers[answer.student], (answer.word, answer.task)
            own[key] = max(row, own[key], key=_standing) if key in own else row
    return Wave(
        name,
        [Child(student, answers[student]) for student in sorted(answers, key=natural)],
        sorted({key for own in answers.values() for key in own}),
        rows[0].round_date,
        rows,
    )


def _standing(row: Row) -> tuple[bool, bool]:
    return row.decision is not None, row.score is not None
