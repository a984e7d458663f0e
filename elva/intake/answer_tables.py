"""Read responses from tables: manifests of recordings, and typed answers, long or wide."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from elva.errors import InputError
from elva.intake.names import parse_part, parse_task, parse_wave
from elva.tables import Row, Table, find_column, key_of, parse_number, read_tables
from elva.words.items import ItemBank


def _time_columns(*names: str) -> tuple[str, ...]:
    """`Start`, `Start time`, `Start (s)` and the like."""
    units = ("", "s", "sec", "secs", "seconds", "mmss")
    return tuple(name + time + unit for name in names for time in ("", "time") for unit in units)


_COLUMNS = {
    "student": (
        *("student", "studentid", "studentdatastudentid", "child", "childid", "pupil"),
        *("participant", "studentname", "name", "speaker", "estudiante", "id"),
    ),
    "wave": ("wave", "timepoint", "phase", "occasion"),
    "word": ("word", "targetword", "item", "question", "term", "palabra"),
    "task": ("task", "tasktype", "type", "tarea"),
    "text": ("response", "transcript", "answer", "transcription", "text", "respuesta"),
    "file": ("file", "filename", "path", "audio", "audiofile", "recording"),
    "start": _time_columns("start", "begin"),
    "end": _time_columns("end", "stop"),
}
_WIDE_HEADING = re.compile(r"(.+?)[\s_.:–—-]+(definition|sentence|score|language|reason)", re.I)
_WANTED = (
    "a `response` or `file` column (with `student`, `word` and `task`), "
    "or columns named like `Erupt-Definition`"
)


@dataclass(frozen=True)
class Entry:
    """One response as a table gives it. `text` is None where the table has no typed answers."""

    place: str
    student: str
    wave: str
    word: str
    task: str
    text: str | None
    file: str = ""
    start: float | None = None
    end: float | None = None
    extra: tuple[tuple[str, str], ...] = ()


def read_entries(path: Path, items: ItemBank) -> Iterator[Entry]:
    for table in read_tables(path, _is_header, _WANTED):
        # The study's sheets name their wave in the file: definition-pre.csv.
        named = [parse_part(part, items) for part in (table.sheet, path.stem)]
        wave = next((name.wave for name in named if name.wave), "")
        task = next((name.tasks[0] for name in named if len(name.tasks) == 1), "")
        yield from _long(table, wave, task) if _is_long(table.headings) else _wide(table, wave)


def _is_long(headings: Sequence[str]) -> bool:
    return find_column(headings, _COLUMNS["text"] + _COLUMNS["file"]) is not None


def _is_header(headings: Sequence[str]) -> bool:
    has_student = find_column(headings, _COLUMNS["student"]) is not None
    return _is_long(headings) or (has_student and bool(_wide_answers(headings)))


def _long(table: Table, wave: str, task: str) -> Iterator[Entry]:
    columns = {role: table.column(names) for role, names in _COLUMNS.items()}
    others = [(i, h) for i, h in enumerate(table.headings) if h and i not in columns.values()]
    for row in table:
        cell = {role: row.at(column) for role, column in columns.items()}
        yield Entry(
            place=row.place,
            student=cell["student"],
            wave=parse_wave(cell["wave"]) if columns["wave"] is not None else wave,
            word=cell["word"],
            task=cell["task"] if columns["task"] is not None else task,
            text=None if columns["text"] is None else cell["text"],
            file=cell["file"],
            start=_seconds(cell["start"], row),
            end=_seconds(cell["end"], row),
            extra=tuple((heading, row.at(index)) for index, heading in others),
        )


def _wide_answers(headings: Sequence[str]) -> list[tuple[int, str, str]]:
    matches = ((index, _WIDE_HEADING.fullmatch(h.strip())) for index, h in enumerate(headings))
    return [(i, m[1], parse_task(m[2])) for i, m in matches if m and parse_task(m[2])]


def _wide(table: Table, wave: str) -> Iterator[Entry]:
    student, wave_column = table.column(_COLUMNS["student"]), table.column(_COLUMNS["wave"])
    answers = _wide_answers(table.headings)
    about_child = [
        (index, re.sub(r"(?i)^student data\W+", "", heading))
        for index, heading in enumerate(table.headings)
        if heading and not _WIDE_HEADING.fullmatch(heading) and index not in (student, wave_column)
    ]
    keys = [key_of(heading) for heading in table.headings]
    # A word's score belongs to the answer column on its left, since both tasks may share a sheet.
    ends = [index for index, _, _ in answers[1:]] + [len(keys)]
    about_answer = [
        [
            (keys.index(key, index, end), kind)
            for kind in ("score", "language", "reason")
            for key in (key_of(word) + kind, key_of(word) + task + kind)
            if key in keys[index:end]
        ]
        for (index, word, task), end in zip(answers, ends, strict=True)
    ]
    for row in table:
        for (index, word, task), beside in zip(answers, about_answer, strict=True):
            if row.at(index):  # an empty cell is an item that was not asked
                yield Entry(
                    place=f"{row.place}, {table.headings[index]}",
                    student=row.at(student),
                    wave=wave if wave_column is None else parse_wave(row.at(wave_column)),
                    word=word,
                    task=task,
                    text=row.at(index),
                    extra=tuple((name, row.at(i)) for i, name in (*about_child, *beside)),
                )


def _seconds(text: str, row: Row) -> float | None:
    if not text:
        return None
    parts = [parse_number(part) for part in text.removesuffix("s").split(":")]
    if len(parts) > 3 or any(part is None or part < 0 for part in parts):
        raise InputError(f"{row.place}: {text!r} is not a time. Write 75.5 or 1:15.5.")
    return float(sum((part or 0) * 60**power for power, part in enumerate(reversed(parts))))
