"""What is known of single words, to mend a text by: whether they exist, and how they are cased."""

import functools
import json
import math
import re

from elva import hub

WORD = r"[^\W\d_]+"
NATIONALITIES = ("an", "ish", "ese", "french", "greek")  # as they end
# British spellings, and endings that any word may take.
_VARIANTS = (
    ("our", "or"),
    (r"is(?=e|ing|ation)", "iz"),
    (r"tre(?=s?$)", "ter"),
    ("ll", "l"),
    (r"(?<=...)(less|ness|ful|ly)$", ""),
)
_RARE = 7000
_LONGEST_PIECE, _UNKNOWN_LETTER = 16, -20.0


def lower(text: str, language: str) -> str:
    """Lower case, with Turkish I as ı and İ as i."""
    return (text.replace("I", "ı") if language == "tr" else text).replace("İ", "i").lower()


def capitalised(word: str, language: str) -> str:
    """`word` with its first letter as a capital, which for Turkish i is İ."""
    first = word[:1].replace("i", "İ") if language == "tr" else word[:1]
    return first.upper() + word[1:]


def is_english(word: str) -> bool:
    """Whether the lower-case `word` is in the dictionary, or is a variant of one that is."""
    known = _dictionary()
    return word in known or any(re.sub(*change, word) in known for change in _VARIANTS)


def turkish_frequency(word: str) -> float:
    """How common the lower-case `word` is on the Zipf scale, or 0 if it is unknown."""
    from wordfreq import zipf_frequency

    return zipf_frequency(word, "tr")


def is_common(word: str) -> bool:
    """Whether the encoder's vocabulary has `word` whole, cased as it is."""
    return f"▁{word}" in _pieces()


def likelihood(word: str) -> float:
    """The log probability of `word`, cased as it is, by its likeliest pieces."""
    pieces, text = _pieces(), f"▁{word}"
    best = [0.0]
    for end in range(1, len(text) + 1):
        starts = range(max(0, end - _LONGEST_PIECE), end)
        known = max(best[start] + pieces.get(text[start:end], -math.inf) for start in starts)
        best.append(max(known, best[-1] + _UNKNOWN_LETTER))
    return best[-1]


def is_rare_english(word: str) -> bool:
    """Whether `word` is seldom in lower case, as names are, and is no verb or adverb."""
    return not re.search("...(ed|ing|ly)$", word) and _dictionary().get(word, _RARE) < _RARE


def is_name(word: str, language: str) -> bool:
    """Whether the lower-case `word` is usually written with a capital."""
    name = capitalised(word, language)
    lean = likelihood(name) - likelihood(word)
    if language == "tr":
        return lean > 4 or bool(re.search("[qwx]", word))
    if language != "en" or len(word) == 1 or re.search("['’]", word):
        return word == "i"
    if not is_english(word):
        return True
    is_nationality = word.endswith(NATIONALITIES)
    return (
        is_common(name) and lean > -0.8 and (is_rare_english(word) or is_nationality and lean > 0)
    )


@functools.cache
def _dictionary() -> dict[str, int]:
    """Each English word, with how often film subtitles have it.

    wordfreq will not do for this: it also lists fragments and slips, such as `tion` and `longterm`.
    """
    from spellchecker import SpellChecker

    return dict(SpellChecker(language="en").word_frequency.dictionary)


@functools.cache
def _pieces() -> dict[str, float]:
    """The built-in grader's tokenizer is a unigram model of cased text in both languages."""
    tokenizer = json.loads((hub.fetch(hub.MINILM) / "tokenizer.json").read_bytes())
    return dict(tokenizer["model"]["vocab"])
