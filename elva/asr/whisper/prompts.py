"""The "previous text" that tells Whisper which word to listen for."""

from collections.abc import Callable

from elva.asr.hints import Hint
from elva.text import words

_LEAD_IN = {
    "en": " Good morning, everybody. Please sit down, and listen to the next one now.",
    "es": " Buenos días a todos. Siéntense, por favor, y escuchen ahora la siguiente.",
}
_INSISTENT = {
    "en": " The word is {0}. Say something with {0}.",
    "es": " La palabra es {0}. Di algo con {0}.",
}
_STEP = 5  # tokens. A batch needs prompts of one length, so each is led in to a multiple of this
_MOST_FORMS = 6
_KEPT = 0.7  # of the plain reading's length


def prompts_for(hint: Hint, language: str) -> list[str]:
    """What to try in turn, until the word is heard. The bare word is the least often echoed."""
    forms = (*hint.spanish[:_MOST_FORMS], hint.word) if language == "es" else (hint.word,)
    bare = f" {', '.join(forms)}."
    if not hint.expected:
        return [bare]
    asked = [f" Use the word {hint.word} in a sentence."] if language == "en" else []
    return [*asked, bare, _INSISTENT[language].format(forms[0])]


def prompt_tokens(prompt: str, language: str, encode: Callable[[str], list[int]]) -> list[int]:
    """`prompt` as tokens, after as much of a neutral lead-in as its own length calls for."""
    own = encode(prompt)[:60]
    return [*encode(_LEAD_IN[language])[len(own) % _STEP - _STEP :], *own]


def obeys(prompt: str, hinted: str, plain: str) -> bool:
    """Whether `hinted` repeats `prompt`, or has its word in the place of much of `plain`."""
    echoed = _triples(prompt) & _triples(hinted) - _triples(plain)
    return bool(echoed) or len(hinted) < _KEPT * len(plain)


def _triples(text: str) -> set[tuple[str, ...]]:
    tokens = words(text)
    return {tuple(tokens[start : start + 3]) for start in range(len(tokens) - 2)}
