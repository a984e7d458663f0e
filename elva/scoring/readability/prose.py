"""Tidy a passage, tell its language, and cut it into windows."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence

from elva import files
from elva.errors import InputError
from elva.scoring.readability import capitals, hyphens, lines
from elva.scoring.readability.lexicon import lower as lower
from elva.text import fold

_PLAIN_MARKS = str.maketrans({"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'"})
_ABBREVIATION = re.compile(r"\b(Mr|Mrs|Ms|Dr|St|Prof|Doç|vs|vb|[A-Z])\.$")

_FUNCTION_WORDS = {
    "en": "the and of to is was it that with for he she they you are this have his her we my i "
    "in on at can not be by from will what has had see",
    "tr": "bir ve bu icin ile cok gibi daha sonra ama ben sen biz her ne var yok degil mi mu da "
    "kadar olarak olan diye dedi benim onun su nerede bak de o",
    "other": "el la los las que y una por del con es un les des et est une dans pour du der die "
    "das und ist nicht ein zu il di che non per het een van nao uma em os och att og ja yang dan "
    "jest sie na se le je ich sie mit im auf en",
}
_TURKISH_ENDING = re.compile(
    r"(l[ae]r\w{0,4}|[ıiuü]yor\w*|m[ıiuü]ş\w*|[dt][ıiuü]r|[dt][ae]n|[dt][ıü]|m[ae]k|s[ıü]|[ıü][nm]"
    r"|[ae]bilir\w*)$"
)


def mend(text: str, language: str = "") -> str:
    """`text` without what a page did to it: capitals, broken words, bullets and lost full stops.

    Clean prose comes back exactly as it is. `language` is detected if it is empty.
    """
    try:
        mended = files.without_rtf(text, "The text")
    except InputError:
        return ""  # its markup must not be graded as prose
    mended = lines.without_page_numbers(lines.without_blanks(mended))
    short = lines.cut_short(mended)
    mended = _composed(hyphens.without_soft_hyphens(mended))
    language = language or detect_language(re.sub(r"-\s+", "", mended[:20_000]))
    mended = lines.punctuated(hyphens.rejoined(mended, language), language, short)
    mended = capitals.recased(mended, language)
    return text if mended.split() == _composed(text).split() else mended


def _composed(text: str) -> str:
    visible = "".join(c for c in text if c == "\u00ad" or unicodedata.category(c) != "Cf")
    return unicodedata.normalize("NFC", visible.replace("i\u0307", "i"))


def tidy(text: str, language: str = "") -> str:
    """One line of mended text, the same however it was wrapped, indented or spaced."""
    text = unicodedata.normalize("NFKC", _composed(mend(text, language))).translate(_PLAIN_MARKS)
    text = re.sub(r"(?<=\w-)\s+(?=\w)", "", text)
    text = re.sub(r"(?<=[.!?])(?=[\"'(]?[^\W\d_])|(?<=[^\W\d_][.!?])(?=\d)", " ", text)
    return " ".join(text.split())


def prose_words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+(?:'[^\W\d_]+)*", text)


def sentences(text: str) -> list[str]:
    """The sentences of a tidied text."""
    found: list[str] = []
    for piece in re.split(r"(?:(?<=[.!?])|(?<=[.!?][\"')])) (?=[^a-zçğıöşü])", text):
        if found and _ABBREVIATION.search(found[-1][-6:]):
            found[-1] += f" {piece}"
        else:
            found.append(piece)
    return found


def without_repeats(text: str) -> str:
    """Each sentence once, so that saying a thing twice does not make it harder."""
    cycle = f"{text} "
    once = cycle[: (cycle + cycle).find(cycle, 1)].rstrip()
    return " ".join(dict.fromkeys(sentences(once)))


def windows(text: str, limit: int, size_of: Callable[[str], int] = lambda _: 1) -> list[str]:
    """Near-equal runs of whole sentences, each within `limit` by the sizes of its words."""
    pieces: list[tuple[str, int]] = []
    for sentence in sentences(text):
        sized = [(word, size_of(word)) for word in sentence.split()]
        size = sum(n for _, n in sized)
        pieces += [(sentence, size)] if size <= limit else sized
    total = sum(size for _, size in pieces)
    count = max(1, math.ceil(total / limit))
    while True:
        runs = _deal(pieces, count, total)
        if count >= len(pieces) or all(sum(n for _, n in run) <= limit for run in runs):
            return [" ".join(piece for piece, _ in run) for run in runs]
        count += max(1, count // 10)


def _deal(pieces: Sequence[tuple[str, int]], count: int, total: int) -> list[list[tuple[str, int]]]:
    runs: list[list[tuple[str, int]]] = [[] for _ in range(count)]
    passed = 0
    for piece in pieces:
        runs[min(count - 1, int((passed + piece[1] / 2) * count / max(total, 1)))].append(piece)
        passed += piece[1]
    return [run for run in runs if run]


def detect_language(text: str) -> str:
    """`en`, `tr`, or empty for any other language."""
    text = text[:20_000]
    casing = "tr" if text.isupper() and re.search("[ĞŞ]", text) else "en"
    tokens = [lower(word, casing) for word in prose_words(text)]
    folded = [fold(token).replace("ı", "i") for token in tokens]
    share = {
        language: sum(map(set(listed.split()).__contains__, folded)) / max(len(tokens), 1)
        for language, listed in _FUNCTION_WORDS.items()
    }
    turkish = [bool(re.search("[ığş]", t) or _TURKISH_ENDING.search(t)) for t in tokens]
    share["tr"] += sum(turkish) / max(len(tokens), 1)
    best = max(share, key=share.__getitem__)
    return best if best != "other" and share[best] >= (0.25 if best == "tr" else 0.13) else ""
