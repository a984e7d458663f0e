"""The built-in word bank: school words with their senses. `elva/data/bank` has a file a letter."""

import functools
import string
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elva.records import TASKS
from elva.text import fold, headword, words
from elva.words.items import Item, Sample

FOLDER = Path(__file__).parent.parent / "data" / "bank"
SUBJECTS = ("academic", "science", "social studies", "mathematics")
GRADES = ("K-1", "2-3", "4-5")
LANGUAGES = ("en", "es")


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
    key = " ".join(words(headword(word)))
    return _page(key[0]).get(key, ()) if key and key[0] in string.ascii_lowercase else ()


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


@functools.cache
def _page(letter: str) -> dict[str, tuple[Sense, ...]]:
    path = FOLDER / f"{letter}.toml"
    tables = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return {
        " ".join(words(word)): tuple(_sense(word, fields) for fields in senses)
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
