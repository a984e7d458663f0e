"""Find the item that a written word names: on the user's list, or else in the bank."""

import functools
from collections.abc import Iterable
from dataclasses import replace

from elva.records import Response, Status
from elva.text import headword
from elva.words import bank
from elva.words.items import Item, ItemBank, find_word


def listed_name(items: ItemBank, written: str) -> str | None:
    """The name in `items` of the word `written`, though one is inflected: `habitats`, `habitat`."""
    if name := find_word(items, written):
        return name
    senses = bank.find(written)
    if not senses:
        return None
    return next((name for name, item in items.items() if senses[0].word in (name, item.base)), None)


def name_of(items: ItemBank, written: str) -> str | None:
    """The name in `items` of the word `written`, or else the bank's. None if neither has it."""
    if name := listed_name(items, written):
        return name
    senses = bank.find(written)
    return senses[0].word if senses else None


def item_for(items: ItemBank, word: str) -> Item | None:
    """The item in `items` for `word`, or else one that accepts all the bank's senses of it."""
    name = name_of(items, word)
    return None if name is None else items.get(name) or _bank_item(name)


def with_named(items: ItemBank, responses: Iterable[Response]) -> ItemBank:
    """The list, and the bank's items that these responses were matched to."""
    named = dict.fromkeys(r.word for r in responses if r.status != Status.UNMATCHED)
    found = (item_for(items, word) for word in named if word not in items)
    return items | {item.word: item for item in found if item}


def bank_item(written: str, senses: Iterable[bank.Sense]) -> Item:
    """An item that accepts these `senses`, under the user's spelling of their word, `written`."""
    item, word = bank.as_item(tuple(senses)), headword(written)
    return item if word == item.word else replace(item, word=word, base=item.word)


class AnyWord(dict[str, Item]):
    """A list whose `[word]` also gives the bank's items. `in` and iteration see the list alone."""

    def __missing__(self, word: str) -> Item:
        if item := item_for(self, word):
            return item
        raise KeyError(word)


@functools.cache
def _bank_item(word: str) -> Item:
    return bank.as_item(bank.senses_of(word))
