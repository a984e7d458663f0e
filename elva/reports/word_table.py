"""A word list as `elva words` shows it, and as a table to edit."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from elva.intake.word_lists import Word
from elva.records import SCORES, TASKS
from elva.tables import write_csv
from elva.text import fold
from elva.words import bank
from elva.words.bank import Sense

_ALWAYS = ("word", "definition", "example", "spanish")


def describe(word: Word, rated: bool) -> str:
    """What one word is scored against. `rated`: people rated answers to it for the scorer."""
    item = word.item
    if not item.definitions:
        return f"{item.word}\n  {word.problem}"
    known = bank.find(item.word)
    if not word.own:
        source = "the bank"
    elif word.senses:
        source = "your list; the rest from the bank"
    else:
        source = f"your list alone; the bank {'has other senses' if known else 'lacks this word'}"
    lines = [
        ("definitions", "; ".join(item.definitions) if word.own else ""),
        *((f"sense {_number(s)}", _sense_line(s, word)) for s in word.senses),
        *((f"not sense {_number(s)}", _sense_line(s)) for s in known if s not in word.senses),
        ("examples", " ".join(item.examples)),
        ("picture", item.picture_description or item.picture),
        ("spanish", ", ".join(_accented(word))),
        ("source", source),
        ("answers", _evidence(word, rated)),
        ("note", word.problem),
    ]
    title = f"{item.word} (the bank's {item.base})" if item.base else item.word
    return "\n".join([title, *(_wrapped(label, text) for label, text in lines if text)])


def browse_line(word: Word) -> str:
    """One line for a word of the bank. A star marks those with written answers."""
    first = word.senses[0]
    name = word.item.word + ("*" if word.item.written else "")
    return f"{name:22} {first.grades}  {first.subject:14}  {first.definitions[0]}"


def write_words(path: Path, found: Sequence[Word]) -> None:
    """A CSV table that `load_items` reads back to the same items."""
    rows = [_row(word) for word in found]
    columns = [name for name in rows[0] if name in _ALWAYS or any(row[name] for row in rows)]
    write_csv(path, columns, rows)


def _row(word: Word) -> dict[str, str]:
    item = word.item
    return {
        "word": item.word,
        "definition": " | ".join(item.definitions),
        "example": " | ".join(item.examples),
        "spanish": " | ".join(_accented(word)),
        "sense": word.hint,
        "picture": item.picture,
        "picture_description": item.picture_description,
        **{
            f"{task}_sample_{score}": " | ".join(
                s.text for s in item.samples if (s.task, s.score) == (task, score)
            )
            for task in TASKS
            for score in SCORES
        },
    }


def _number(sense: Sense) -> int:
    return bank.senses_of(sense.word).index(sense) + 1


def _sense_line(sense: Sense, word: Word | None = None) -> str:
    used = [text for text in sense.definitions if word and text in word.item.definitions]
    about = f"({sense.part}, {sense.subject}, grades {sense.grades})"
    return f"{about} {'; '.join(used or sense.definitions[:1])}"


def _accented(word: Word) -> list[str]:
    spelt = {fold(form): form for sense in word.senses for form in sense.spanish}
    return [spelt.get(form, form) for form in word.item.spanish]


def _evidence(word: Word, rated: bool) -> str:
    kinds = (
        "human-rated" if rated else "",
        f"{len(word.item.written)} model-written" if word.item.written else "",
        f"{len(word.item.samples)} of your own" if word.item.samples else "",
    )
    return ", ".join(filter(None, kinds)) or "no scored answers"


def _wrapped(label: str, text: str) -> str:
    return textwrap.fill(text, 100, initial_indent=f"  {label:13}", subsequent_indent=" " * 15)
