"""The built-in word bank: school words with their senses. `elva/data/bank` has a file a letter."""

import functools
import re
import string
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

from elva.records import TASKS
from elva.text import fold, headword, words
from elva.words.items import Item, Sample

FOLDER = Path(__file__).parent.parent / "data" / "bank"
SUBJECTS = ("academic", "science", "social studies", "mathematics")
GRADES = ("K-1", "2-3", "4-5")
LANGUAGES = ("en", "es")
PARTS = ("noun", "verb", "adjective", "adverb", "preposition", "conjunction")

# An ending, what it may stand for, and the parts of speech that take it: `evening` is not `even`.
_ENDINGS = (
    ("(?<!s)s", ("",), ("noun", "verb")),
    ("(?<=[sxzho])es", ("",), ("noun", "verb")),
    ("ies", ("y",), ("noun", "verb")),
    ("ves", ("f", "fe"), ("noun",)),
    ("ices", ("ex", "ix"), ("noun",)),
    ("(?<=[sx])es", ("is",), ("noun",)),
    ("i", ("us",), ("noun",)),
    ("ae", ("a",), ("noun",)),
    ("eet", ("oot",), ("noun",)),
    ("ied", ("y",), ("verb",)),
    ("ed|ing", ("e", ""), ("verb",)),
    (r"(?<=([bdglmnprt]))\1(ed|ing)", ("",), ("verb",)),
)


@dataclass(frozen=True)
class Sense:
    """One meaning of a word. Only a word's first sense, the most taught, may have samples."""

    word: str
    part: str
    subject: str
    grades: str
    definitions: tuple[str, ...]
    example: str
    spanish: tuple[str, ...]
    confused: tuple[str, ...]
    confused_spanish: tuple[str, ...]
    samples: tuple[Sample, ...]


def senses_of(word: str) -> tuple[Sense, ...]:
    """The senses of a word, however it was cased or hyphenated. Empty if the bank lacks it."""
    key = _key(headword(word))
    return _page(key[0]).get(key, ()) if key and key[0] in string.ascii_lowercase else ()


@functools.lru_cache(maxsize=1024)
def find(written: str) -> tuple[Sense, ...]:
    """Like `senses_of`, but also for an inflection, which has only the senses that take it."""
    word = re.sub(r"^(an?|the) ", "", " ".join(words(headword(written))))
    if senses := senses_of(word):
        return senses
    for ending, stems, parts in _ENDINGS:
        if found := re.search(f"(?:{ending})$", word):
            for stem in stems:
                senses = senses_of(word[: found.start()] + stem)
                if fitting := tuple(sense for sense in senses if sense.part in parts):
                    return fitting
    return senses_of(f"{word}s") if " " in word else ()  # `quotation mark`


def near_spelling(word: str) -> str | None:
    """The bank's word that this one may be a slip for."""
    key = _key(word)
    if len(key) < 4 or key[0] not in string.ascii_lowercase:
        return None
    page, slips = _page(key[0]), 1 if len(key) < 7 else 2
    near = process.extractOne(
        key, list(page), scorer=DamerauLevenshtein.distance, score_cutoff=slips
    )
    return page[near[0]][0].word if near else None


def entries() -> Iterator[tuple[Sense, ...]]:
    """Every word's senses, in alphabetical order."""
    for letter in string.ascii_lowercase:
        page = _page(letter)
        yield from (page[key] for key in sorted(page))


def as_item(senses: Sequence[Sense]) -> Item:
    """An item that accepts any of these senses of one word."""
    return Item(
        word=senses[0].word,
        definitions=tuple(text for sense in senses for text in sense.definitions),
        examples=tuple(sense.example for sense in senses),
        spanish=tuple(dict.fromkeys(fold(form) for sense in senses for form in sense.spanish)),
        written=tuple(sample for sense in senses for sample in sense.samples),
    )


def _key(word: str) -> str:
    return "".join(words(word))  # `rain forest` is `rainforest`


@functools.cache
def _page(letter: str) -> dict[str, tuple[Sense, ...]]:
    path = FOLDER / f"{letter}.toml"
    tables = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return {
        _key(word): tuple(_sense(word, fields) for fields in senses)
        for word, senses in tables.items()
    }


def _sense(word: str, fields: dict[str, Any]) -> Sense:
    samples = tuple(
        Sample(task, text, score)
        for language in LANGUAGES
        for task in TASKS
        for score, texts in enumerate(fields.get(language, {}).get(task, ()))
        for text in texts
    )
    described: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in fields.items()
        if name not in LANGUAGES
    }
    return Sense(word=word, samples=samples, **described)
