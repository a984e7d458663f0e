"""One child's own words, round by round."""

from dataclasses import dataclass

from elva.reports.class_summary import Points, rounds_of
from elva.reports.planning import Knows, answers_to, is_settled, knows
from elva.store.gradebook import Gradebook
from elva.store.roster import Child
from elva.store.rounds import Round
from elva.store.rows import Row


@dataclass(frozen=True)
class Telling:
    """What a child said of one word in one round."""

    round: Round
    answers: list[Row]

    @property
    def knows(self) -> Knows:
        """What those answers show."""
        return knows(self.answers)


@dataclass(frozen=True)
class Sitting:
    """A child's part in one round, which may be none."""

    round: Round
    words: dict[str, Telling]
    absent: bool

    @property
    def points(self) -> Points:
        """On the settled answers."""
        rows = (row for telling in self.words.values() for row in telling.answers)
        return Points.of(row.score or 0 for row in rows if is_settled(row))

    def having(self, standing: str) -> list[str]:
        """The words with that `standing`, which is a `Knows`."""
        return [word for word, telling in self.words.items() if telling.knows == standing]


@dataclass(frozen=True)
class History:
    """`sittings` has every round of the child's class, earliest first."""

    child: Child
    sittings: list[Sitting]
    left_out: int  # answers that have no word or task, or that repeat another

    def by_word(self) -> dict[str, list[Telling]]:
        """Each word's tellings, earliest first. The latest round's words come first."""
        asked = dict.fromkeys(word for each in reversed(self.sittings) for word in each.words)
        return {w: [each.words[w] for each in self.sittings if w in each.words] for w in asked}


def child_history(book: Gradebook, child_id: int) -> History:
    """All that `book` has of the child `child_id`."""
    with book.db.reading():
        child, rows = book.roster.child(child_id), book.rows(child_id=child_id)
        rounds = book.rounds.all(child.classroom)
        missed = {given.id for given in rounds if child_id in book.rounds.absent(given.id)}
    waves, _ = rounds_of(rows)
    answers = {wave.rows[0].round_id: own.answers for wave in waves for own in wave.children}
    sittings = []
    for given in rounds:
        own = answers.get(given.id, {})
        told = {word: Telling(given, answers_to(word, own)) for word, _ in sorted(own)}
        sittings.append(Sitting(given, told, given.id in missed))
    return History(child, sittings, len(rows) - sum(map(len, answers.values())))
