"""Read a word list that has no headings: bare words, `word - definition` lines, Quizlet's tabs."""

import csv
import logging
import re
from dataclasses import dataclass, replace

from elva.errors import InputError
from elva.intake.senses import parts_named, translated
from elva.text import fold, headword, is_form_of, words
from elva.words import bank
from elva.words.items import Item

log = logging.getLogger(__name__)

MAX_CHARACTERS = 1_000_000
MAX_WORDS = 5_000

_MARKER = re.compile(
    r"(?:(?:[(#]?\d{1,4}(?:[.):]+|\s+[-–]|-|(?=\s))|\(?[a-zA-Z][.)](?=\s)|[o](?=\s)|\[[ xX]?\]"
    r"|[-–—*+>•◦‣⁃·∙●○■□▪▫☐☑✓✔➢➤►→★❖\uf000-\uf0ff])\s*){1,2}"
)
_INLINE_MARKER = re.compile(r"\s(?=\d{1,3}[.)]\s|[•●▪]\s)")
_SEPARATOR = re.compile(r"\s*(?:[:=–—→]|-+>|--+)\s*|\s+-\s*|-\s+|\s+(?:means|significa)\s+")
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_ABBREVIATED_PART = re.compile(r"(?i)(?:^|,?\s)(n|v|adj|adv|prep|conj)\.(?=\s|$)")
_TITLE = re.compile(
    r"\d|\b(words|vocab\w*|terms|list|spelling|palabras|lista|semana|unidad|glossary|teacher"
    r"|(mon|tues|wednes|thurs|fri)day|mrs?|ms|nouns|verbs|adjectives|(this|next) week"
    r"|(first|second|third|fourth|fifth) grade|kindergarten)\b"
    r"|^(word|palabra|term)$|^(week|unit|lesson|chapter) (one|two|three|four|five|six|[ivx]+)\b"
)
_FORM_FIELDS = ("name", "date", "class", "directions", "instructions", "nombre", "fecha")
_LABELS = {
    **dict.fromkeys(("example", "ex", "eg", "sentence", "ejemplo", "oracion"), "examples"),
    **dict.fromkeys(("definition", "def", "meaning", "definicion"), "definitions"),
}
_PROSE = frozenset(
    """a an the to in on at for with from or when where who that not very how what is are being
    it its you your other someone something que el la un una de en cuando muy""".split()
)


@dataclass(frozen=True)
class Listed:
    """A word as the user gave it. `hint` names its sense: `noun`, `2`, `science` or `of a tree`."""

    item: Item
    place: str
    hint: str = ""


def read_lines(text: str, name: str) -> list[Listed]:
    """The words of a list. Lines that are left out, such as its title, are logged."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name} is over a list's limit of {MAX_CHARACTERS:,} characters.")
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) > MAX_WORDS or any(line.count(",") > MAX_WORDS for _, line in lines):
        raise _too_many(name)
    lines = [(number, line) for number, line in lines if words(line)]
    if lines and _opens_with_title(lines):
        log.info("%s: %r is read as a title.", name, _short(lines.pop(0)[1]))
    texts = [_cleaned(line) for _, line in lines]
    two_columns = sum(map(_is_word_and_definition, texts)) * 2 >= len(texts)
    untitled = texts[1:] if texts and is_title(texts[0]) else texts
    alternating = len(untitled) > 1 and all(
        _is_term(_split_hint(word)[0]) and not _is_term(below) and not _pair(below)
        for word, below in zip(untitled[::2], untitled[1::2], strict=False)
    )
    listed: list[Listed] = []
    left_out = []
    for (number, line), text in zip(lines, texts, strict=True):
        place = f"{name}, line {number}"
        if listed and (longer := _continued(listed[-1], line, text, alternating)):
            listed[-1] = longer
        elif not re.match(r"#+ ", line) and (found := _read_line(text, place, two_columns)):
            listed += found
        else:
            left_out.append(f"{_short(text)!r} (line {number})")
        if len(listed) > MAX_WORDS:
            raise _too_many(name)
    if listed and left_out:
        more = f" and {len(left_out) - 5} more" if len(left_out) > 5 else ""
        log.info("%s: not read as words: %s%s.", name, ", ".join(left_out[:5]), more)
    return listed


def without_part(cell: str) -> tuple[str, str]:
    """`bark (n.)` as the word and its part of speech."""
    word, hint = _split_hint(cell)
    return (word, hint) if words(word) and parts_named(hint) else (cell, "")


def _opens_with_title(lines: list[tuple[int, str]]) -> bool:
    """Whether the first line is set apart from the rest, as `Ecosystems` above a numbered list."""
    if len(lines) < 3:
        return False
    (number, first), (next_number, _), (third_number, _) = lines[:3]
    rest = [line.strip() for _, line in lines[1:]]
    if _MARKER.match(first.strip()) or not re.fullmatch(r"[^\W\d_][\w &'’]*", first.strip()):
        return False
    spaced = next_number - number > third_number - next_number
    capital = first.strip()[0].isupper()
    cased = capital and all(line[0].islower() for line in rest)
    unknown_phrase = " " in first.strip() and not bank.find(first)
    marked = all(_MARKER.match(line) for line in rest)
    return marked or (spaced and capital) or (cased and unknown_phrase)


def _cleaned(line: str) -> str:
    line = re.sub(r"\*\*|_{2,}|[\u200b\ufeff]", "", line)
    line = re.sub(r"[^\S\t]{2,}", "  ", line).replace("\u00a0", " ").strip()
    return _unmarked(line).rstrip(",; \t")


def _unmarked(text: str) -> str:
    marker = _MARKER.match(text)
    return text[marker.end() :].lstrip(",; \t") if marker else text


def _continued(last: Listed, line: str, text: str, alternating: bool) -> Listed | None:
    """The word above, with this line added if it belongs to it."""
    item = last.item
    label, rest = _pair(text) or ("", "")
    field = _LABELS.get("".join(words(label)))
    if field == "examples" and _uses(rest, item.word):
        return replace(last, item=replace(item, examples=(*item.examples, rest)))
    if field == "definitions" and not item.definitions and not _is_about_words(rest):
        return _defined(last, rest)
    if label or "\t" in text or _is_term(_split_hint(text)[0]) or _terms(text):
        return None
    if alternating and not item.definitions and not is_title(text):
        return _defined(last, text)
    wrapped = line.strip()[0].islower() and not _MARKER.match(line.strip())
    if item.definitions and wrapped and not _is_word_and_definition(text) and not _hyphened(text):
        *before, cut = item.definitions
        return replace(last, item=replace(item, definitions=(*before, f"{cut} {text}")))
    return None


def _read_line(text: str, place: str, two_columns: bool) -> list[Listed]:
    pieces = [_unmarked(p.strip()) for p in _INLINE_MARKER.split(text) if words(p)]
    if len(pieces) == 1 and "\t" not in text:
        pieces = [piece.strip() for piece in text.split(";") if words(piece)]
        pieces = pieces if all(map(_pair, pieces)) else [text]
    if len(pieces) > 1 and all(_pair(p) or _is_term(p) for p in pieces):
        return [listed for piece in pieces for listed in _read_piece(piece, place, False)]
    return _read_piece(text, place, two_columns)


def _read_piece(text: str, place: str, two_columns: bool) -> list[Listed]:
    if "\t" in text:
        return _read_cells(_cells(text, "\t"), place)
    if pair := _pair(text):
        left, right = pair
        if " ".join(words(left)) in _FORM_FIELDS and not re.match(r"(?i)(an?|the|to) ", right):
            return []
        terms = _terms(right)
        if is_title(left) and not terms and right.islower() and bank.find(right):
            return [_bare(right, place)]
        if is_title(left) or (len(terms) > 3 and all(map(bank.find, terms))):
            return [_bare(term, place) for term in terms]
        return [_defined(_bare(left, place), right)]
    if _is_word_and_definition(text) or (two_columns and len(_cells(text)) == 2):
        cells = _cells(text)
        unquoted = [cells[0], re.split(r"[,;|]", text, maxsplit=1)[-1]]
        return _read_cells(cells if '"' in text else unquoted, place)
    if terms := _terms(text):
        return [_bare(term, place) for term in terms if not is_title(term)]
    if pair := _hyphened(text):
        return [_defined(_bare(pair[0], place), pair[1])]
    word = _split_hint(text)[0]
    heading = text.endswith(":") and not bank.find(word) or is_title(word)
    blank = " ".join(words(word)) in ("name date", "nombre fecha")
    return [_bare(text, place)] if _is_term(word) and not heading and not blank else []


def _read_cells(cells: list[str], place: str) -> list[Listed]:
    """A row of a sheet: a word with what describes it, or a row of words."""
    numbered = any(_MARKER.match(cell) and words(_unmarked(cell)) for cell in cells[1:])
    cells = [cell.strip() for cell in cells if words(_unmarked(cell.strip() + " "))]
    if len(cells) < 2:
        return _read_piece(cells[0].replace("\t", " "), place, False) if cells else []
    terms = [_unmarked(cell) for cell in cells]
    in_a_grid = numbered or (len(cells) > 2 and not any(map(parts_named, cells[1:])))
    if in_a_grid and all(map(_is_term, terms)):
        return [_bare(term, place) for term in terms]
    if not _is_term(_split_hint(cells[0])[0]) and _is_term(cells[1]):
        cells[:2] = cells[1], cells[0]  # Quizlet sets may have the definition on the front
    if is_title(cells[0]) or not _is_term(_split_hint(cells[0])[0]):
        return []
    listed = _bare(cells[0], place)
    for cell in cells[1:]:
        if listed.item.definitions and _uses(cell, listed.item.word):
            listed = replace(listed, item=replace(listed.item, examples=(cell,)))
        elif not listed.item.definitions or parts_named(cell):
            listed = _defined(listed, cell)
        else:
            log.info("%s: %r is not read. Give the columns headings.", place, _short(cell))
    return [listed]


def _bare(text: str, place: str) -> Listed:
    word, hint = _split_hint(text)
    word = re.sub(r"^(an?|the) ", "", headword(word.strip(" \t.,;:!?*\"'“”‘’-–—=")))
    listed = Listed(Item(word, ()), place)
    if len(words(hint)) > 3:  # `orbit (the path around a star)`
        return _defined(listed, hint)
    return replace(listed, hint=hint)


def _defined(listed: Listed, text: str) -> Listed:
    """Add what follows a word: a part of speech, its Spanish, or definitions."""
    text, item = text.strip(), listed.item
    opening = _BRACKETS.match(text) or _ABBREVIATED_PART.match(text)
    opening = opening or re.match(r"(\w+)\s*(?:[,;:–—]|-\s|$)", text)
    closing = re.search(rf"{_BRACKETS.pattern}\.?$", text)
    if part := next((m for m in (opening, closing) if m and parts_named(m[1])), None):
        listed = replace(listed, hint=part[1])
        text = (text[: part.start()] + text[part.end() :]).strip(" ,;:-–—")
    if translated(bank.find(item.word), text):
        return replace(listed, item=replace(item, spanish=(fold(text),)), hint=text)
    given = tuple(" ".join(piece.split()) for piece in text.split("|") if words(piece))
    return replace(listed, item=replace(item, definitions=item.definitions + given))


def _split_hint(text: str) -> tuple[str, str]:
    found = _BRACKETS.search(text) or _ABBREVIATED_PART.search(text)
    if not found or words(text[found.end() :]):
        return text, ""
    return text[: found.start()].strip(), found[1]


def _pair(text: str) -> tuple[str, str] | None:
    """A word and what follows its dash, colon or part of speech."""
    masked = _BRACKETS.sub(lambda found: "x" * len(found[0]), text[:200])
    cuts = [(m.start(), m.end()) for m in [_SEPARATOR.search(masked)] if m]
    marks = (*_BRACKETS.finditer(text[:200]), *_ABBREVIATED_PART.finditer(text[:200]))
    cuts += [(m.end(), m.end()) for m in marks if parts_named(m[1])]
    for end, start in sorted(cuts):
        left, right = text[:end].strip(), text[start:].lstrip(" :=-–—")
        word = re.sub(r",\s*(noun|verb|adjective|adverb)$", "", _split_hint(left)[0])
        fits = _is_term(word) or (is_title(word) and "\t" not in word)
        if fits and words(right) and right[0] not in ",;\t":
            part = left[len(word) :].strip(", ")
            return (f"{word} ({part})" if part.isalpha() else left), right
    return None


def _hyphened(text: str) -> tuple[str, str] | None:
    """`habitat-a home for animals`, where the hyphen has no spaces."""
    cuts = [(text[: m.start()], text[m.end() :]) for m in re.finditer("-", text[:60])]
    pairs = [(left, right) for left, right in cuts if _is_term(left) and len(words(right)) > 1]
    known = [pair for pair in pairs if bank.find(pair[0])]
    return known[-1] if known else next((p for p in pairs if len(words(p[1])) > 2), None)


def _cells(text: str, delimiter: str = "") -> list[str]:
    delimiter = delimiter or next((c for c in text if c in ",;|"), ",")
    row = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in row if cell.strip()]


def _terms(text: str) -> list[str]:
    """The words of a line that holds several and nothing else."""
    cells = re.split(r"[,;|/](?![^(]{0,40}\))|  | (?:and|y|&) (?=[^,;]{1,40}$)", text)
    cells = [re.sub(r"^(and|y|&) ", "", cell.strip(' "')) for cell in cells if words(cell)]
    if len(cells) > 1 and not bank.find(text):
        bare = [_split_hint(cell)[0] for cell in cells]
        known = sum(bool(bank.find(cell)) for cell in bare)
        if known * 3 >= max(len(cells), 4) * 2 and _is_term(bare[0]) and _is_term(bare[1]):
            return cells  # though one may be long, as `law of conservation of energy` is
        listed = known == len(cells) or re.search(r"[,;|]", text)
        return cells if listed and all(map(_is_term, bare)) else []
    spaced = text.split()
    return spaced if len(spaced) > 2 and all(map(bank.find, spaced)) else []


def _is_word_and_definition(text: str) -> bool:
    """`habitat, where an animal lives`, as against `habitat, orbit`."""
    first, *rest = [_split_hint(cell)[0] for cell in _cells(text)] or [""]
    return bool(rest) and _is_term(first) and not _terms(text) and not _pair(text)


def _is_term(text: str) -> bool:
    tokens = words(text)
    if not tokens or len(text) > 60 or re.search(r"[,;|\t:]", text.rstrip(":")):
        return False
    if len(tokens) == 1 or bank.find(text):
        return True
    name = tokens[1:] if len(tokens) == 2 and tokens[0] in ("to", "a", "an", "the") else tokens
    name = [token for index, token in enumerate(name) if not index or token not in ("of", "and")]
    return len(name) <= 3 and _PROSE.isdisjoint(name)


def is_title(text: str) -> bool:
    return bool(_TITLE.search(" ".join(words(text)))) and not bank.find(text)


def _is_about_words(text: str) -> bool:
    """Whether this defines `definition` itself, which is a word that schools teach."""
    return any(token.startswith(("word", "mean")) for token in words(text))


def _uses(sentence: str, word: str) -> bool:
    first = words(word)[:1]
    return any(is_form_of(token, stem) for token in words(sentence) for stem in first)


def _too_many(name: str) -> InputError:
    return InputError(f"{name} is over a list's limit of {MAX_WORDS:,} words or lines.")


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 50 else f"{text[:47]}..."
