"""What the headings of a table of answers mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import DamerauLevenshtein

from elva.intake.name_parts import TASK_WORDS, parse_task, parse_wave
from elva.records import TASKS
from elva.tables import find_column, key_of
from elva.text import fold
from elva.words.items import ItemBank
from elva.words.lookup import listed_name, name_of


def _owned(*names: str) -> tuple[str, ...]:
    """`Student ID`, `Child's name` and the like."""
    owners = ("student", "child", "pupil", "participant", "learner")
    return tuple(owner + s + name for name in names for owner in owners for s in ("", "s"))


def _times(*names: str) -> tuple[str, ...]:
    """`Start`, `Start time`, `Start (s)` and the like."""
    units = ("", "s", "sec", "secs", "seconds", "mmss")
    return tuple(name + time + unit for name in names for time in ("", "time") for unit in units)


STUDENT_IDS = (
    *("studentdatastudentid", *_owned("id", "number", "no", "num", "code", "idnumber")),
    *("sid", "idnumber", "localid", "stateid", "rollno", "rollnumber", "matricula"),
)
STUDENT_NAMES = (*_owned("name"), "name", "fullname", "nombre", "nombrecompleto")
FIRST_NAMES = ("firstname", "first", "givenname", *_owned("firstname"), "nombre", "nombres")
LAST_NAMES = (
    "lastname",
    "last",
    "surname",
    "familyname",
    *_owned("lastname"),
    "apellido",
    "apellidos",
)
# Where a table has several columns for one role, the earliest here is read.
COLUMNS = {
    "student": (
        *("student", "studentid", "studentdatastudentid", "child", "childid", "pupil"),
        *("participant", "studentname", "name", "speaker", "estudiante", *STUDENT_IDS),
        *("students", "learner", "alumno", "alumna", *STUDENT_NAMES, *FIRST_NAMES, "id"),
    ),
    "class": (
        *("class", "classroom", "classname", "classid", "homeroom", "room", "roomnumber"),
        *("clase", "salon", "aula"),
    ),
    "wave": ("wave", "timepoint", "phase", "occasion", "round", "testwindow"),
    "date": ("date", "testdate", "datetested", "dategiven", "assessmentdate", "fecha", "timestamp")
    + ("completiontime", "marcatemporal"),
    "word": (
        "word",
        "targetword",
        "item",
        "question",
        "term",
        "palabra",
        "words",
        "vocabularyword",
    ),
    "task": ("task", "tasktype", "type", "tarea"),
    "text": (
        *_owned("response", "answer", "responses", "answers", "said"),
        *("response", "transcript", "responses", "responsetext", "answer", "transcription"),
        *("text", "respuesta", "answers", "respuestas"),
    ),
    "file": ("file", "filename", "path", "audio", "audiofile", "recording"),
    "start": _times("start", "begin"),
    "end": _times("end", "stop"),
}
# These tell two children with one id apart, but need not be what a teacher calls a class.
GROUPINGS = (
    *("school", "schoolid", "grade", "teacher", "teachername", "teacherid", "maestro"),
    *("maestra", "section", "period", "group", "grupo", "cohort"),
)
# What stands in the child's column of a row that sums up the others, or gives the right answers.
NO_CHILD = frozenset("total totals average classaverage classtotal promedio answerkey".split())
# These hold a wave only if the table repeats an item without them.
SITTINGS = ("time", "test", "term", "season", "week", "session", "unit", "month", "assessment")

_PLAIN = re.compile(r"(.+?)[\s_.:–—-]+(definition|sentence)", re.IGNORECASE)
_ABOUT_ANSWER = re.compile(r".+?[\s_.:–—-]+(score|language|reason)", re.IGNORECASE)
_ASKING = frozenset(
    """what whats does do is the a an of for in with word to make write say give tell me us your own
    using please can you que una un en la el de con palabra usa haz response answer q""".split()
)
_NOT_ANSWERS = frozenset(
    "correct accepted expected model key sample example total average reference matched".split()
)
_MEANS = {"mean": "definition", "means": "definition", "significa": "definition"}


@dataclass(frozen=True)
class AnswerColumn:
    """A column of the wide layout. Without a `word`, the row gives it."""

    index: int
    word: str
    task: str
    wave: str = ""


def is_about_answer(heading: str) -> bool:
    """Whether `heading` is like `Erupt-Score`."""
    return bool(_ABOUT_ANSWER.fullmatch(heading))


def is_header(headings: Sequence[str], items: ItemBank) -> bool:
    """Whether a row of `headings` could head answers about `items`."""
    if find_column(headings, COLUMNS["text"] + COLUMNS["file"]) is not None:
        return True
    return names_children(headings) and bool(answer_columns(headings, items))


def names_children(headings: Sequence[str]) -> bool:
    """Whether one of `headings` is for the child."""
    return find_column(headings, COLUMNS["student"]) is not None


def answer_columns(headings: Sequence[str], items: ItemBank) -> list[AnswerColumn]:
    """The `headings` that each stand for a question about one of `items`, or another word."""
    found = [_answer_column(index, heading, items) for index, heading in enumerate(headings)]
    if columns := [column for column in found if column]:
        return columns
    if find_column(headings, COLUMNS["word"]) is not None:  # word, definition, sentence
        keys = enumerate(map(key_of, headings))
        return [AnswerColumn(i, "", TASK_WORDS[key]) for i, key in keys if key in TASK_WORDS]
    roles = {name for names in (*COLUMNS.values(), GROUPINGS) for name in names}
    bare = ((i, h) for i, h in enumerate(headings) if 0 < len(h) < 40 and key_of(h) not in roles)
    return [AnswerColumn(i, h, "") for i, h in bare if listed_name(items, h)]


def _answer_column(index: int, heading: str, items: ItemBank) -> AnswerColumn | None:
    plain = _PLAIN.fullmatch(heading.strip())
    if len(heading) > 200 or is_about_answer(heading):
        return None
    if plain and name_of(items, plain[1]) and plain[1].lower() not in _NOT_ANSWERS - set(items):
        return AnswerColumn(index, plain[1], parse_task(plain[2]))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", heading)
    tokens = re.findall(r"[^\W\d_]+", re.sub(r"['’]s\b", "", fold(spaced)))
    tasks = {task for token in tokens if (task := _task_of(token))}
    if not tasks:
        return None
    waves = [token for token in tokens if parse_wave(token) in ("pre", "mid", "post")]
    rest = [t for t in tokens if not _task_of(t) and t not in waves and t not in _ASKING]
    task = "sentence" if "sentence" in tokens and "use" in tokens else min(tasks)
    if not rest or (len(tasks) > 1 and task != "sentence"):
        return None
    wave, phrase = parse_wave(waves[0]) if waves else "", " ".join(rest)
    span = " ".join(tokens[tokens.index(rest[0]) : len(tokens) - tokens[::-1].index(rest[-1])])
    if word := listed_name(items, span) or listed_name(items, phrase):
        return AnswerColumn(index, word, task, wave)
    if _NOT_ANSWERS.intersection(rest) or rest == ["student"]:
        return None
    if len(rest) == 1:
        return AnswerColumn(index, phrase, task, wave)
    return AnswerColumn(index, plain[1], task) if plain else None


def _task_of(token: str) -> str:
    if task := TASK_WORDS.get(token) or _MEANS.get(token):
        return task
    slips = (t for t in TASKS if DamerauLevenshtein.distance(token, t, score_cutoff=1) <= 1)
    return next(slips, "")
