"""Read the words of a file or of pasted text, as a table if it has headings and else as a list."""

import csv
import io
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from elva import files
from elva.errors import InputError
from elva.intake.list_lines import Listed, is_title, read_lines, without_part
from elva.records import SCORES, TASKS
from elva.tables import Row, Table, find_column, find_tables, key_of
from elva.text import fold, headword, words
from elva.words import bank
from elva.words.items import Item, Sample

log = logging.getLogger(__name__)

_UNREAD = (".pdf", ".doc", ".rtf", ".pages", ".odt", ".numbers", ".pptx")
_WORD = ("word", "targetword", "term", "question", "item", "vocabulary", "palabra")
_QUALIFIERS = (
    r"(kids?|child(rens?)?|students?|teachers?|friendly|simple|easy|short|my|our|your|own|the|key"
    r"|new|target|english|in|of|for|word|de|del|la|para|en|ninos?|estudiantes|ingles|sencill[ao]"
    r"|clave|\d)*"
)
_TOPICS = r"(academic|science|math|socialstudies|spelling|tier|weekly|week|thisweeks|list)?"
# For each role: its plain headings, and those that count only where no plain one is present.
_HEADINGS = {
    "word": (
        "|".join(_WORD),
        rf"{_QUALIFIERS}({_TOPICS}{_QUALIFIERS}(vocab(ulary|ulario)?|words?|terms?|palabras?"
        rf"|terminos?){_QUALIFIERS}{_TOPICS}){{1,2}}|front|english|ingles",
    ),
    "definition": (
        r"(accepted)?(definitions?|meanings?|definicion)\d*",
        rf"{_QUALIFIERS}((spanish|dictionary)?(def|definitions?|meanings?|definicion(es)?"
        rf"|significados?|explanation|description|explicacion)(amigable|spanish|espanol)?"
        rf"{_QUALIFIERS}){{1,2}}(words|language|spanish|espanol)?"
        r"|what(does)?(it|theword)means?|quesignifica|back",
    ),
    "example": (
        r"(examples?|examplesentences?|sentences?|ejemplo)\d*",
        rf"(sample|model|context|used?(it)?ina)?({_QUALIFIERS}(sentences?|examples?|oracion(es)?"
        rf"|frases?|ejemplos?)){{1,2}}{_QUALIFIERS}|incontext",
    ),
    "spanish": (
        "spanish|espanol",
        r"(in|en|palabraen|traduccional)?(spanish|espanol)(word|translation|cognate|forms?)?"
        r"|translation|traduccion|cognate|cognado",
    ),
    "sense": ("senses?", "partofspeech|pos|wordclass|categoriagramatical|acepcion|sentido"),
    "picture": ("picture|image", "imagen"),
    "picture_description": ("(picture|image)description", "descripciondelaimagen"),
}
_SAMPLE = r"(definition|sentence)samples?[012]"


def read_file(path: Path) -> list[Listed]:
    """The words of a text file, a table, a workbook or a Word file."""
    if path.suffix.lower() in _UNREAD:
        raise InputError(f"elva does not read {path.suffix} files. Save it as txt, docx or xlsx.")
    content = files.read_bytes(path)
    if path.suffix.lower() == ".docx":
        return read_text(_tabbed(_document_rows(path, content)), path)
    if not content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_text(files.decode(content, str(path)), path)
    return _from_tables(path, None) or [
        listed
        for sheet in find_tables(path, any)
        for listed in read_lines(_tabbed(_sheet_rows(sheet)), sheet.name)
    ]


def read_text(text: str, path: Path) -> list[Listed]:
    """The words of a text. `path` names it in messages, and pictures are looked for beside it."""
    return _from_tables(path, text) or read_lines(text, path.name)


def _from_tables(path: Path, text: str | None) -> list[Listed]:
    for is_header in (_is_plain_header, _is_described_header, _is_word_header):
        found = find_tables(path, is_header, text)
        tables = [t for t in found if t.body or not all(map(bank.find, t.headings))]
        if listed := [listed for table in tables for listed in _read_table(table)]:
            return listed
        if tables and is_header is not _is_word_header:
            raise InputError(f"{path} has a header but no rows.")
    return []


def _columns(headings: Sequence[str], role: str) -> list[int]:
    keys = [key_of(heading)[:60] for heading in headings]
    found = ([i for i, key in enumerate(keys) if re.fullmatch(p, key)] for p in _HEADINGS[role])
    return next(filter(None, found), [])


def _is_plain_header(headings: Sequence[str]) -> bool:
    plain = "|".join(_HEADINGS[role][0] for role in ("definition", "example"))
    described = any(re.fullmatch(plain, key_of(heading)) for heading in headings)
    return described and find_column(headings, _WORD) is not None and not _are_words(headings)


def _is_described_header(headings: Sequence[str]) -> bool:
    return bool(_columns(headings, "word") and _columns(headings, "definition"))


def _is_word_header(headings: Sequence[str]) -> bool:
    """`Word, Part of speech`, but not the title `Science words, week 3`."""
    word = _columns(headings, "word")[:1]
    others = [h for i, h in enumerate(headings) if h.strip() and i not in word]
    titled = (is_title(h) and not re.fullmatch(_SAMPLE, key_of(h)) for h in others)
    short = all(len(words(heading)) < 5 for heading in others)
    return bool(word and others) and short and not any(titled) and not _are_words(headings)


def _are_words(headings: Sequence[str]) -> bool:
    """Whether these are words to be taught, and no headings: `question, example, evidence`."""
    if not all(bank.find(heading) for heading in headings if heading.strip()):
        return False
    known = {index for role in _HEADINGS for index in _columns(headings, role)}
    others = (h for index, h in enumerate(headings) if h.strip() and index not in known)
    return any(others) and not _columns(headings, "definition")


def _read_table(table: Table) -> Iterator[Listed]:
    columns = {role: _columns(table.headings, role) for role in _HEADINGS}
    plain = table.column(_WORD)
    columns["word"] = columns["word"][:1] if plain is None else [plain]
    samples = {
        (task, score): [
            index
            for index, heading in enumerate(table.headings)
            if re.fullmatch(f"{task}samples?{score}", key_of(heading))
        ]
        for task in TASKS
        for score in SCORES
    }
    read = {index for found in (*columns.values(), *samples.values()) for index in found}
    unread = [repr(h) for index, h in enumerate(table.headings) if h and index not in read]
    if unread and not columns["definition"] and not columns["example"]:
        log.warning("%s has no `definition` column. Not read: %s.", table.name, ", ".join(unread))
    for row in table:
        if any(map(words, row.cells)):  # not a ruled line
            yield _read_row(row, columns, samples)


def _read_row(
    row: Row, columns: dict[str, list[int]], samples: dict[tuple[str, int], list[int]]
) -> Listed:
    def listed(indices: list[int]) -> tuple[str, ...]:
        parts = (part for column in indices for part in re.split(r"[|\n]", row.at(column)))
        return tuple(dict.fromkeys(" ".join(part.split()) for part in parts if words(part)))

    word, part = without_part(re.sub(r"^\d{1,3}[.)]\s+", "", row.at(columns["word"][0])))
    if not words(word):
        raise InputError(f"{row.place} has no word.")
    picture = row.at(row.table.column(("picture", "image", "imagen"))).replace("\\", "/")
    item = Item(
        word=headword(word),
        definitions=listed(columns["definition"]),
        examples=listed(columns["example"]),
        spanish=tuple(map(fold, listed(columns["spanish"]))),
        picture=str((row.table.path.parent / picture).resolve()) if picture else "",
        picture_description=" ".join(listed(columns["picture_description"])),
        samples=tuple(
            Sample(task, text, score)
            for (task, score), indices in samples.items()
            for text in listed(indices)
        ),
    )
    return Listed(item, row.place, "|".join(listed(columns["sense"])) or part)


def _sheet_rows(sheet: Table) -> Iterator[list[str]]:
    """A sheet's rows from its first, with the empty ones, so that messages number them rightly."""
    body = dict(sheet.body)
    first = min(body, default=2) - 1
    for number in range(1, max(body, default=1) + 1):
        yield sheet.headings if number == first else body.get(number, [])


def _document_rows(path: Path, content: bytes) -> Iterator[list[str]]:
    import docx
    from docx.table import Table as WordTable

    files.check_archive(path)
    try:
        blocks = list(docx.Document(io.BytesIO(content)).iter_inner_content())
    except Exception as error:
        raise InputError(f"{path.name} is not a readable Word file.") from error
    for block in blocks:
        if not isinstance(block, WordTable):
            style = (block.style.style_id if block.style else None) or ""
            mark = "# " if style.startswith(("Heading", "Title", "Subtitle")) else ""
            yield from ((mark + line).split("\t") for line in block.text.split("\n"))
            continue
        for row in block.rows:
            cells = list({cell._tc: cell.text for cell in row.cells}.values())  # merged ones repeat
            lines = [line for cell in cells for line in cell.split("\n")]
            in_columns = len(lines) > len(cells) and all(bank.find(x) for x in lines if words(x))
            yield from ([line] for line in lines) if in_columns or len(cells) == 1 else [cells]


def _tabbed(rows: Iterator[list[str]]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
    for row in rows:
        cells = [" ".join(cell.split()) for cell in row]
        if sum(map(bool, cells)) > 1:
            writer.writerow(cells)
        else:
            stream.write("\t".join(cells) + "\n")
    return stream.getvalue()
