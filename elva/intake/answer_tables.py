"""Read responses from tables: manifests of recordings, and typed answers, long or wide."""

import functools
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from elva.errors import InputError
from elva.intake import headings
from elva.intake.children import child_key
from elva.intake.dates import date_in_cell, settle_dates
from elva.intake.folders import is_manifest
from elva.intake.headings import COLUMNS, AnswerColumn
from elva.intake.name_parts import Part, PartReader, parse_task, parse_wave
from elva.intake.names import Name
from elva.intake.table_children import children_of
from elva.tables import Row, Table, find_column, key_of, parse_number, read_tables
from elva.words.items import ItemBank

_WANTED = (
    "a `response` or `file` column (with `student`, `word` and `task`), "
    "or columns named like `Erupt-Definition`"
)
_ABOUT_ANSWER = ("score", "language", "reason")
_RATER = re.compile(r"rater\d+")  # evaluating and exporting read these, as they read `score`
_UNDERSTOOD = (*_ABOUT_ANSWER, *COLUMNS["student"], *headings.LAST_NAMES, *headings.GROUPINGS)


@dataclass(frozen=True)
class Entry:
    """One response as a table gives it. `text` is None where the table has no typed answers."""

    place: str
    row: int
    name: Name
    text: str | None
    file: str = ""
    start: float | None = None
    end: float | None = None
    extra: tuple[tuple[str, str], ...] = ()


def read_entries(
    source: Path | Table,
    context: Sequence[str],
    items: ItemBank,
    reader: PartReader,
    notes: list[str],
) -> list[Entry]:
    """The responses in every sheet of a table.

    Args:
        source: The table's file, or a table in memory.
        context: The names of the folders above it that may give a class or a wave.
        items: The words being assessed.
        reader: Reads the names of the table and its sheets.
        notes: Gains a sentence about each sheet or column that was not read as answers.
    """
    is_header = functools.partial(headings.is_header, items=items)
    if isinstance(source, Table):
        if not is_header(source.headings):
            has = ", ".join(source.headings[:20]) or "none"
            raise InputError(f"{source.name} needs {_WANTED}. Its columns are: {has}.")
        path, tables, stem = source.path, [source], ""
    else:
        tables = read_tables(source, is_header, _WANTED, notes, restarts=headings.names_children)
        # The study's tables name their wave in the file: definition-pre.csv. A manifest does not.
        path, stem = source, "" if is_manifest(source) else source.stem
    entries: list[Entry] = []
    sheets = [table.sheet for table in tables]
    read = functools.partial(_read_name, reader)
    for table in tables:
        around = [read(name) for name in (*context, stem, table.sheet)]
        sheet = _Sheet(_with_tasks_row(table, items), items, notes)
        entries += sheet.entries(around, read, stacked=sheets.count(table.sheet) > 1)
    if not entries:
        raise InputError(f"{path} has a header but no answers.")
    return entries


def numbered(names: Sequence[str]) -> list[str]:
    """`names`, with each repeat told apart from the first: `notes`, `notes (2)`."""
    taken, result = set(names), list[str]()
    for name in names:
        if name and name in result:
            name = next(new for n in itertools.count(2) if (new := f"{name} ({n})") not in taken)
        taken.add(name)
        result.append(name)
    return result


def _read_name(reader: PartReader, name: str) -> Part:
    part = reader.read(name, folder=True, calendar=True)
    own = [] if part.words or part.wave else reader.double_duty_in(name)
    return reader.read(name, folder=True, word=own[0]) if len(own) == 1 else part


def _with_tasks_row(table: Table, items: ItemBank) -> Table:
    """Join a header of two rows: each word, and `Definition` and `Sentence` under it."""
    columns = headings.answer_columns(table.headings, items)
    if not table.body or not columns or any(column.task for column in columns):
        return table
    below = table.body[0][1]
    if not all(parse_task("".join(below[column.index : column.index + 1])) for column in columns):
        return table
    joined, word = [], ""
    for index in range(max(len(below), len(table.headings))):
        above, under = ("".join(row[index : index + 1]) for row in (table.headings, below))
        word = above or word
        joined.append(f"{word}-{under}" if under and index >= columns[0].index else above or under)
    return replace(table, headings=joined, body=table.body[1:])


class _Sheet:
    """One header and the rows under it."""

    def __init__(self, table: Table, items: ItemBank, notes: list[str]) -> None:
        self._table, self._notes = table, notes
        self._answers = headings.answer_columns(table.headings, items)
        found = {role: find_column(table.headings, names) for role, names in COLUMNS.items()}
        if found["text"] is not None or found["file"] is not None:
            names_items = found["word"] is not None or not headings.names_children(table.headings)
            if names_items or not any(column.word and column.task for column in self._answers):
                self._answers = []
        roles = ["class", "wave", "date"]
        if not self._answers:
            # A form's `Start time` is when it was filled in, and no place in a recording.
            roles += [
                "word",
                "task",
                "text",
                "file",
                *["start", "end"] * (found["file"] is not None),
            ]
        elif not self._answers[0].word:
            roles += ["word"]
        self._columns = {role: table.column(COLUMNS[role]) for role in roles if role != "date"}
        self._columns["date"] = found["date"]

    def entries(
        self, around: list[Part], read: Callable[[str], Part], stacked: bool
    ) -> list[Entry]:
        """`around` are the names outside the sheet, outermost first. `read` reads a title."""
        rows, names = self._sections(around, read, stacked)
        names = self._with_columns(rows, names)
        scopes = [(name.classroom, *name.groups) for name in names]
        children = children_of(self._table, rows, scopes, self._notes)
        if children.column is None and self._columns.get("file") is None:
            self._notes.append(f"{self._table.name} has no `student` column, so no child is named.")
        names = [
            replace(name, student="" if rivals else student, rivals=rivals)
            for name, student, rivals in zip(names, children.students, children.rivals, strict=True)
        ]
        # The class and the date stay among the table's own columns, as they were typed.
        used = {children.column, *(column.index for column in self._answers)}
        used |= {index for role, index in self._columns.items() if role not in ("class", "date")}
        others = [
            (i, h) for i, h in enumerate(numbered(self._table.headings)) if h and i not in used
        ]
        self._name_unread(rows, others)
        layout = self._wide if self._answers else self._long
        pairs = list(layout(rows, names, others))
        return self._with_sittings(pairs)

    def _sections(
        self, around: list[Part], read: Callable[[str], Part], stacked: bool
    ) -> tuple[list[Row], list[Name]]:
        """The rows of answers, named by what is around them and by any `Room 12` line above."""
        rows, titles = [], []
        title = top = read(self._table.title) if len(self._table.title) < 200 else Part()
        student = find_column(self._table.headings, COLUMNS["student"])
        has_titles = len(self._table.headings) > 1 and self._columns.get("file") != 0
        for row in self._table:
            filled = set(row.cells) - {""}
            if has_titles and len(filled) == 1 and row.cells[0] and len(row.cells[0]) < 40:
                line = read(row.cells[0])
                is_name = row.cells[0].isalpha() and line.wave not in ("pre", "mid", "post")
                if (line.classroom or line.wave) and not line.leftovers and not is_name:
                    wave, room = line.wave or title.wave, line.classroom or title.classroom
                    title, stacked = replace(line, wave=wave, classroom=room), True
                    continue
            if has_titles and key_of(row.at(student)) in headings.NO_CHILD:
                self._notes.append(f"{row.place} is not read: {row.at(student)!r} is no child.")
                continue
            rows.append(row)
            titles.append(title)
        distinct = {title: [*around, title] if stacked else around for title in (top, *titles)}
        dates = settle_dates((p.date for parts in distinct.values() for p in parts), self._notes)
        names = {}
        for title, parts in distinct.items():
            nearest = parts[::-1]
            written = next((part.date for part in nearest if part.date), None)
            names[title] = Name(
                wave=next((part.wave for part in nearest if part.wave), "")
                or dates[written]
                or (written.text.lower() if written else ""),
                words=next((p.words for p in nearest if len(p.words) == 1), ()),
                tasks=next((p.tasks for p in nearest if len(p.tasks) == 1), ()),
                date=dates[written],
                classroom=next((part.classroom for part in nearest if part.classroom), ""),
                groups=tuple(
                    filter(
                        None,
                        (x for p in parts for x in (p.classroom, *(y.text for y in p.leftovers))),
                    )
                ),
            )
        return rows, [names[title] for title in titles]

    def _with_columns(self, rows: Sequence[Row], names: Sequence[Name]) -> list[Name]:
        column = self._columns.get
        cells = {row.at(column(role)) for row in rows for role in ("date", "wave")}
        written = {cell: date_in_cell(cell) for cell in sorted(cells)}
        dates = settle_dates(written.values(), self._notes)
        if unread := [row for row in rows if (day := row.at(column("date"))) and not written[day]]:
            day = unread[0].at(column("date"))
            self._notes.append(f"{unread[0].place}: {day!r} is not read as a date. Use 2025-09-15.")
        waves = {cell: parse_wave(cell.removesuffix(" 00:00:00")) for cell in cells}
        keys = [re.sub("^studentdata", "", key_of(heading)) for heading in self._table.headings]
        groupings = [index for index, key in enumerate(keys) if key in headings.GROUPINGS]
        result = []
        for row, name in zip(rows, names, strict=True):
            wave, day, word, task = (row.at(column(r)) for r in ("wave", "date", "word", "task"))
            room = row.at(column("class"))
            if room and key_of(self._table.headings[column("class") or 0]).startswith("room"):
                room = f"Room {room}" if room.isdecimal() else room
            result.append(
                Name(
                    wave=name.wave if column("wave") is None else waves[wave],
                    words=name.words if column("word") is None else (word,) if word else (),
                    tasks=name.tasks if column("task") is None else (task,) if task else (),
                    date=dates[written[day]] or dates[written[wave]] or name.date,
                    classroom=room or name.classroom,
                    groups=(
                        *(group for group in name.groups if not room or group != name.classroom),
                        *filter(None, map(row.at, groupings)),
                    ),
                )
            )
        return result

    def _name_unread(self, rows: Sequence[Row], others: Sequence[tuple[int, str]]) -> None:
        table = self._table
        if "machinescore" in map(key_of, table.headings) or "heard" in table.headings:
            return  # elva wrote it
        known = {self._columns["class"], self._columns["date"]}
        unread = [
            heading
            for index, heading in others
            if index not in known and key_of(heading) not in _UNDERSTOOD
            if not _RATER.fullmatch(key_of(heading))
            if not headings.is_about_answer(heading) and any(row.at(index) for row in rows)
        ]
        if unread:
            listed = ", ".join(f"“{heading}”" for heading in unread)
            self._notes.append(f"Columns of {table.name} that are kept, but not scored: {listed}.")
        headed = {index for index, heading in enumerate(table.headings) if heading}
        loose = {i for row in rows for i, cell in enumerate(row.cells) if cell and i not in headed}
        if loose:
            listed = ", ".join(str(index + 1) for index in sorted(loose))
            self._notes.append(f"Columns of {table.name} with no heading are not read: {listed}.")

    def _long(
        self, rows: Sequence[Row], names: Sequence[Name], others: Sequence[tuple[int, str]]
    ) -> Iterator[tuple[Row, Entry]]:
        column = self._columns.get
        for row, name in zip(rows, names, strict=True):
            entry = Entry(
                place=row.place,
                row=row.number,
                name=name,
                text=None if column("text") is None else row.at(column("text")),
                file=row.at(column("file")),
                start=_seconds(row.at(column("start")), row),
                end=_seconds(row.at(column("end")), row),
                extra=tuple((heading, row.at(index)) for index, heading in others),
            )
            yield row, entry

    def _wide(
        self, rows: Sequence[Row], names: Sequence[Name], others: Sequence[tuple[int, str]]
    ) -> Iterator[tuple[Row, Entry]]:
        about_child = [
            (index, re.sub(r"(?i)^student data\W+", "", heading))
            for index, heading in others
            if not headings.is_about_answer(heading)
        ]
        keys = [key_of(heading) for heading in self._table.headings]
        ends = [column.index for column in self._answers[1:]] + [len(keys)]
        about_answer = [_beside(c, keys, end) for c, end in zip(self._answers, ends, strict=True)]
        for row, name in zip(rows, names, strict=True):
            for column, beside in zip(self._answers, about_answer, strict=True):
                if row.at(column.index):  # an empty cell is an item that was not asked
                    entry = Entry(
                        place=f"{row.place}, {self._table.headings[column.index]}",
                        row=row.number,
                        name=replace(
                            name,
                            words=(column.word,) if column.word else name.words,
                            tasks=(column.task,) if column.task else name.tasks,
                            wave=column.wave or name.wave,
                        ),
                        text=row.at(column.index),
                        extra=tuple((label, row.at(i)) for i, label in (*about_child, *beside)),
                    )
                    yield row, entry

    def _with_sittings(self, pairs: Sequence[tuple[Row, Entry]]) -> list[Entry]:
        """Without a `wave` column, items that come round again take their wave from another."""
        entries = [entry for _, entry in pairs]
        if self._columns["wave"] is not None:
            return entries
        asked = [
            (n.classroom, n.groups, child_key(n.student), n.wave, n.words, n.tasks)
            for n in (entry.name for entry in entries)
        ]
        repeats = len(asked) - len(set(asked))
        sittings = (find_column(self._table.headings, (name,)) for name in headings.SITTINGS)
        for index in (*sittings, self._columns["date"]) if repeats else ():
            if index is None or not all(entry.name.student for entry in entries):
                continue
            heading, dated = self._table.headings[index], index == self._columns["date"]
            cells = [row.at(index) for row, _ in pairs]
            if dated:
                days = (
                    entry.name.date or cell.split(" ")[0]
                    for entry, cell in zip(entries, cells, strict=True)
                )
                waves = list(days)
            else:
                waves = [parse_wave(f"{heading} {c}" if c.isdecimal() else c) for c in cells]
            settled = len(set(zip(asked, waves, strict=True))) - len(set(asked))
            if settled > repeats / 2 and settled >= len(asked) / 5:
                self._notes.append(f"The waves of {self._table.name} are its {heading} column.")
                changed = zip(entries, waves, strict=True)
                return [replace(e, name=replace(e.name, wave=wave)) for e, wave in changed]
        return entries


def _beside(column: AnswerColumn, keys: list[str], end: int) -> list[tuple[int, str]]:
    """A word's score belongs to the answer column on its left, as both tasks may share a sheet."""
    word = key_of(column.word)
    return [
        (keys.index(key, column.index, end), kind)
        for kind in _ABOUT_ANSWER
        for key in (word + kind, word + column.task + kind, keys[column.index] + kind)
        if key in keys[column.index : end]
    ]


def _seconds(text: str, row: Row) -> float | None:
    if not text:
        return None
    parts = [parse_number(part) for part in text.removesuffix("s").split(":")]
    if len(parts) > 3 or any(part is None or part < 0 for part in parts):
        raise InputError(f"{row.place}: {text!r} is not a time. Write 75.5 or 1:15.5.")
    return float(sum((part or 0) * 60**power for power, part in enumerate(reversed(parts))))
