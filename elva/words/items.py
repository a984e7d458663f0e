"""The words being assessed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rapidfuzz.distance import DamerauLevenshtein

from elva.text import headword, is_form_of, words

RUBRIC = {
    "definition": ("Wrong, vague or circular", "Part of the meaning", "Core meaning or a synonym"),
    "sentence": (
        "Wrong sense, word missing, or an empty frame",
        "Correct but generic",
        "The context shows the meaning",
    ),
}


@dataclass(frozen=True)
class Sample:
    """An answer that shows what earns a score."""

    task: str
    text: str
    score: int


@dataclass(frozen=True)
class Item:
    """A word, with what its answers are judged against."""

    word: str
    definitions: tuple[str, ...]
    examples: tuple[str, ...] = ()
    spanish: tuple[str, ...] = ()
    picture: str = ""
    picture_description: str = ""
    samples: tuple[Sample, ...] = ()  # the user's own
    written: tuple[Sample, ...] = ()  # the bank's, which are model-written and count for less
    base: str = ""  # the bank's spelling, where the user wrote another: `leaf` for `leaves`

    def references(self, task: str) -> tuple[str, ...]:
        """What an answer to `task` is compared with."""
        if task == "definition":
            return self.definitions
        described = (self.picture_description,) if self.picture_description else ()
        return (*described, *self.examples) or tuple(
            f"{self.word} means {definition}" for definition in self.definitions
        )

    def mentions(self, tokens: Sequence[str], *, exact: bool = False) -> list[bool]:
        """Which folded tokens are the word: in any form, in Spanish, or slightly misspelt."""
        marked = [False] * len(tokens)
        english = (self.word, self.base) if self.base else (self.word,)
        for parts in map(words, english if exact else (*english, *self.spanish)):
            for start in range(len(tokens) - len(parts) + 1):
                pairs = zip(tokens[start:], parts, strict=False)
                if all(t == p if exact else _resembles(t, p) for t, p in pairs):
                    marked[start : start + len(parts)] = [True] * len(parts)
        return marked

    def is_used_in(self, tokens: Sequence[str]) -> bool:
        """Whether `tokens` have the word or an inflection of it. Stricter than `mentions`."""
        *before, last = words(self.base or self.word)
        stems = (last, last.removesuffix("e"), last + last[-1], last.removesuffix("y") + "i")
        forms = {last, f"{last}s", *(stem + end for stem in stems for end in ("es", "ed", "ing"))}
        forms.add(words(self.word)[-1])
        return any(
            token in forms and list(tokens[max(0, index - len(before)) : index]) == before
            for index, token in enumerate(tokens)
        )


ItemBank = dict[str, Item]


def restore_item(stored: dict[str, Any]) -> Item:
    """The item whose JSON form is `stored`."""
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
    for name in ("samples", "written"):
        fields[name] = tuple(Sample(**sample) for sample in stored.get(name, ()))
    return Item(**fields)


def _resembles(token: str, word: str) -> bool:
    slips = 0 if len(word) < 5 else 1 if len(word) < 11 else 2
    misspelt = len(token) >= len(word) and token[:1] == word[:1]
    return is_form_of(token, word) or (
        misspelt and DamerauLevenshtein.distance(token, word, score_cutoff=slips) <= slips
    )


def find_word(items: ItemBank, written: str) -> str | None:
    """The name in `items` of the word `written`, however it was cased, accented or hyphenated."""
    if (name := headword(written)) in items:
        return name
    return next((word for word in items if words(word) == words(name)), None)
