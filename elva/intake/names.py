"""Read student, word, task and wave from file and folder names as people write them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from elva.text import fold, words
from elva.words.items import ItemBank

_TASKS = {
    **dict.fromkeys("def defs defn define definition definitions definicion".split(), "definition"),
    **dict.fromkeys("meaning meanings".split(), "definition"),
    **dict.fromkeys("sent sen sentence sentences use usage oracion frase".split(), "sentence"),
}
_TASK_LETTERS = {"d": "definition", "s": "sentence"}
_WAVE = re.compile(
    r"(pre|post|mid)(?: ?test)?|(fall|autumn|winter|spring|baseline|followup)|(?:wave|time) (\d+)"
)
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_NOISE = re.compile(
    r"\(\d+\)|(?<!\d)20\d\d[-_.]\d\d[-_.]\d\d(?!\d)|(?<!\d)\d\d?:\d\d(:\d\d)?"
    r"|(?<![a-z])((take|try|attempt|copy|retake)[ _-]?\d*"
    r"|recordings?|audio|sessions?|final)(?![a-z])"
    r"|(?<![a-z])(day|part|class|room|grade)[ _-]*\d\d?[a-z]?(?![a-z\d])"
    r"|(?<![a-z])(student|child|pupil)[ _-]+(?=\d)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Name:
    student: str = ""
    wave: str = ""
    words: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()


def parse_task(text: str) -> str:
    """`definition`, `sentence`, or empty."""
    found = {(_TASKS | _TASK_LETTERS).get(token) for token in words(text)} - {None}
    return str(found.pop()) if len(found) == 1 else ""


def parse_wave(text: str) -> str:
    """A known wave in its plain form (`Pre-test` is `pre`), and any other as it was typed."""
    return _wave_of(" ".join(_TOKEN.findall(fold(text)))) or text.lower()


def _wave_of(phrase: str) -> str:
    match = _WAVE.fullmatch(phrase)
    return (match[1] or match[2] or match[3]) if match else ""


def parse_part(part: str, items: ItemBank) -> Name:
    """One file or folder name. Whatever is not a word, task or wave is taken for the student."""
    part = _NOISE.sub("/", unicodedata.normalize("NFC", part))
    spans = []
    for match in _TOKEN.finditer(part):
        edges = [0, *(m.start() for m in _CAMEL.finditer(match[0])), len(match[0])]
        spans += [
            (match.start() + a, match.start() + b) for a, b in zip(edges, edges[1:], strict=False)
        ]
    tokens = [fold(part[start:end]) for start, end in spans]
    phrases = {" ".join(words(word)): word for word in items}
    found_words, tasks, wave = [], [], ""
    position = after_word = -1
    while (position := position + 1) < len(tokens):
        for size in (4, 3, 2, 1):
            phrase = " ".join(tokens[position : position + size])
            if position + size > len(tokens):
                continue
            if word := phrases.get(phrase.removeprefix("to ")):
                found_words.append(word)
                after_word = position + size
            elif _wave_of(phrase):
                wave = _wave_of(phrase)
            elif phrase in _TASKS:
                tasks.append(_TASKS[phrase])
            elif phrase in _TASK_LETTERS and position == after_word == len(tokens) - 1:
                tasks.append(_TASK_LETTERS[phrase])
            else:
                continue
            start, end = spans[position][0], spans[position + size - 1][1]
            part = part[:start] + "/" * (end - start) + part[end:]
            position += size - 1
            break
    leftovers = [piece.strip(" _-.,()[]") for piece in part.split("/")]
    student = next((piece for piece in leftovers if piece), "")
    return Name(student, wave, tuple(dict.fromkeys(found_words)), tuple(dict.fromkeys(tasks)))


def parse_paths(paths: Sequence[PurePath], items: ItemBank) -> list[Name]:
    """Names for a folder's files. The file's own name wins over the folders above it."""
    own = [parse_part(path.stem, items) for path in paths]
    above = {
        folder: [parse_part(part, items) for part in reversed(folder.parts)]
        for folder in {path.parent for path in paths}
    }
    numbered = _numbers_items(own)
    names = []
    for path, name in zip(paths, own, strict=True):
        folders = above[path.parent]
        in_childs_folder = any(folder.student for folder in folders)
        is_take = name.student.isdigit() and len(name.student) < 3 and name.words
        trailing = is_take and path.stem.rstrip().endswith(name.student)
        if in_childs_folder and is_take and (numbered or (trailing and _is_id(folders))):
            name = replace(name, student="")
        parts = [name, *folders]
        names.append(
            Name(
                student=next((p.student for p in parts if p.student), ""),
                wave=next((p.wave for p in parts if p.wave), ""),
                words=next((p.words for p in parts if p.words), ()),
                tasks=next((p.tasks for p in parts if p.tasks), ()),
            )
        )
    return names


def _is_id(folders: Sequence[Name]) -> bool:
    return next(folder.student for folder in folders if folder.student).isdigit()


def _numbers_items(names: Sequence[Name]) -> bool:
    """Whether the numbers in names like `03_erupt_def` count items and not children."""
    words_of, numbers_of = defaultdict(set), defaultdict(set)
    for name in names:
        if name.student.isdigit() and name.words:
            words_of[name.student].add(name.words)
            numbers_of[name.words, name.tasks].add(name.student)
    sizes = [*map(len, words_of.values()), *map(len, numbers_of.values())]
    return len(words_of) > 1 and max(sizes) == 1
