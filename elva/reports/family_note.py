"""A note for one child's family, in English or Spanish.

It quotes no answer, since children talk about each other and a transcript may be wrong.
"""

import datetime
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from elva.reports.pages import render
from elva.reports.planning import Knows, RoundPlan, is_settled
from elva.store.roster import Child
from elva.text import fold
from elva.words import bank
from elva.words.items import Item

LANGUAGES = {"en": "English", "es": "Español"}
_MONTHS = {
    "en": "January February March April May June July August September October November December",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre "
    "diciembre",
}
_DATES = {"en": "{month} {day}, {year}", "es": "{day} de {month} de {year}"}


@dataclass(frozen=True)
class NoteWord:
    """A word as a family reads it. Any but `word` may be empty."""

    word: str
    spanish: str
    definition: str
    example: str
    known_in_spanish: bool  # the child earned credit in Spanish, and none in English


def family_note(plan: RoundPlan, child: Child, language: str, everyone: Iterable[Child]) -> str:
    """The note on `child` in the round of `plan`, as an HTML `article`.

    Args:
        plan: The round.
        child: One of its children.
        language: One of `LANGUAGES`.
        everyone: The gradebook's children. A definition or example that names one is left out.
    """
    others = {part for each in everyone for part in _name_parts(each.name)}
    others -= _name_parts(child.name)

    def listed(*standings: Knows) -> list[NoteWord]:
        return [_note_word(plan, child, word, others) for word in plan.words(child, *standings)]

    return render(
        "family_note.html",
        language=language,
        child=child,
        date=_long_date(plan.round.date, language),
        tested=plan.has_results(child),
        parts={
            "well": listed(Knows.WELL),
            "partly": listed(Knows.PARTLY),
            "practice": listed(Knows.NOT_YET),
            "open": listed(Knows.UNSETTLED, Knows.NOT_ASKED),
        },
    )


def _note_word(plan: RoundPlan, child: Child, word: str, others: Collection[str]) -> NoteWord:
    def first_nameless(texts: Iterable[str]) -> str:
        return next((text for text in texts if _capitalised(text).isdisjoint(others)), "")

    item, rows = plan.items[word], plan.answers(child, word)
    languages = {row.machine.language for row in rows if row.score and is_settled(row)}
    described = first_nameless(item.definitions), first_nameless(item.examples)
    return NoteWord(word, _spanish(item), *described, languages == {"es"})


def _name_parts(name: str) -> set[str]:
    return {fold(part) for part in re.findall(r"[^\W\d_]{2,}", name)}


def _capitalised(text: str) -> set[str]:
    return {fold(part) for part in re.findall(r"[^\W\d_]{2,}", text) if part[0].isupper()}


def _spanish(item: Item) -> str:
    """An item keeps its Spanish without accents, so only what the bank can spell is printed."""
    senses = bank.find(item.base or item.word)
    spelt = {fold(form): form for sense in senses for form in sense.spanish}
    return next((spelt[form] for form in item.spanish if form in spelt), "")


def _long_date(date: str, language: str) -> str:
    if not date:
        return ""
    day = datetime.date.fromisoformat(date)
    month = _MONTHS[language].split()[day.month - 1]
    return _DATES[language].format(month=month, day=day.day, year=day.year)
