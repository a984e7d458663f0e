"""The classic readability formulas. docs/readability.md gives their definitions."""

import math
import re
from collections import Counter

from elva.scoring.readability import prose
from elva.scoring.readability.syllables import english_syllables, turkish_syllables

NAMES = ("flesch_kincaid", "atesman", "cetinkaya_uzun", "bezirci_yilmaz")


def formulas(text: str, language: str) -> dict[str, float]:
    values = _turkish(text) if language == "tr" else _english(text)
    return {name: round(value, 2) for name, value in values.items()}


def _english(text: str) -> dict[str, float]:
    # A compound or a number is one word.
    counts = [english_syllables(word) for word in re.findall(r"\w+(?:[-'.,]\w+)*", text)] or [0]
    per_word, per_sentence = sum(counts) / len(counts), len(counts) / len(prose.sentences(text))
    return {"flesch_kincaid": 0.39 * per_sentence + 11.8 * per_word - 15.59}


def _turkish(text: str) -> dict[str, float]:
    counts = [turkish_syllables(word) for word in prose.prose_words(text)]
    sentences = len(prose.sentences(text))
    per_word, per_sentence = sum(counts) / len(counts), len(counts) / sentences
    sized = Counter(min(count, 6) for count in counts)
    load = (0.84 * sized[3] + 1.5 * sized[4] + 3.5 * sized[5] + 26.25 * sized[6]) / sentences
    return {
        "atesman": 198.825 - 40.175 * per_word - 2.610 * per_sentence,
        "cetinkaya_uzun": 118.823 - 25.987 * per_word - 0.971 * per_sentence,
        "bezirci_yilmaz": math.sqrt(per_sentence * load),
    }
