"""What the children who got a word wrong seem to have taken it for."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal

from elva.intake.senses import stems
from elva.records import Status
from elva.reports.planning import RoundPlan, is_settled
from elva.scoring.vocabulary.answers import Answer
from elva.store.rows import Row
from elva.text import words
from elva.words import bank
from elva.words.items import Item

Kind = Literal["sound", "neighbour", "idea"]

_DESCRIBES = 2  # the words that an answer shares with a definition when it describes that word
_SMALL_TALK = stems(
    """i im me my he hes him his she shes her us mean means meaning think know dont just really
    then there thats if all lot got go goes going word say says about out up youre stuff because"""
)


@dataclass(frozen=True)
class Confusion:
    """The `answers` point to `label`: a sound-alike, another of the round's words, or an idea."""

    kind: Kind
    label: str
    answers: list[Row]


@dataclass(frozen=True)
class WordConfusions:
    """One word's wrong attempts. Each is in one confusion, or among the `others`."""

    item: Item
    confusions: list[Confusion]
    others: list[Row]
    sound_alikes: list[str]  # the bank's, which nobody showed

    @property
    def wrong(self) -> int:
        """How many settled attempts scored 0."""
        return len(self.others) + sum(len(found.answers) for found in self.confusions)


def round_confusions(plan: RoundPlan) -> list[WordConfusions]:
    """Each word of `plan`, the most often wrong first."""
    found = []
    for word, item in plan.items.items():
        rows = (row for child in plan.children for row in plan.answers(child, word))
        wrong = [r for r in rows if is_settled(r) and (r.status, r.score) == (Status.SCORED, 0)]
        neighbours = [other for other in plan.items.values() if other is not item]
        found.append(_confusions(item, neighbours, wrong))
    return sorted(found, key=lambda each: -each.wrong)


def _confusions(item: Item, neighbours: list[Item], wrong: list[Row]) -> WordConfusions:
    senses = bank.find(item.base or item.word)
    alikes = list(dict.fromkeys(w for s in senses for w in (*s.confused, *s.confused_spanish)))
    candidates: dict[tuple[Kind, str], tuple[str, ...]] = {
        **{("sound", w): tuple(d for s in bank.find(w) for d in s.definitions) for w in alikes},
        **{("neighbour", other.word): other.definitions for other in neighbours},
    }
    matched, rest = defaultdict(list), []
    for row in wrong:
        fitting = (key for key, meant in candidates.items() if _points_to(key[1], meant, row, item))
        if key := next(fitting, None):
            matched[key].append(row)
        else:
            rest.append(row)
    confusions = [Confusion(kind, label, rows) for (kind, label), rows in matched.items()]
    while idea := _shared_idea(rest, item):
        confusions.append(idea)
        rest = [row for row in rest if row not in idea.answers]
    unheard = [word for word in alikes if ("sound", word) not in matched]
    return WordConfusions(item, sorted(confusions, key=lambda c: -len(c.answers)), rest, unheard)


def _points_to(other: str, definitions: tuple[str, ...], row: Row, item: Item) -> bool:
    """Whether `row` names the word `other` in the place of its own, or defines that word."""
    tokens, phrase = words(row.machine.text), " ".join(words(other)).removesuffix("s")
    named = bool(re.search(rf"\b{re.escape(phrase)}s?\b", " ".join(tokens)))
    if row.machine.task != "definition":
        return named and not any(item.mentions(tokens, exact=True))
    said = set(_ideas(row, item))
    return named or any(len(said & stems(text)) >= _DESCRIBES for text in definitions)


def _shared_idea(rows: list[Row], item: Item) -> Confusion | None:
    """The most definitions among `rows` that have a word in common, if any two have."""
    said = {row.id: _ideas(row, item) for row in rows if row.machine.task == "definition"}
    for stem, count in Counter(stem for own in said.values() for stem in own).most_common(1):
        if count > 1:
            sharing = [row for row in rows if stem in said.get(row.id, ())]
            first = said[sharing[0].id]
            common = [first[s] for s in first if all(s in said[row.id] for row in sharing)]
            return Confusion("idea", ", ".join(common[:3]), sharing)
    return None


def _ideas(row: Row, item: Item) -> dict[str, str]:
    """The words of `row`, in English and by their stems, that are not part of the right meaning."""
    expected = _SMALL_TALK | stems(" ".join((item.word, *item.definitions)))
    tokens = words(Answer(row.machine.text, item, row.machine.task).english)
    return {stem: token for token in tokens for stem in stems(token) - expected}
