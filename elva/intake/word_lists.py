"""Read the table that describes a teacher's words."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from elva import files
from elva.errors import InputError
from elva.records import SCORES, TASKS
from elva.tables import Row, find_column, key_of, read_tables
from elva.text import fold, headword, words
from elva.words.bank import as_item, senses_of
from elva.words.items import Item, ItemBank, Sample

BUILT_IN = Path(__file__).parent.parent / "data" / "items.csv"
MAX_SAMPLES = 200

_WORD = ("word", "targetword", "term", "question", "item", "vocabulary", "palabra")
_DEFINITION = r"(accepted)?(definitions?|meanings?|definicion)\d*"
_EXAMPLE = r"(examples?|examplesentences?|sentences?|ejemplo)\d*"


def load_items(*paths: str | Path) -> ItemBank:
    """The built-in bank, or the user's tables. Rows that name one word are merged."""
    bank: ItemBank = {}
    first_seen: dict[str, str] = {}
    for path in paths or (BUILT_IN,):
        if Path(path).suffix == ".txt" and (listed := _bare(Path(path))):
            bank |= listed
            continue
        wanted = "a `word` column and a `definition` column"
        for table in read_tables(Path(path), _is_header, wanted):
            for row in table:
                item = _read_item(row)
                if path is BUILT_IN:
                    item = _completed(item, row.at(row.table.column(("sense",))))
                first_seen.setdefault(item.word, row.place)
                bank[item.word] = _merged(bank[item.word], item) if item.word in bank else item
    for word, item in bank.items():
        if not item.definitions:
            raise InputError(f"{first_seen[word]}: {word!r} has no definition.")
        if len(item.samples) > MAX_SAMPLES:
            raise InputError(f"{word!r} has over {MAX_SAMPLES} samples. Use `elva train` instead.")
    return bank


def _bare(path: Path) -> ItemBank:
    """The bank's items, if the file holds nothing but its words."""
    text = files.decode(files.read_bytes(path), str(path))
    found = [senses_of(word) for word in re.split(r"[,\n]", text) if word.strip()]
    return {senses[0].word: as_item(senses) for senses in found} if all(found) else {}


def _completed(item: Item, numbers: str) -> Item:
    supplied = as_item([senses_of(item.word)[int(n) - 1] for n in numbers.split("|")])
    spanish = tuple(dict.fromkeys(item.spanish + supplied.spanish))
    return replace(item, spanish=spanish, written=supplied.written)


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
