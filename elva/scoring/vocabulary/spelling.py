"""A second reading of an answer, with what is no word of either language spelt as it was meant."""

import functools
from dataclasses import replace

from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

from elva import hub
from elva.scoring.vocabulary.answers import Answer
from elva.text import words
from elva.words.glosses import is_spanish
from elva.words.items import Item

_LIKENESS = 0.6
_EVERYDAY = 5_000  # words


def respelt(answer: Answer) -> Answer | None:
    """None if there is nothing to mend."""
    tokens, expected = answer.plain.split(), _expected(answer.item)
    marked = zip(tokens, answer.item.mentions(tokens), strict=True)
    mended = [token if is_target else _mended(token, expected) for token, is_target in marked]
    return replace(answer, text=" ".join(mended)) if mended != tokens else None


def _mended(token: str, expected: tuple[str, ...]) -> str:
    english, everyday = _english()
    if not token.isalpha() or token in english or token in expected or is_spanish(token):
        return token
    near = process.extractOne(
        token, expected, scorer=DamerauLevenshtein.normalized_similarity, score_cutoff=_LIKENESS
    ) or process.extractOne(token, everyday, scorer=DamerauLevenshtein.distance, score_cutoff=1)
    return near[0] if near else token


@functools.lru_cache(maxsize=256)
def _expected(item: Item) -> tuple[str, ...]:
    """The words that a right answer is likely to hold."""
    credited = (sample.text for sample in item.written if sample.score)
    texts = (item.word, *item.spanish, *item.definitions, *item.examples, *credited)
    return tuple(dict.fromkeys(word for text in texts for word in words(text)))


@functools.cache
def _english() -> tuple[frozenset[str], list[str]]:
    """BERT's whole words, which it lists from the commonest down, and the first of them."""
    listed = (hub.fetch(hub.BERT) / "vocab.txt").read_text(encoding="utf-8").split()
    whole = [word for word in listed if word.isascii() and word.isalpha()]
    return frozenset(whole), whole[:_EVERYDAY]
