"""Passages for a class: which of its words each uses, what to teach first, and which suits best."""

import functools
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from elva.intake.senses import Question, likeness
from elva.reports.planning import Knows, RoundPlan
from elva.reports.why import Why
from elva.scoring.readability.profile import Profile, Word, worth_teaching
from elva.store.gradebook import Gradebook
from elva.store.rounds import Round
from elva.text import words
from elva.words import bank
from elva.words.items import Item

Term = tuple[str, ...]  # the folded words of a word or a phrase
Use = tuple[Word, ...]

NEAR_GRADES = 1
MOST_BANK_WORDS = 8
_CANDIDATES = 40  # enough to leave that many, after what a class has had or outgrown
_EVERYDAY = 5.3  # on the Zipf scale: about the 500 commonest words, which no passage needs taught
_LONGEST_TERM = 4  # words, as in `order of operations`


@dataclass(frozen=True)
class ClassWord:
    """A word of a class's rounds, and how many children have each standing on it."""

    item: Item
    standings: Counter[Knows]
    written: str = ""  # as a passage has it

    @property
    def missed(self) -> int:
        return self.standings[Knows.NOT_YET]

    @property
    def settled(self) -> int:
        return self.missed + self.standings[Knows.PARTLY] + self.standings[Knows.WELL]

    @property
    def unsettled(self) -> int:
        return self.standings[Knows.UNSETTLED]

    @property
    def standing(self) -> str:
        return f"missed by {self.missed} of {self.settled}" if self.settled else "no scores yet"


@dataclass(frozen=True)
class Lesson:
    """A graded passage, and the bank's senses that it uses, the most worth teaching first."""

    why: Why
    in_bank: list[bank.Sense]

    @classmethod
    def of(cls, why: Why) -> Self:
        """This runs an encoder, which `fit` then does not need."""
        return cls(why, _in_bank(why.profile) if why.passage.language == "en" else [])


@dataclass(frozen=True)
class Fit:
    """A graded passage, with the class's words that it uses and the bank's to teach before it."""

    why: Why
    used: list[ClassWord]
    to_teach: list[bank.Sense]

    @property
    def missed(self) -> list[ClassWord]:
        return [word for word in self.used if word.missed]


def class_words(book: Gradebook, rounds: Sequence[Round]) -> dict[str, ClassWord]:
    """The words of `rounds`. Each child counts by the last of them that asked them the word."""
    items: dict[str, Item] = {}
    standings: dict[str, dict[int, Knows]] = defaultdict(dict)
    for given in rounds:
        plan = RoundPlan(book, given.id)
        items |= plan.items
        for child, known in plan.knowledge.items():
            for word, standing in known.items():
                if standing != Knows.NOT_ASKED:
                    standings[word][child.id] = standing
    return {w: ClassWord(item, Counter(standings[w].values())) for w, item in items.items()}


def fit(lesson: Lesson, taught: Mapping[str, ClassWord], grade: int | None) -> Fit:
    """What `lesson` holds for a class of `grade` that has had the words `taught`."""
    why = lesson.why
    if why.passage.language != "en":
        return Fit(why, [], [])  # rounds and the bank are English, and Turkish `at` is a horse
    terms = _terms(why.profile)
    used = [
        replace(word, written=" ".join(part.written for part in uses[0]))
        for word in taught.values()
        if (uses := [use for name in _names(word.item) for use in terms.get(name, ())])
    ]
    had = {name for word in taught.values() for name in _names(word.item)}
    to_teach = [
        sense
        for sense in lesson.in_bank
        if tuple(words(sense.word)) not in had and (grade is None or not _is_outgrown(sense, grade))
    ]
    return Fit(why, sorted(used, key=lambda word: -word.missed), to_teach[:MOST_BANK_WORDS])


def suitability(found: Fit, grade: int | None) -> tuple[int, int, int]:
    """A sort key: near the class's `grade` first, then by the misses that a passage goes over."""
    distance = found.why.grade if grade is None else abs(found.why.grade - grade)
    too_far = 0 if grade is None else max(0, distance - NEAR_GRADES)
    return too_far, -sum(word.missed for word in found.used), distance


def _in_bank(profile: Profile) -> list[bank.Sense]:
    found = {
        senses: uses
        for term, uses in _terms(profile).items()
        if len(term) > 1 or uses[0][0].zipf < _EVERYDAY
        # The bank ignores spaces, and `a part` is not `apart`.
        if (senses := bank.senses_of(" ".join(term))) and tuple(words(senses[0].word)) == term
    }
    worth = {s: worth_teaching(max(w.load for w in u[0]), len(u)) for s, u in found.items()}
    best = sorted(worth, key=lambda senses: -worth[senses])[:_CANDIDATES]
    questions = [
        (next(s.text for s in profile.sentences if found[senses][0][-1] in s.words), senses)
        for senses in best
        if len(senses) > 1
    ]
    meant = dict(zip((senses for _, senses in questions), senses_meant(questions), strict=True))
    return [meant.get(senses, senses[0]) for senses in best]


def senses_meant(questions: Sequence[Question]) -> list[bank.Sense]:
    """For each sentence, the sense of its word whose definitions are most like it."""
    cosines = likeness(questions) if questions else []
    return [s[row.index(max(row))] for (_, s), row in zip(questions, cosines, strict=True)]


def _is_outgrown(sense: bank.Sense, grade: int) -> bool:
    """The bank's last band stays, as it is the most that the bank has for an older class."""
    return sense.grades != bank.GRADES[-1] and int(sense.grades[-1]) < grade


def _names(item: Item) -> list[Term]:
    return [tuple(words(name)) for name in (item.word, item.base) if name]


def _terms(profile: Profile) -> dict[Term, list[Use]]:
    """The uses of each word and phrase of the passage, under all that it may be a form of."""
    terms = defaultdict(list)
    for sentence in profile.sentences:
        folded = ["".join(words(word.written)) for word in sentence.words]
        for end, last in enumerate(sentence.words):
            for start in range(max(0, end + 1 - _LONGEST_TERM), end + 1):
                use = sentence.words[start : end + 1]
                for root in _roots(folded[end], last.lemma):
                    terms[(*folded[start:end], root)].append(use)
    return terms


@functools.lru_cache(maxsize=4096)
def _roots(folded: str, lemma: str) -> tuple[str, ...]:
    """The dictionary has one root a word, `leave` for `leaves`, and the bank knows of `leaf`."""
    in_bank = [sense.word for sense in bank.find(folded)[:1]]
    return tuple(dict.fromkeys("".join(words(root)) for root in (folded, lemma, *in_bank)))
