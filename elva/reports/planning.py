"""What each child knows of a round's words, and small groups by the words that they lack.

Only settled answers count: a failure, or a doubt that nobody has checked, is never a lack.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from elva.records import TASKS
from elva.reports.class_summary import Answers, natural, rounds_of
from elva.store.gradebook import Gradebook
from elva.store.roster import Child
from elva.store.rows import Row

GROUP_SIZES = range(2, 9)
GROUP_SIZE = 5


class Knows(StrEnum):
    """How well a child knows a word, by the better of the two tasks."""

    WELL = "well"
    PARTLY = "partly"
    NOT_YET = "not yet"
    UNSETTLED = "unsettled"
    NOT_ASKED = "not asked"


def is_settled(row: Row) -> bool:
    """Whether `row` has a score that nobody needs to check."""
    return row.score is not None and not row.needs_review


def answers_to(word: str, answers: Answers) -> list[Row]:
    """Those of one child's `answers` that are to `word`."""
    return [answers[word, task] for task in TASKS if (word, task) in answers]


def knows(rows: Sequence[Row]) -> Knows:
    """What `rows`, one child's answers to one word in one round, show."""
    if not rows:
        return Knows.NOT_ASKED
    if best := max((row.score or 0 for row in rows if is_settled(row)), default=0):
        return Knows.WELL if best == 2 else Knows.PARTLY
    return Knows.NOT_YET if all(map(is_settled, rows)) else Knows.UNSETTLED


@dataclass(frozen=True)
class Group:
    """Children to teach together, the words that all of them lack, and each one's others."""

    words: list[str]
    children: dict[Child, list[str]]


@dataclass(frozen=True)
class Grouping:
    """Each child who lacks a word, other than those for the `whole_class`, is in one group."""

    whole_class: dict[str, int]  # how many lack each
    groups: list[Group]


class RoundPlan:
    """The round `round_id` of `book`, for the children who are on its class's roster now."""

    def __init__(self, book: Gradebook, round_id: int) -> None:
        with book.db.reading():
            self.round, self.items = book.rounds.get(round_id), book.rounds.items(round_id)
            self.rows, self.absent = book.rows(round_id=round_id), book.rounds.absent(round_id)
            roster = book.roster.children(self.round.classroom)
        self.children = sorted(roster, key=lambda child: natural(child.name))
        waves, _ = rounds_of(self.rows)
        self._answers = {c.student: c.answers for wave in waves for c in wave.children}

    def answers(self, child: Child, word: str) -> list[Row]:
        """The answers of `child` to `word` that count."""
        return answers_to(word, self._answers.get(child.name, {}))

    @cached_property
    def knowledge(self) -> dict[Child, dict[str, Knows]]:
        """Each child's standing on each word."""
        return {c: {w: knows(self.answers(c, w)) for w in self.items} for c in self.children}

    def words(self, child: Child, *standings: Knows) -> list[str]:
        """The words on which `child` has one of `standings`."""
        return [word for word, found in self.knowledge[child].items() if found in standings]

    def has_results(self, child: Child) -> bool:
        """Whether anything is settled for `child`."""
        return bool(self.words(child, Knows.WELL, Knows.PARTLY, Knows.NOT_YET))

    @property
    def untested(self) -> list[Child]:
        """The children who have no answer in the round."""
        return [child for child in self.children if child.name not in self._answers]

    @property
    def unsettled(self) -> int:
        """How many answers are left out until they are scored or checked."""
        return sum(not is_settled(row) for row in self.rows)

    def grouping(self, size: int = GROUP_SIZE) -> Grouping:
        """Groups of at most `size`. A word that too many lack goes to the whole class instead."""
        lacks = {child: self.words(child, Knows.NOT_YET) for child in self.children}
        counts = Counter(word for words in lacks.values() for word in words)
        most = max(size, (len(self.children) - len(self.untested)) / 2)
        whole = {word: count for word, count in counts.most_common() if count > most}
        rest = {child: [w for w in words if w not in whole] for child, words in lacks.items()}
        return Grouping(whole, small_groups(rest, size))


def small_groups(lacks: Mapping[Child, Sequence[str]], size: int) -> list[Group]:
    """Put each child who `lacks` a word in one group, of at most `size` who all lack a word."""
    left, groups = {child: set(words) for child, words in lacks.items() if words}, []
    while left:
        ((word, count),) = Counter(w for c in left for w in lacks[c]).most_common(1)
        waiting = [child for child in left if word in left[child]]
        members = [max(waiting, key=lambda child: len(left[child]))]
        shared = left[members[0]]
        # Six children make two groups of three, and not a five and a one.
        while len(members) < math.ceil(count / math.ceil(count / size)):
            overlap = {
                child: len(shared & left[child]) for child in waiting if child not in members
            }
            members.append(max(overlap, key=overlap.__getitem__))
            shared = shared & left[members[-1]]
        others = {c: [w for w in lacks[c] if w not in shared] for c in lacks if c in members}
        groups.append(Group([w for w in lacks[members[0]] if w in shared], others))
        left = {child: words for child, words in left.items() if child not in members}
    return groups
