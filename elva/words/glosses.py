"""Spanish put into English word for word, so that an English encoder can read it."""

import functools
from collections.abc import Sequence
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

_FILE = Path(__file__).parent.parent / "data" / "glosses.txt"
_LONGEST_PHRASE = 3
_CLITICS = {"se": "", "lo": " it", "la": " it", "le": " him", "me": " me", "te": " you"}
_CLITICS |= {"los": " them", "las": " them", "les": " them", "nos": " us"}


def glossed(tokens: Sequence[str]) -> list[str]:
    """The English for folded tokens, longest phrase first. Unknown tokens stay as they are."""
    english: list[str] = []
    start = 0
    while start < len(tokens):
        spans = (tokens[start : start + size] for size in range(_LONGEST_PHRASE, 1, -1))
        phrase = next((span for span in spans if " ".join(span) in _glosses()), [tokens[start]])
        english += _gloss(" ".join(phrase)).split()
        start += len(phrase)
    return english


def is_spanish(token: str) -> bool:
    """Whether the folded `token` is in the Spanish glossary."""
    return token in _glosses()


@functools.lru_cache(maxsize=4096)
def _gloss(spanish: str) -> str:
    glosses = _glosses()
    if spanish in glosses:
        return glosses[spanish]
    for clitic, pronoun in _CLITICS.items():
        verb = spanish.removesuffix(clitic)
        if verb.endswith(("ar", "er", "ir", "ndo")) and verb in glosses:
            return glosses[verb] + pronoun
    if len(spanish) < 6:
        return spanish
    # A misspelling, or another ending of a listed word.
    alike = [known for known in glosses if known[:2] == spanish[:2]]
    slips = 1 if len(spanish) < 9 else 2
    near = process.extractOne(
        spanish, alike, scorer=DamerauLevenshtein.distance, score_cutoff=slips
    )
    return glosses[near[0]] if near else spanish


@functools.cache
def _glosses() -> dict[str, str]:
    lines = (line.split(" = ") for line in _FILE.read_text(encoding="utf-8").splitlines())
    return {form: english for english, forms in lines for form in forms.split(", ")}
