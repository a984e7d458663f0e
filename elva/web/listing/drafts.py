"""A word as the editor holds it, to and from an item."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from elva.errors import InputError
from elva.intake.word_lists import MAX_SAMPLES
from elva.text import fold, headword, words
from elva.web.listing import pictures
from elva.words import bank
from elva.words.items import Item, ItemBank, Sample
from elva.words.lookup import bank_item

MAX_WORDS = 200
_Line = Annotated[str, msgspec.Meta(max_length=1_000)]
_Lines = Annotated[tuple[_Line, ...], msgspec.Meta(max_length=50)]


@dataclass(frozen=True)
class Draft:
    """`senses` are places among the bank's senses of `word`. `picture` is from `pictures.save`."""

    word: Annotated[str, msgspec.Meta(max_length=100)]
    definitions: _Lines = ()
    examples: _Lines = ()
    spanish: _Lines = ()
    senses: tuple[int, ...] = ()
    picture: str = ""
    picture_description: _Line = ""
    samples: Annotated[tuple[Sample, ...], msgspec.Meta(max_length=MAX_SAMPLES)] = ()


def shown(
    folder: Path, item: Item, senses: Sequence[bank.Sense] | None = None, problem: str = ""
) -> dict[str, Any]:
    """The draft of `item`, with the bank's senses to choose from and any `problem` to mention.

    `senses` are those that it draws on. By default they are told from its text.
    """
    known, picture = bank.find(item.word), ""
    if senses is None:
        senses = [sense for sense in known if _draws_on(item, sense)]
    try:
        picture = item.picture and pictures.save(folder, Path(item.picture))
    except InputError as error:
        problem = f"Its picture is left out. {error}"
    accented = {fold(form): form for sense in known for form in sense.spanish}
    draft = Draft(
        *(item.word, item.definitions, item.examples),
        tuple(accented.get(form, form) for form in item.spanish),
        tuple(place for place, sense in enumerate(known) if sense in senses),
        *(picture, item.picture_description, item.samples),
    )
    choices = [
        {
            "part": s.part,
            "definitions": s.definitions,
            "examples": [s.example],
            "spanish": s.spanish,
        }
        for s in known
    ]
    return {**msgspec.to_builtins(draft), "choices": choices, "problem": problem}


def all_shown(folder: Path, items: Iterable[Item]) -> list[dict[str, Any]]:
    """As `shown`, for each of `items` in the results `folder`."""
    return [shown(folder, item) for item in items]


def items_of(folder: Path, sent: object) -> ItemBank:
    """The items that the editor has `sent`, for the results `folder`."""
    try:
        drafts = msgspec.convert(sent, list[Draft])
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"The list cannot be saved: {error}.") from error
    if not 0 < len(drafts) <= MAX_WORDS:
        raise InputError(f"A list needs 1 to {MAX_WORDS} words, and this has {len(drafts)}.")
    items: ItemBank = {}
    for item in (_item(folder, draft) for draft in drafts):
        if items.setdefault(item.word, item) is not item:
            raise InputError(f"The list has “{item.word}” twice. Remove one.")
    return items


def _item(folder: Path, draft: Draft) -> Item:
    word, known = headword(draft.word), bank.find(draft.word)
    if not words(word):
        raise InputError(f"“{draft.word}” is not a word.")
    item = Item(
        word,
        _tidy(draft.definitions),
        _tidy(draft.examples),
        _tidy(map(fold, draft.spanish)),
        draft.picture and str(pictures.find(folder, draft.picture)[0]),
        " ".join(draft.picture_description.split()),
        draft.samples,
    )
    if not item.definitions:
        raise InputError(f"“{word}” needs a definition.")
    if not known:
        return item
    chosen = (sense for place, sense in enumerate(known) if place in draft.senses)
    written = tuple(sample for sense in chosen for sample in sense.samples)
    return replace(item, written=written, base=bank_item(word, known).base)


def _tidy(lines: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(" ".join(line.split()) for line in lines if words(line)))


def _draws_on(item: Item, sense: bank.Sense) -> bool:
    if sense.samples:
        return sense.samples[0] in item.written
    return sense.example in item.examples or not set(sense.definitions).isdisjoint(item.definitions)
