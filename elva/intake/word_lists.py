"""A teacher's words as items: what she gave, completed from the built-in bank."""

import functools
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from elva.errors import InputError
from elva.intake.list_files import read_file, read_text
from elva.intake.list_lines import MAX_CHARACTERS, Listed
from elva.intake.senses import Senses, hinted, pick
from elva.text import fold
from elva.words import bank
from elva.words.items import Item, ItemBank
from elva.words.lookup import bank_item

log = logging.getLogger(__name__)

BUILT_IN = Path(__file__).parent.parent / "data" / "items.csv"
MAX_SAMPLES = 200
_SHOWN_PROBLEMS = 20


@dataclass(frozen=True)
class Word:
    """An item, and where its parts came from.

    Attributes:
        item: What answers are scored against. Without definitions, they are `unmatched`.
        senses: The bank's senses that the item draws on.
        own: Whether the definitions are the list's, and not the bank's.
        hint: How the list named the sense, apart from defining it.
        problem: What the user should be told about this word, if anything.
    """

    item: Item
    senses: Senses = ()
    own: bool = False
    hint: str = ""
    problem: str = ""


def load_items(*paths: str | Path) -> ItemBank:
    """The items of word lists, by word. The built-in bank supplies what a list leaves out.

    A word with no entry in the bank and no definition is logged as a warning. Its item has no
    definitions, and answers to it are `unmatched`.

    Args:
        *paths: Lists or tables (txt, csv, tsv, xlsx or docx), which are merged. With none, the
            ELVA study's 23 words.

    Raises:
        ElvaError: A file cannot be read, or none of its words can be scored.
    """
    return _items(load_words(*paths))


def parse_items(text: str) -> ItemBank:
    """Like `load_items`, for a list that was typed or pasted. It can name no picture files.

    Args:
        text: Bare words, `word - definition` lines, or a table with headings.
    """
    return _items(parse_words(text))


def load_words(*paths: str | Path) -> list[Word]:
    """What `load_items` reads from `paths`, with each item's sources."""
    if not paths:
        return list(_built_in())
    listed = [x for path in map(Path, paths) for x in _some(read_file(path), path)]
    return _scorable(_complete(listed))


def parse_words(text: str) -> list[Word]:
    """What `parse_items` reads from `text`, with each item's sources."""
    return _scorable(draft_words(text))


def draft_words(source: str | Path) -> list[Word]:
    """The words of a text or a file that a person will go on to edit, so all may be undefined."""
    if isinstance(source, Path):
        return _complete(_some(read_file(source), source))
    name = Path("The list")
    if len(source) > MAX_CHARACTERS:
        raise InputError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters.")
    plain = re.sub(r"[\x00-\x08\ufeff]", "", "\n".join(source.splitlines()))
    listed = _some(read_text(plain, name), name)
    # Pasted text may come from a browser, and must not point at this computer's files.
    return _complete([replace(x, item=replace(x.item, picture="")) for x in listed])


def browse(grades: str | None, subject: str | None) -> list[Word]:
    """The bank's words, each in its senses that have this grade band and subject (None: any)."""
    fitting = (
        tuple(s for s in senses if grades in (None, s.grades) and subject in (None, s.subject))
        for senses in bank.entries()
    )
    return [Word(bank.as_item(senses), senses) for senses in fitting if senses]


def has_rated_answers(word: Word) -> bool:
    """Whether the built-in scorer learnt from people's ratings of this word in this sense."""
    return any(x.item.word == word.item.word and x.senses[0] in word.senses for x in _built_in())


@functools.cache
def _built_in() -> tuple[Word, ...]:
    return tuple(_complete(read_file(BUILT_IN)))


def _some(listed: list[Listed], path: Path) -> list[Listed]:
    if not listed:
        raise InputError(
            f"{path} holds no words. Write one word a line, `word - definition` lines, or a "
            "table with a `word` column and a `definition` column."
        )
    return listed


def _items(found: Sequence[Word]) -> ItemBank:
    problems = [word.problem for word in found if word.problem]
    for problem in problems[:_SHOWN_PROBLEMS]:
        log.warning("%s", problem)
    if len(problems) > _SHOWN_PROBLEMS:
        log.warning("And %d more: `elva words` lists them.", len(problems) - _SHOWN_PROBLEMS)
    return {word.item.word: word.item for word in found}


def _complete(listed: Sequence[Listed]) -> list[Word]:
    grouped: dict[str, list[Listed]] = {}
    for entry in listed:
        grouped.setdefault(entry.item.word, []).append(entry)
    questions = list(
        dict.fromkeys(
            (definition, _candidates(entry))
            for entry in listed
            if not _numbered(entry)
            for definition in entry.item.definitions
        )
    )
    picked = dict(zip(questions, pick(questions), strict=True))
    return [_word(entries, picked) for entries in grouped.values()]


def _scorable(found: list[Word]) -> list[Word]:
    if not any(word.item.definitions for word in found):
        more = f" So do {len(found) - 1} more." if len(found) > 1 else ""
        raise InputError(f"No word can be scored. {found[0].problem}{more}")
    return found


def _candidates(entry: Listed) -> Senses:
    senses = bank.find(entry.item.word)
    return hinted(senses, entry.hint) or senses


def _numbered(entry: Listed) -> bool:
    """Whether the list gives the senses' numbers, which leaves nothing to be picked."""
    numbers = re.fullmatch(r"[\d|,; ]+", entry.hint)
    return bool(numbers and hinted(bank.find(entry.item.word), entry.hint))


def _word(entries: list[Listed], picked: dict[tuple[str, Senses], Senses]) -> Word:
    own, place = _merged([entry.item for entry in entries]), entries[0].place
    if len(own.samples) > MAX_SAMPLES:
        raise InputError(f"{own.word!r} has over {MAX_SAMPLES} samples. Use `elva train` instead.")
    known = bank.find(own.word)
    if not known:
        return Word(own, own=True) if own.definitions else Word(own, problem=_lacking(own, place))
    meant: set[bank.Sense] = set()
    problem = ""
    for entry in entries:
        candidates = _candidates(entry)
        if _numbered(entry) or not own.definitions:
            meant.update(candidates)
        else:
            meant.update(s for text in entry.item.definitions for s in picked[text, candidates])
        if entry.hint and not own.definitions and not hinted(known, entry.hint):
            problem = (
                f"{entry.place}: the bank has no sense of {own.word!r} like {entry.hint!r}, so "
                "all of its senses are accepted. A definition would replace them."
            )
    senses = tuple(sense for sense in known if sense in meant)
    item = _completed(_without_leftovers(own, known, senses), known, senses)
    theirs = {text for sense in senses for text in sense.definitions}
    hint = "|".join(dict.fromkeys(entry.hint for entry in entries if entry.hint))
    is_own = not theirs.issuperset(item.definitions)
    return Word(item, senses, is_own, hint if is_own else "", problem)


def _completed(own: Item, known: Senses, senses: Senses) -> Item:
    own = replace(own, base=bank_item(own.word, known).base)
    if not senses:
        return own
    supplied = bank.as_item(senses)
    return replace(
        own,
        definitions=own.definitions or supplied.definitions,
        examples=own.examples or (() if own.picture_description else supplied.examples),
        spanish=tuple(dict.fromkeys(own.spanish + supplied.spanish)),
        written=supplied.written,
    )


def _without_leftovers(own: Item, known: Senses, senses: Senses) -> Item:
    """In a table from `elva words --out`, a sense's example and Spanish go with its definitions."""
    dropped = [s for s in known if s not in senses and s.example in own.examples]
    spanish = {fold(form) for sense in dropped for form in sense.spanish}
    spanish -= {fold(form) for sense in senses for form in sense.spanish}
    return replace(
        own,
        examples=tuple(x for x in own.examples if all(x != sense.example for sense in dropped)),
        spanish=tuple(form for form in own.spanish if form not in spanish),
    )


def _lacking(item: Item, place: str) -> str:
    near = bank.near_spelling(item.word)
    advice = f"Did you mean {near!r}?" if near else f"Write: {item.word} - its definition."
    return f"{place}: {item.word!r} has no definition, and no entry in the word bank. {advice}"


def _merged(items: Sequence[Item]) -> Item:
    return replace(
        items[0],
        definitions=tuple(dict.fromkeys(x for item in items for x in item.definitions)),
        examples=tuple(dict.fromkeys(x for item in items for x in item.examples)),
        spanish=tuple(dict.fromkeys(x for item in items for x in item.spanish)),
        samples=tuple(dict.fromkeys(x for item in items for x in item.samples)),
        picture=next((item.picture for item in items if item.picture), ""),
        picture_description=next(filter(None, (item.picture_description for item in items)), ""),
    )
