"""Take one file, folder or sheet name apart: item, wave, date, class, and what is left over."""

import functools
import itertools
import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

from elva.intake import patterns
from elva.intake.dates import Written, find_date
from elva.text import fold, words

TASK_WORDS = {
    **dict.fromkeys("def defs defn define definition definitions definicion".split(), "definition"),
    **dict.fromkeys("definiciones meaning meanings".split(), "definition"),
    **dict.fromkeys("sent sen sentence sentences use usage".split(), "sentence"),
    **dict.fromkeys("oracion oraciones frase".split(), "sentence"),
}
_TASK_VERBS = {"defines": "definition", "mean": "definition", "using": "sentence"}
_TASK_LETTERS = {"d": "definition", "s": "sentence"}
_WAVE = re.compile(
    r"(pre|post|mid)(?: ?test| assessment)?|(fall|spring|baseline|followup|before|after|moy|eoy)"
    r"|(?:wave|time) (\d\d?)"
)
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_MARGINS = " _-–—.,()[]#+~"
_CUT = "/"  # stands for what has been understood, since no file's name can hold it


@dataclass(frozen=True)
class Leftover:
    """Text that is no item, wave, date, class or recorder's word, so it may name a child."""

    text: str
    in_folder: bool = False
    leads: bool = False  # it stands before the item in a file's name
    place: int = 0  # the depth of its folder or file

    @property
    def could_be_count(self) -> bool:
        """Whether it may number a take or an item."""
        return self.text.isdecimal() and len(self.text) < 3 and not self.in_folder

    def reading(self, text: str) -> "Leftover":
        """The same place, with another `text`."""
        return replace(self, text=text)


@dataclass(frozen=True)
class Part:
    """What one name says."""

    words: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    wave: str = ""
    date: Written | None = None
    classroom: str = ""
    leftovers: tuple[Leftover, ...] = ()


def parse_task(text: str) -> str:
    """The task that `text` names: `definition`, `sentence`, or empty."""
    found = {TASK_WORDS.get(token) or _TASK_LETTERS.get(token) for token in words(text)} - {None}
    return str(found.pop()) if len(found) == 1 else ""


def parse_wave(text: str) -> str:
    """The wave `text` in its plain form (`Pre-test` is `pre`), or else as it was typed."""
    return _wave_of(" ".join(_TOKEN.findall(fold(text)))) or " ".join(text.lower().split())


def _wave_of(phrase: str) -> str:
    match = _WAVE.fullmatch(phrase.replace("follow up", "followup"))
    return (match[1] or match[2] or match[3]) if match else ""


class PartReader:
    """Reads names for one list of words.

    Attributes:
        double_duty: The words that names also use for something else, such as `final` or `fall`.
    """

    def __init__(self, item_words: Iterable[str]) -> None:
        self.read = functools.cache(self._read)
        self._phrases: dict[str, str] = {}
        phrases = {" ".join(_TOKEN.findall(fold(word))): word for word in item_words}
        self.double_duty = {
            phrase: word
            for phrase, word in phrases.items()
            if " " not in phrase
            if [x.text for x in self._read(f"{phrase} 1", calendar=True).leftovers]
            != [f"{phrase} 1"]
        }
        self._phrases = {p: word for p, word in phrases.items() if p not in self.double_duty}

    def read_top(self, name: str) -> Part:
        """The folder that holds the input. It may be called anything, even `school stuff`."""
        part = self.read(name, folder=True, calendar=True)
        return replace(part, classroom=self.read(name).classroom)

    def double_duty_in(self, name: str) -> list[str]:
        """The `double_duty` words in `name`. `attempt 2` is one only if there is no other."""
        found = [
            (token, bool(patterns.AS_A_TAKE.match(name, end)))
            for token, _, end in _tokens(name)
            if token in self.double_duty
        ]
        plain = [token for token, counted in found if not counted]
        return list(dict.fromkeys(plain or [token for token, _ in found]))

    def _read(
        self,
        name: str,
        *,
        folder: bool = False,
        calendar: bool = False,
        items: bool = True,
        word: str = "",
        ids: frozenset[str] = frozenset(),
    ) -> Part:
        """Take `name` apart.

        Args:
            name: A name without its extension.
            folder: Whether it is a folder's or a sheet's.
            calendar: Whether `Autumn` or `May` alone is a wave, and not a child.
            items: Whether to look for the words being assessed.
            word: One of `double_duty`, to be read as the word where it is likeliest one.
            ids: Runs of letters and digits to leave over, whatever they look like.
        """
        text = _Text(unicodedata.normalize("NFC", name).replace(_CUT, "-"), ids)
        text.take(patterns.CODES)
        phrases = self._phrases if items else {}
        found, first = text.take_phrases(
            phrases | {word: self.double_duty[word]} if word else phrases, word
        )
        rooms = text.take(patterns.PRE_K)
        date = text.take_date()
        waves = text.take(patterns.ROUND) + (text.take(patterns.QUARTER) if folder else [])
        waves = [parse_wave(re.sub(r"[_.#-]+|(?<=[^\W\d])(?=\d\d)", " ", w)) for w in waves]
        tasks, first_task, plain_waves = text.take_tasks_and_waves(bool(found))
        waves += plain_waves + [
            w.lower() for w in (text.take(patterns.WAVE_OR_CHILD) if calendar else ())
        ]
        rooms += text.take(patterns.CLASS)
        # A teacher named after the item is likely the examiner, who may differ within a class.
        before = len(name) if folder else min(first, first_task)
        rooms += text.take(patterns.TEACHERS_FOLDER if folder else patterns.TEACHER, before)
        rooms.sort(key=name.find)
        classes = [" ".join(room.replace("_", " ").split()) for room in rooms]
        if not found and not tasks:  # `Recording 17` counts clips, unlike `audio_17_hero_def`
            text.take(patterns.COUNTED_RECORDER)
        text.take(patterns.NOISE)
        text.take(patterns.MARKS)
        leftovers = []
        for start, piece in text.pieces():
            if folder and patterns.NAMED_ROOM.search(piece):
                classes += [] if patterns.NAMED_ROOM.fullmatch(piece) else [piece]
            else:
                leads = not folder and bool(found or tasks) and start < min(first, first_task)
                leftovers.append(Leftover(piece, folder, leads))
        wave = " ".join(dict.fromkeys(waves))
        return Part(found, tasks, wave, date, " ".join(classes), tuple(leftovers))


def _tokens(text: str) -> list[tuple[str, int, int]]:
    spans: list[tuple[int, int]] = []
    for match in _TOKEN.finditer(text):
        humps = (match.start() + hump.start() for hump in _CAMEL.finditer(match[0]))
        spans += itertools.pairwise((match.start(), *humps, match.end()))
    return [(fold(text[start:end]), start, end) for start, end in spans]


class _Text:
    """A name from which each understood piece is struck out, so that the rest keep their places."""

    def __init__(self, text: str, ids: frozenset[str]) -> None:
        self._whole = text
        self.text = re.sub(r"[^\W_]+", lambda m: "x" * len(m[0]) if m[0] in ids else m[0], text)
        self._word_end = -1

    def _strike(self, start: int, end: int) -> None:
        self.text = self.text[:start] + _CUT * (end - start) + self.text[end:]

    def take(self, pattern: re.Pattern[str], before: float = math.inf) -> list[str]:
        """Strike out every match, and give those that start `before` a place."""
        matches = list(pattern.finditer(self.text))
        for match in matches:
            self._strike(*match.span())
        return [match[0] for match in matches if match.start() < before]

    def take_date(self) -> Written | None:
        dates = []
        while date := find_date(self.text.replace(_CUT, "\0")):
            clock = patterns.CLOCK.match(self.text, date.span[1])
            self._strike(date.span[0], clock.end() if clock else date.span[1])
            dates.append(date)
        return dates[0] if dates else None

    def take_phrases(self, phrases: dict[str, str], once: str) -> tuple[tuple[str, ...], int]:
        """The words found, and where the first one starts."""
        tokens, found, first = _tokens(self.text), list[str](), len(self.text)
        places = [end for token, _, end in tokens if token == once]
        places.sort(key=lambda end: bool(patterns.AS_A_TAKE.match(self.text, end)))
        for position, size in itertools.product(range(len(tokens)), (4, 3, 2, 1)):
            run = tokens[position : position + size]
            phrase = " ".join(token for token, _, _ in run).removeprefix("to ")
            if phrase in phrases and self.text[run[0][1]] != _CUT:
                if phrase == once and run[-1][2] != places[0]:
                    continue
                found.append(phrases[phrase])
                first, self._word_end = min(first, run[0][1]), run[-1][2]
                self._strike(run[0][1], run[-1][2])
        return tuple(dict.fromkeys(found)), first

    def take_tasks_and_waves(self, has_word: bool) -> tuple[tuple[str, ...], int, list[str]]:
        """The tasks found, where the first one starts, and the waves."""
        tokens, tasks, waves, first = _tokens(self.text), list[str](), [], len(self.text)
        for position, size in itertools.product(range(len(tokens)), (2, 1)):
            run = tokens[position : position + size]
            phrase, start, end = " ".join(token for token, _, _ in run), run[0][1], run[-1][2]
            if _CUT in self.text[start:end]:
                continue
            after_word = 0 <= self._word_end <= start and not (
                tasks or _TOKEN.search(self.text, self._word_end, start)
            )
            if wave := _wave_of(phrase):
                waves.append(wave)
            elif task := TASK_WORDS.get(phrase) or _TASK_VERBS.get(phrase):
                tasks.append(task)
                first = min(first, start)
            elif phrase in _TASK_LETTERS and has_word and after_word and self._ends_at(end):
                tasks.append(_TASK_LETTERS[phrase])
            else:
                continue
            self._strike(start, end)
        return tuple(dict.fromkeys(tasks)), first, waves

    def _ends_at(self, end: int) -> bool:
        return not _TOKEN.search(patterns.MARKS.sub("", patterns.NOISE.sub("", self.text[end:])))

    def pieces(self) -> list[tuple[int, str]]:
        found = re.finditer(f"[^{_CUT}]+", self.text)
        stripped = ((m.start(), self._whole[slice(*m.span())].strip(_MARGINS)) for m in found)
        return [(start, piece) for start, piece in stripped if _TOKEN.search(piece)]
