"""Take one file, folder or sheet name apart: item, wave, date, class, and what is left over."""

import functools
import itertools
import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

from elva.intake.dates import MONTH, YEAR, Written, find_date
from elva.text import fold, words

TASK_WORDS = {
    **dict.fromkeys("def defs defn define definition definitions definicion".split(), "definition"),
    **dict.fromkeys("definiciones meaning meanings".split(), "definition"),
    **dict.fromkeys("sent sen sentence sentences use usage".split(), "sentence"),
    **dict.fromkeys("oracion oraciones frase".split(), "sentence"),
}
_TASK_LETTERS = {"d": "definition", "s": "sentence"}
_WAVE = re.compile(
    r"(pre|post|mid)(?: ?test| assessment)?|(fall|spring|baseline|followup|before|after|moy|eoy)"
    r"|(?:wave|time) (\d\d?)"
)
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_GAP = "[ _.#-]*"
_MARGINS = " _-–—.,()[]#+~"
_CUT = "/"  # stands for what has been understood, since no file's name can hold it


def _whole(pattern: str) -> re.Pattern[str]:
    """`pattern`, where it is neither inside a word nor the start of a longer number."""
    return re.compile(rf"(?<![^\W\d_])(?:{pattern})(?![^\W\d_])(?!(?<=\d)\d)", re.IGNORECASE)


_SEASON = "fall|autumn|winter|spring|summer|otoño|invierno|primavera|verano"
_DATED = f"(?:{_SEASON}|{MONTH}|[bme]oy|pre|post|mid)"
_ROUND = _whole(
    rf"{_DATED}(?:[ -]?{YEAR}(?:-(?:20)?\d\d)?| ?['’]\d\d)|(?<!\d){YEAR} (?:{_SEASON})|(?-i:BOY)"
    rf"|{_DATED}_{YEAR}(?=[ _-]+[^\W_])"
    r"|(?:week|wk|unit|round|term|quarter|semester|trimester|lesson|cycle|semana|unidad)"
    rf"{_GAP}\d\d?|session{_GAP}[1-9]|follow[ _-]up|(?:beginning|middle|end)[ _-]of[ _-]year"
)
# Each of these names a wave in one folder and a child in another.
WAVE_OR_CHILD = _whole(rf"autumn|winter|summer|otoño|invierno|primavera|verano|boy|{MONTH}|[tw]\d")
_QUARTER = _whole(r"q[1-4]")
_ROOM = (
    r"class(?:room)?|(?:home)?room|rm|grade|period|section|group|clase|sal[oó]n|aula|grupo|grado"
)
_CLASS = _whole(
    rf"(?:{_ROOM}){_GAP}(?:[1-9]\d\d|\d\d?(?:[a-z]|-[a-z])?)|(?:{_ROOM})(?:[ _-]+[a-z]|(?-i:[A-Z]))"
    r"|\d(?:st|nd|rd|th)[ _-]*(?:grade|period)|kindergarten"
)
_TEACHER = _whole(
    r"(?:mrs?|ms|mx|miss|sra?|srta|maestr[ao])(?:[ _.-]+|(?=(?-i:[A-Z][a-z])))"
    r"(?!forms?|teams|excel|word)[^\W\d_]{2,}"
    r"(?:['’]s)?(?:[ _-]class)?"
)
_NAMED_ROOM = _whole(_ROOM)
_CODES = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![^\W_])(?=\d*[a-f])[0-9a-f]{16,}"
    r"|(?<!\d)1[5-9]\d{8}(?:\d{3})?(?!\d)"  # seconds since 1970
    r"|^[23]\d[01]\d[0-3]\d_\d{3,6}$",  # a dictaphone's day and count
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"(?:[ _T-]|[ ,]*at |[ ]a las )?(?:[0-2]\d[0-5]\d[0-5]\d(?:\d{3})?(?:Z(?:-\d{3})*)?"
    r"|\d\d?([.:_-])[0-5]\d\1[0-5]\d|\d\d?[.:h][0-5]\d)(?!\d)(?:\s?[ap]\.?m\b)?",
    re.IGNORECASE,
)
_RECORDER = (
    r"(?:(?:new|my|nueva|voice|audio|sound|screen|whatsapp|standard)[ _-]*)*"
    r"(?:recordings?|record|grabaci[oó]n(?:es)?|audios?|voice|voz|(?<=voice.)memos?|memos"
    r"|memo(?= \d)|notes?|videos?|sound|clips?|track|untitled|file|nota de voz|sin t[ií]tulo)"
)
_COUNTED_RECORDER = _whole(rf"{_RECORDER}{_GAP}\d*")
_NOISE = _whole(
    r"(?:img|vid|mvi|mov|pxl|dsc[fn]?|rec|zoom|aud|ptt|wa|gmt|tascam|gopr|dji)[_-]?\d{3,}"
    r"|(?:ds|ws|vn|dm)\d{6}|(?-i:IMG|VID|PXL|AUD|PTT|GMT|REC)|whatsapp(?: ptt)?"
    rf"|(?:ipad|iphone|tablet|chromebook|laptop|device|recorder|mic(?= ?\d))(?:{_GAP}\d\d?)?"
    r"|copy(?: \(\d+\))? of|copia de|(?:copy|copia)(?: \d\d?)?"
    rf"|(?:(?:first|second|third|\d(?:st|nd|rd|th))[ _-])?(?:take|try|attempt|retake|redo"
    rf"|toma(?= ?\d)|intento|version)(?:{_GAP}\d\d?)?|(?-i:v)\d"
    rf"|(?:day|part|batch|sheet|hoja|item|word|question|q){_GAP}\d\d?[a-z]?"
    rf"|{_RECORDER}(?:{_GAP}[1-9])?|(?<!\d){YEAR}-(?:20)?[1-3]\d"
    r"|sessions?|final|edited|trimmed|converted|again|backup|exports?|(?:down|up)loads?|data|misc"
    r"|vocab(?:ulary)?|tests?|assessments?|answers|(?:form )?responses|students|children|files"
    r"|unknown|unnamed|unsorted|new folder|(?:mon|tues|wednes|thurs|fri)day"
    r"|wav|mp3|m4a|mp4|(?:mono|stereo)(?:[ _-](?:16000|44100|48000))?|(?<!\d)(?:16|44|48)k(?:hz)?"
)
_AS_A_TAKE = re.compile(r"[ _-]?\d\d?(?!\d)| of ")  # after `attempt`, or `copy`
_MARKS = re.compile(
    r"\(\d+\)|(?<!\d)\d\d?:\d\d(?::\d\d)?|(?<![a-z])(?:student|child|pupil)[ _-]+(?=\d)", re.I
)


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

    def double_duty_in(self, name: str) -> list[str]:
        """The `double_duty` words in `name`. `attempt 2` is one only if there is no other."""
        found = [
            (token, bool(_AS_A_TAKE.match(name, end)))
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
        text.take(_CODES)
        phrases = self._phrases if items else {}
        found, first = text.take_phrases(
            phrases | {word: self.double_duty[word]} if word else phrases, word
        )
        date = text.take_date()
        waves = text.take(_ROUND) + (text.take(_QUARTER) if folder else [])
        waves = [parse_wave(re.sub(r"[_.#-]+|(?<=[^\W\d])(?=\d\d)", " ", w)) for w in waves]
        tasks, first_task, plain_waves = text.take_tasks_and_waves(bool(found))
        waves += plain_waves + [w.lower() for w in (text.take(WAVE_OR_CHILD) if calendar else ())]
        # A teacher named after the item is likely the examiner, who may differ within a class.
        teachers = text.take(_TEACHER, before=len(name) if folder else min(first, first_task))
        rooms = text.take(_CLASS) or teachers
        classes = [" ".join(room.replace("_", " ").split()) for room in rooms]
        if not found and not tasks:  # `Recording 17` counts clips, unlike `audio_17_hero_def`
            text.take(_COUNTED_RECORDER)
        text.take(_NOISE)
        text.take(_MARKS)
        leftovers = []
        for start, piece in text.pieces():
            if folder and _NAMED_ROOM.search(piece):
                classes += [] if _NAMED_ROOM.fullmatch(piece) else [piece]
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
            clock = _CLOCK.match(self.text, date.span[1])
            self._strike(date.span[0], clock.end() if clock else date.span[1])
            dates.append(date)
        return dates[0] if dates else None

    def take_phrases(self, phrases: dict[str, str], once: str) -> tuple[tuple[str, ...], int]:
        """The words found, and where the first one starts."""
        tokens, found, first = _tokens(self.text), list[str](), len(self.text)
        places = [end for token, _, end in tokens if token == once]
        places.sort(key=lambda end: bool(_AS_A_TAKE.match(self.text, end)))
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
        tokens, tasks, waves, first = _tokens(self.text), [], [], len(self.text)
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
            elif phrase in TASK_WORDS:
                tasks.append(TASK_WORDS[phrase])
                first = min(first, start)
            elif phrase in _TASK_LETTERS and has_word and after_word and self._ends_at(end):
                tasks.append(_TASK_LETTERS[phrase])
            else:
                continue
            self._strike(start, end)
        return tuple(dict.fromkeys(tasks)), first, waves

    def _ends_at(self, end: int) -> bool:
        return not _TOKEN.search(_MARKS.sub("", _NOISE.sub("", self.text[end:])))

    def pieces(self) -> list[tuple[int, str]]:
        found = re.finditer(f"[^{_CUT}]+", self.text)
        stripped = ((m.start(), self._whole[slice(*m.span())].strip(_MARGINS)) for m in found)
        return [(start, piece) for start, piece in stripped if _TOKEN.search(piece)]
