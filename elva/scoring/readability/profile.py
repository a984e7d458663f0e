"""A passage's sentences and words, measured without a model."""

import math
from collections import Counter
from dataclasses import dataclass

from elva.scoring.readability import prose, rarity

_RAREST, _COMMONEST = 2.0, 6.0  # beyond these, frequency says no more about a child's knowledge
_SHORTEST_TAUGHT = 3  # letters


@dataclass(frozen=True)
class Word:
    """One use of a word. A name has the `zipf` of the commonest words, as it need not be known."""

    written: str
    lemma: str
    zipf: float

    @property
    def is_rare(self) -> bool:
        return self.zipf < rarity.RARE_BELOW

    @property
    def load(self) -> float:
        """What it asks of a reader: 1 for the commonest words, and up to 5 for the rarest."""
        return 1 + _COMMONEST - min(max(self.zipf, _RAREST), _COMMONEST)


@dataclass(frozen=True)
class Sentence:
    text: str
    words: tuple[Word, ...]

    @property
    def pieces(self) -> list[tuple[str, bool]]:
        """All of `text` in order, and whether each piece is a rare word."""
        pieces, rest = [], self.text
        for word in self.words:
            before, _, rest = rest.partition(word.written)
            pieces += [(before, False), (word.written, word.is_rare)]
        return [*pieces, (rest, False)]

    @property
    def load(self) -> float:
        return sum(word.load for word in self.words)


@dataclass(frozen=True)
class Profile:
    language: str
    sentences: tuple[Sentence, ...]

    @property
    def words(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence.words]

    @property
    def sentence_length(self) -> float:
        """Words in the average sentence."""
        return len(self.words) / len(self.sentences)

    @property
    def rare_percent(self) -> float:
        words = self.words
        return 100 * sum(word.is_rare for word in words) / len(words)

    def hardest_sentences(self, most: int = 3) -> list[Sentence]:
        """The longest and rarest first, and no more than a third of them all."""
        ranked = sorted(self.sentences, key=lambda sentence: -sentence.load)
        return ranked[: min(most, math.ceil(len(ranked) / 3))]

    def to_teach(self, most: int = 8) -> list[str]:
        """The rare words that matter most, in English in their dictionary form."""
        rare = [w for w in self.words if w.is_rare and len(w.lemma) >= _SHORTEST_TAUGHT]
        uses, first = Counter(w.lemma for w in rare), {w.lemma: w for w in reversed(rare)}
        real = [first[root] for root in uses if rarity.is_known(root, self.language)]
        real.sort(key=lambda word: -worth_teaching(word.load, uses[word.lemma]))
        # The dictionary gives a Turkish verb as a bare stem, which is not how a word is cited.
        return [
            word.lemma if self.language == "en" else prose.lower(word.written, self.language)
            for word in real[:most]
        ]


def worth_teaching(load: float, uses: int) -> float:
    """Higher for a rarer word, and for one that the passage keeps coming back to."""
    return load * math.sqrt(uses)


def profile(text: str, language: str) -> Profile:
    """The profile of a tidied `text`. As in its grade, a repeated sentence counts once."""
    split = {s: prose.prose_words(s) for s in prose.sentences(prose.without_repeats(text))}
    plain = {word for words in split.values() for word in words if word[0].islower()}
    inside = {word.partition("'")[0] for words in split.values() for word in words[1:]}

    def measured(written: str) -> Word:
        lower = prose.lower(written, language)
        root, stem = rarity.lemma(lower, language), written.partition("'")[0]
        # A capital that only ever opens a sentence tells nothing, so the dictionary decides.
        is_name = lower not in plain and (
            stem in inside or not rarity.is_known(prose.lower(stem, language), language)
        )
        if is_name or root[0].isupper():
            return Word(written, root, _COMMONEST)
        return Word(written, root, rarity.zipf(lower, language))

    known = {written: measured(written) for written in {w for ws in split.values() for w in ws}}
    sentences = (Sentence(s, tuple(known[w] for w in ws)) for s, ws in split.items() if ws)
    return Profile(language, tuple(sentences))
