"""The words being assessed, and the table that describes them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rapidfuzz.distance import DamerauLevenshtein

from elva.errors import InputError
from elva.records import SCORES, TASKS
from elva.tables import Row, find_column, key_of, read_tables
from elva.text import fold, headword, is_form_of, words

BUILT_IN = Path(__file__).parent.parent / "data" / "items.csv"
MAX_SAMPLES = 200

RUBRIC = {
    "definition": ("Wrong, vague or circular", "Part of the meaning", "Core meaning or a synonym"),
    "sentence": (
        "Wrong sense, word missing, or an empty frame",
        "Correct but generic",
        "The context shows the meaning",
    ),
}

_WORD = ("word", "targetword", "term", "question", "item", "vocabulary", "palabra")
_DEFINITION = r"(accepted)?(definitions?|meanings?|definicion)\d*"
_EXAMPLE = r"(examples?|examplesentences?|sentences?|ejemplo)\d*"


@dataclass(frozen=True)
class Sample:
    """An answer that shows what earns a score."""

    task: str
    text: str
    score: int


@dataclass(frozen=True)
class Item:
    word: str
    definitions: tuple[str, ...]
    examples: tuple[str, ...] = ()
    spanish: tuple[str, ...] = ()
    picture: str = ""
    picture_description: str = ""
    samples: tuple[Sample, ...] = ()

    def references(self, task: str) -> tuple[str, ...]:
        """What an answer is compared with."""
        if task == "definition":
            return self.definitions
        described = (self.picture_description,) if self.picture_description else ()
        return (*described, *self.examples) or tuple(
            f"{self.word} means {definition}" for definition in self.definitions
        )

    def mentions(self, tokens: Sequence[str], *, exact: bool = False) -> list[bool]:
        """Which folded tokens are the word: in any form, in Spanish, or slightly misspelt."""
        marked = [False] * len(tokens)
        for parts in map(words, (self.word,) if exact else (self.word, *self.spanish)):
            for start in range(len(tokens) - len(parts) + 1):
                pairs = zip(tokens[start:], parts, strict=False)
                if all(t == p if exact else _resembles(t, p) for t, p in pairs):
                    marked[start : start + len(parts)] = [True] * len(parts)
        return marked

    def is_used_in(self, tokens: Sequence[str]) -> bool:
        """Stricter than `mentions`: only the word and its inflections, as in edited prose."""
        *before, last = words(self.word)
        stems = (last, last.removesuffix("e"), last + last[-1], last.removesuffix("y") + "i")
        forms = {last, f"{last}s", *(stem + end for stem in stems for end in ("es", "ed", "ing"))}
        return any(
            token in forms and list(tokens[max(0, index - len(before)) : index]) == before
            for index, token in enumerate(tokens)
        )


ItemBank = dict[str, Item]


def restore_item(stored: dict[str, Any]) -> Item:
    """An item from its JSON form."""
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
    fields["samples"] = tuple(Sample(**sample) for sample in stored.get("samples", ()))
    return Item(**fields)


def _resembles(token: str, word: str) -> bool:
    slips = 0 if len(word) < 5 else 1 if len(word) < 11 else 2
    misspelt = len(token) >= len(word) and token[:1] == word[:1]
    return is_form_of(token, word) or (
        misspelt and DamerauLevenshtein.distance(token, word, score_cutoff=slips) <= slips
    )


def find_word(items: ItemBank, written: str) -> str | None:
    """The bank's name for a word, however it was cased, accented or hyphenated."""
    if (name := headword(written)) in items:
        return name
    return next((word for word in items if words(word) == words(name)), None)


def load_items(*paths: str | Path) -> ItemBank:
    """The built-in bank, or the user's tables. Rows that name one word are merged."""
    bank: ItemBank = {}
    first_seen: dict[str, str] = {}
    for path in paths or (BUILT_IN,):
        wanted = "a `word` column and a `definition` column"
        for table in read_tables(Path(path), _is_header, wanted):
            for row in table:
                item = _read_item(row)
                first_seen.setdefault(item.word, row.place)
                bank[item.word] = _merged(bank[item.word], item) if item.word in bank else item
    for word, item in bank.items():
        if not item.definitions:
            raise InputError(f"{first_seen[word]}: {word!r} has no definition.")
        if len(item.samples) > MAX_SAMPLES:
            raise InputError(f"{word!r} has over {MAX_SAMPLES} samples. Use `elva train` instead.")
    return bank


def _is_header(headings: Sequence[str]) -> bool:
    described = any(re.fullmatch(f"{_DEFINITION}|{_EXAMPLE}", key_of(h)) for h in headings)
    return described and find_column(headings, _WORD) is not None


def _read_item(row: Row) -> Item:
    def listed(pattern: str) -> tuple[str, ...]:
        columns = (i for i, h in enumerate(row.table.headings) if re.fullmatch(pattern, key_of(h)))
        parts = (part for column in columns for part in re.split(r"[|\n]", row.at(column)))
        return tuple(dict.fromkeys(" ".join(part.split()) for part in parts if words(part)))

    word = headword(row.at(row.table.column(_WORD)))
    if not words(word):
        raise InputError(f"{row.place} has no word.")
    picture = row.at(row.table.column(("picture", "image"))).replace("\\", "/")
    return Item(
        word=word,
        definitions=listed(_DEFINITION),
        examples=listed(_EXAMPLE),
        spanish=tuple(map(fold, listed("spanish|espanol"))),
        picture=str((row.table.path.parent / picture).resolve()) if picture else "",
        picture_description=" ".join(listed("(picture|image)description")),
        samples=tuple(
            Sample(task, text, score)
            for task in TASKS
            for score in SCORES
            for text in listed(f"{task}samples?{score}")
        ),
    )


def _merged(first: Item, second: Item) -> Item:
    return replace(
        first,
        definitions=tuple(dict.fromkeys(first.definitions + second.definitions)),
        examples=tuple(dict.fromkeys(first.examples + second.examples)),
        spanish=tuple(dict.fromkeys(first.spanish + second.spanish)),
        samples=tuple(dict.fromkeys(first.samples + second.samples)),
        picture=first.picture or second.picture,
        picture_description=first.picture_description or second.picture_description,
    )
