"""How common a word is, and its dictionary form, in English and Turkish."""

import bisect
import functools
import math

import simplemma
import wordfreq

RARE_BELOW = 4.0  # on the Zipf scale: under ten uses in a million words
_CACHED_WORDS = 100_000


@functools.lru_cache(maxsize=_CACHED_WORDS)
def lemma(word: str, language: str) -> str:
    """The dictionary form of a lower-case `word`. That of a well-known name has a capital."""
    return simplemma.lemmatize(word, language)


def is_known(word: str, language: str) -> bool:
    """Whether the dictionary has `word`, which a misspelling or a noise is not."""
    return simplemma.is_known(word, language)


@functools.lru_cache(maxsize=_CACHED_WORDS)
def zipf(word: str, language: str) -> float:
    """log10 of uses in a billion words, for a lower-case `word` or its dictionary form."""
    root = lemma(word, language)
    own = max(wordfreq.zipf_frequency(form, language) for form in {word, root})
    return max(own, _turkish_family(root)) if language == "tr" else own


def _turkish_family(root: str) -> float:
    """A Turkish word's uses are spread over its endings: `tırman` itself is hardly ever seen."""
    listed, frequency = _turkish_words(), wordfreq.get_frequency_dict("tr")
    forms = listed[bisect.bisect_left(listed, root) : bisect.bisect_left(listed, f"{root}\uffff")]
    return math.log10(1e9 * sum(frequency[form] for form in forms)) if forms else 0


@functools.cache
def _turkish_words() -> list[str]:
    return sorted(wordfreq.get_frequency_dict("tr"))
