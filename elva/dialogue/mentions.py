"""Find the list word that a sentence is about, wherever it stands and however it was heard."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from elva.dialogue import cues
from elva.dialogue.cues import PATTER
from elva.dialogue.prompts import likeness
from elva.text import is_form_of, words
from elva.words.items import Item

LIKE = 66  # the likeness that is enough where a list word is expected
_VERY_LIKE = 82  # and anywhere else
_NEARLY = 80  # and for two common words, where a list word is expected
_PLAIN = 90
_LONGEST = 4  # tokens
_LEADS_TO_A_WORD = re.compile(
    r"\b((?<!\ba )word|word is|one is|siguiente es|does|what is|whats|how about"
    r"|what about|define|explain|use|using"
    r"|meaning of|definition of|sentence (with|for)|palabra( es)?|significa|decir|que es|usa"
    r"|(oracion|frase) con)( an?| to| the| una?)?$"
)
_BEFORE_THE_LAST = frozenset("with about hear have of for is says con".split())
_FOLLOWS_A_WORD = re.compile(r"(means?|in(to)? an? sentence|en una)\b")


@dataclass(frozen=True)
class Mention:
    """Tokens `start:end` of a sentence, which are `word`, or an unknown word if that is empty."""

    word: str
    start: int
    end: int
    likeness: float = 0

    @property
    def plain(self) -> bool:
        """Whether it was heard clearly."""
        return self.likeness >= _PLAIN


class WordList:
    """The words that may be asked. Given items, it knows their Spanish forms too."""

    def __init__(self, known: Collection[str]) -> None:
        given = known if isinstance(known, Mapping) else {}
        self.items: dict[str, Item] = {w: given.get(w) or Item(w, ()) for w in known if words(w)}
        self._spelt = {word: words(word) for word in self.items}
        self._found: dict[tuple[str, ...], list[Mention]] = {}

    def is_used(self, word: str, text: str) -> bool:
        """Whether `text` has `word` in any form."""
        return word in self.items and any(self.items[word].mentions(words(text)))

    def subject(self, tokens: Sequence[str], prefer: Mapping[str, float]) -> Mention | None:
        """The word that `tokens` are about. `prefer` tips the balance where they have several."""
        best: dict[str, tuple[float, Mention]] = {}
        if (key := tuple(tokens)) not in self._found:  # each sentence is read several times
            self._found[key] = list(self._mentions(tokens))
        for mention in self._found[key]:
            placed = _is_expected(tokens, mention.start, mention.end)
            rank = (
                mention.likeness
                + (20 if mention.plain else 8) * placed
                + prefer.get(mention.word, 0)
            )
            rank += mention.end - mention.start + mention.start / 100  # `food chain`, not `food`
            earlier = best.get(mention.word)
            if not earlier or (mention.plain, rank) > (earlier[1].plain, earlier[0]):
                best[mention.word] = rank, mention
        if not best:
            return _unknown(tokens)
        (rank, first), *others = sorted(best.values(), key=lambda each: -each[0])
        apart = (r for r, m in others if m.end <= first.start or first.end <= m.start)
        rival = max(apart, default=0) > rank - 5
        return Mention(first.word, first.start, first.end, LIKE) if rival else first

    def nearest(self, tokens: Sequence[str], among: Collection[str]) -> str:
        """The word `among` these that something early in `tokens` sounds like, if any does."""
        alike = [(likeness(run, word), word) for word in among for run in runs(tokens[:5])]
        score, word = max(alike, default=(0, ""))
        return word if score >= LIKE else ""

    def _mentions(self, tokens: Sequence[str]) -> Iterator[Mention]:
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + _LONGEST, len(tokens)) + 1):
                run, common = tokens[start:end], sum(t in PATTER for t in tokens[start:end])
                expected = _is_expected(tokens, start, end)
                may_be_misheard = common <= 1 and len(run) <= 3 and not cues.points_back(run[-1])
                for word, item in self.items.items():
                    if common == len(run):  # a list may hold `describe`, or `sentence`
                        if (expected or len(run) > 1) and list(run) == self._spelt[word]:
                            yield Mention(word, start, end, _PLAIN)
                        elif expected and (score := _as_two_common_words(run, word)):
                            yield Mention(word, start, end, score)
                    elif score := _as_written(run, self._spelt[word], item):
                        yield Mention(word, start, end, score)
                    elif may_be_misheard:
                        score = likeness(" ".join(run), word)
                        if score >= (LIKE if expected else _VERY_LIKE):
                            yield Mention(word, start, end, min(score, _PLAIN - 1))


def runs(tokens: Sequence[str]) -> list[str]:
    """The short runs of `tokens` that could be a misheard word: "my great", for `migrate`."""
    found = (tokens[start : start + n] for start in range(len(tokens)) for n in (1, 2, 3))
    kept = (" ".join(run) for run in found if len(run) == 2 or not PATTER.issuperset(run))
    return [run for run in kept if not cues.task_of(run)[0]]


def _as_written(run: Sequence[str], own: list[str], item: Item) -> float:
    if "".join(run) == "".join(own):
        return 100
    if len(run) == len(own) and item.is_used_in(run):
        return 95
    if len(run) == len(own) == 1 and is_form_of(run[0], own[0]):
        return _VERY_LIKE
    return _VERY_LIKE if " ".join(run) in item.spanish else 0


def _as_two_common_words(run: Sequence[str], word: str) -> float:
    """Such as "my great", for `migrate`."""
    score = likeness(" ".join(run), word) if len(run) == 2 else 0
    return min(score, _PLAIN - 1) if score >= _NEARLY else 0


def _is_expected(tokens: Sequence[str], start: int, end: int) -> bool:
    return _is_placed(tokens, start, end) or _stands_out(tokens, start, end)


def _is_placed(tokens: Sequence[str], start: int, end: int) -> bool:
    """Whether these tokens stand where a word that is asked about does."""
    before, after = " ".join(tokens[:start]), " ".join(tokens[end:])
    return bool(_LEADS_TO_A_WORD.search(before) or _FOLLOWS_A_WORD.match(after))


def _stands_out(tokens: Sequence[str], start: int, end: int) -> bool:
    """Whether these tokens are said alone or begin a definition, and are not praise or a task."""
    phrase, own = " ".join([*tokens[:start], "@", *tokens[end:]]), " ".join(tokens[start:end])
    ends_question = end == len(tokens) and own in PATTER and tokens[start - 1] in _BEFORE_THE_LAST
    alone = cues.opens_with_word(phrase) or ends_question
    return alone and not cues.praises(own) and cues.task_of(own)[0] != "sentence"


def _unknown(tokens: Sequence[str]) -> Mention | None:
    rare = [index for index, token in enumerate(tokens) if token not in PATTER]
    for index in rare:
        if _is_placed(tokens, index, index + 1):
            return Mention("", index - (index - 1 in rare), index + 1 + (index + 1 in rare))
    return None
