"""One class over its rounds: trends, absences, who needs help, and what the scores rest on."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from elva.doubts import NOT_VALIDATED
from elva.records import Evidence, Status
from elva.reports.class_summary import Child, Points, Wave, counted_score, natural, rounds_of
from elva.reports.growth import ClassGrowth, growth
from elva.store.gradebook import Gradebook
from elva.store.rows import Row

HELP_BELOW = 0.5  # of the possible points
MIN_HELP_ITEMS = 4


@dataclass(frozen=True)
class Register:
    """What a gradebook knows of a class beyond its answers.

    Attributes:
        children: The roster, with those who have not answered yet.
        archived: Children who have left. Their answers stay, but they are never called absent.
        absences: The round and the child of each absence that was marked.
        scored_on: The days on which its answers were scored, earliest first.
    """

    children: Collection[str] = ()
    archived: Collection[str] = ()
    absences: Collection[tuple[str, str]] = ()
    scored_on: Sequence[str] = ()


def read_register(book: Gradebook, classroom: str) -> Register:
    """The register of `classroom` in `book`."""
    children = book.roster.children(classroom, archived=True)
    names = {child.id: child.name for child in children}
    return Register(
        [child.name for child in children if not child.archived],
        {child.name for child in children if child.archived},
        {
            (given.name, names[child_id])
            for given in book.rounds.all(classroom)
            for child_id in book.rounds.absent(given.id) & names.keys()
        },
        book.runs.days(classroom),
    )


class Standing(NamedTuple):
    """A child's answers in the latest round that has enough of them to go on."""

    child: Child
    wave: Wave


class Away(NamedTuple):
    """The children without an answer in a round."""

    marked: list[str]
    unexplained: list[str]


@dataclass(frozen=True)
class Trend:
    """One child's share in each round, or None where there is no score."""

    student: str
    shares: list[float | None]
    overall: float | None


class Term:
    """The figures of the class `name`, from its `rows` and its `register`."""

    def __init__(self, name: str, rows: Sequence[Row], register: Register | None = None) -> None:
        self.name, self.rows, self.register = name, rows, register or Register()
        every, self.order = rounds_of(rows)
        self.waves = [wave for wave in every if wave.children]
        # Stray answers beside named rounds could be from any day, so they show no growth.
        placed = [wave for wave in self.waves if wave.name or wave.date]
        self.placed = placed if len(placed) > 1 else self.waves
        named = {row.machine.student for row in rows} - {""}
        self.students = sorted({*named, *self.register.children}, key=natural)
        self.enrolled = [name for name in self.students if name not in self.register.archived]

    @property
    def latest(self) -> Wave | None:
        """The last round that has a score."""
        return next((wave for wave in reversed(self.placed) if wave.shares), None)

    @property
    def dates(self) -> list[str]:
        """The rounds' days, where they are known, earliest first."""
        return sorted({wave.date for wave in self.waves if wave.date})

    @cached_property
    def trends(self) -> list[Trend]:
        """One for each child."""
        scores = defaultdict[str, list[int]](list)
        for wave in self.waves:
            for child in wave.children:
                scores[child.student] += child.scores().values()
        return [
            Trend(name, [w.shares.get(name) for w in self.waves], Points.of(scores[name]).share)
            for name in self.students
        ]

    @cached_property
    def growth(self) -> ClassGrowth | None:
        """None when no child has two scores on an item. Its places are those of `placed`."""
        children = growth(*self.placed)
        return ClassGrowth(children) if children else None

    @property
    def repeats_words(self) -> bool:
        """Whether any word was asked in two rounds."""
        asked = [word for wave in self.placed for word in {word for word, _ in wave.items}]
        return len(set(asked)) < len(asked)

    @cached_property
    def away(self) -> dict[Wave, Away]:
        """Who has no answer in each round."""
        found = {}
        for wave in self.waves:
            present = {row.machine.student for row in wave.rows}
            noted = {child.student for child in wave.children if child.noted_absent}
            answered = {child.student for child in wave.children if child.scores() or child.held}
            away = found[wave] = Away([], [])
            for name in self.enrolled:
                marked = name in noted or (wave.name, name) in self.register.absences
                if marked and name not in answered:
                    away.marked.append(name)
                elif name not in present:
                    away.unexplained.append(name)
        return found

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """A child is judged only where most of the answers, and more than a few, have a score."""
        return {
            child.student: Standing(child, wave)
            for wave in self.placed
            for child in wave.children
            if len(child.scores()) >= min(MIN_HELP_ITEMS, len(wave.items))
            and 2 * len(child.scores()) >= len(child.answers)
            and child.student not in self.register.archived
        }

    @property
    def needing_help(self) -> list[Standing]:
        """Lowest share first."""
        shares = {name: own.child.points.share or 0 for name, own in self.standings.items()}
        low = [name for name in self.students if shares.get(name, 1) < HELP_BELOW]
        return [self.standings[name] for name in sorted(low, key=shares.__getitem__)]

    @property
    def unjudged(self) -> list[str]:
        """Children with too few scores in every round to say whether they need help."""
        return [name for name in self.enrolled if name not in self.standings]

    @cached_property
    def evidence(self) -> dict[str, list[str]]:
        """The words whose machine scores rest on each kind of evidence. "" is not recorded."""
        words = defaultdict(set)
        for row in self.rows:
            if (answer := row.machine).status == Status.SCORED:
                # Format 1 kept no evidence, but flagged each word that the model had not seen.
                flagged = Evidence.DEFINITION if NOT_VALIDATED in answer.reasons else ""
                words[answer.evidence or flagged].add(answer.word)
        return {kind: sorted(found) for kind, found in words.items()}

    @cached_property
    def unrated(self) -> set[str]:
        """The words that were scored without people's ratings to learn from."""
        kinds = self.evidence.keys() - {Evidence.RATED, ""}
        return {word for kind in kinds for word in self.evidence[kind]}

    @cached_property
    def held(self) -> int:
        """How many of the machine's scores are in no figure until a person checks them."""
        return sum(wave.held for wave in self.waves)

    @cached_property
    def provisional(self) -> int:
        """How many scores count although they are flagged. See `counted_score`."""
        return sum(row.needs_review and counted_score(row) is not None for row in self.rows)

    @property
    def unscored(self) -> list[Row]:
        """The answers that count in no total, as they have no score."""
        return [row for row in self.rows if row.score is None]

    @property
    def nameless(self) -> int:
        """How many answers belong to no known child."""
        return sum(not row.machine.student for row in self.rows)

    @property
    def repeated(self) -> int:
        """How many answers count in no total, as the child has another to the same item."""
        answers = (row.machine for row in self.rows if row.status != Status.UNMATCHED)
        placed = sum(bool(a.student and a.word and a.task) for a in answers)
        return placed - sum(len(child.answers) for wave in self.waves for child in wave.children)
