"""One row for each child and wave, as the ELVA study keeps its data."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from elva.records import SCORES, Status
from elva.reports.class_summary import ItemKey, natural
from elva.reports.layouts.long import MEANINGS, rater_columns, rater_scores
from elva.reports.layouts.sheet import Column, Sheet, own_columns, own_headings
from elva.store.round_order import order_rounds
from elva.store.rows import Row
from elva.tables import key_of
from elva.training.vocabulary.ratings import rating_columns

Sitting = dict[ItemKey, Row]
Filled = tuple[Column, list[Any]]  # with a cell for each sitting
_LANGUAGE_CODES = {"en": 1, "es": 3}  # the study's; 0 is DK or NR


def wide_sheet(rows: Sequence[Row], transcripts: bool) -> Sheet:
    """Each answer with its score and language, then the class, totals, and the other columns."""
    sittings = _sittings(rows)
    keys = sorted({key for sitting in sittings for key in sitting})
    tasks = sorted({task for _, task in keys})
    children = [next(iter(sitting.values())).machine for sitting in sittings]
    filled: list[Filled] = [
        (Column("Student Data-Student ID", *MEANINGS["student"]), [c.student for c in children]),
        (Column("Wave", *MEANINGS["wave"]), [child.wave for child in children]),
    ]
    items = [_Item(key, [sitting.get(key) for sitting in sittings], len(tasks)) for key in keys]
    for item in items:
        filled += item.scores(transcripts)
    if any(row.classroom for row in rows):
        filled.append((Column("Class", *MEANINGS["class"]), [c.classroom for c in children]))
    filled += _totals(sittings, tasks)
    raters = [each for item in items for each in item.raters()]
    if transcripts:
        filled += _own(sittings, items, [column for column, _ in filled + raters])
    filled += raters
    lines = [{column.name: cells[n] for column, cells in filled} for n in range(len(sittings))]
    left_out = len(rows) - sum(map(len, sittings))
    note = f"{left_out} unmatched, nameless or repeated answers have no place in the wide layout."
    return Sheet([column for column, _ in filled], lines, [note] if left_out else [])


def _sittings(rows: Sequence[Row]) -> list[Sitting]:
    """Each child's answers in each round. Of two to one item, a reviewed or later one counts."""
    placed = [r for r in rows if r.machine.student and r.machine.word and r.machine.task]
    classes: dict[str, dict[str, dict[str, Sitting]]] = {row.classroom: {} for row in placed}
    dates = {(row.classroom, row.round_name): row.round_date for row in placed}
    for row in sorted(placed, key=lambda row: row.round_position):
        classes[row.classroom].setdefault(row.round_name, {})
    for row in sorted(placed, key=lambda r: (r.decision is not None, r.score is not None)):
        if row.status != Status.UNMATCHED:
            answer, children = row.machine, classes[row.classroom][row.round_name]
            children.setdefault(answer.student, {})[answer.word, answer.task] = row
    return [
        rounds[name][student]
        for room, rounds in classes.items()
        for name in order_rounds(list(rounds), [dates[room, name] for name in rounds]).names
        for student in sorted(rounds[name], key=natural)
    ]


class _Item:
    """The columns of one word and task. `rows` has None for a sitting that was not asked it."""

    def __init__(self, key: ItemKey, rows: list[Row | None], tasks: int) -> None:
        word, task = key
        self._rows, self._label = rows, f"“{word}”, {task}"
        self._heading = f"{word.capitalize()}-{task.capitalize()}"
        self._prefix = self._heading if tasks > 1 else word.capitalize()

    def scores(self, transcripts: bool) -> Iterator[Filled]:
        rows = [row if row and row.score is not None else None for row in self._rows]
        if transcripts:
            meaning = f"{self._label}: The answer, DK or NR. Empty if it has no score."
            yield Column(self._heading, "text", meaning), [_said(r) if r else "" for r in rows]
        score = "0, 1 or 2, after any decision. DK and NR are 0. Empty if not asked, or failed."
        yield self._about(Column("Score", "integer", score)), [r and r.score for r in rows]
        language = Column("Language", "integer", "0 DK or NR, 1 English, 3 Spanish.")
        yield self._about(language), [row and _language_code(row) for row in rows]

    def raters(self) -> Iterator[Filled]:
        given = [rater_scores(row) if row else {} for row in self._rows]
        for rater, column in rater_columns(list(filter(None, self._rows))).items():
            yield self._about(column), [scores.get(rater) for scores in given]

    def own(self, heading: str, column: Column) -> Iterator[Filled]:
        cells = [row.machine.extra.get(heading, "") if row else "" for row in self._rows]
        if any(cells):
            yield self._about(column), cells

    def _about(self, column: Column) -> Column:
        name, meaning = f"{self._prefix}-{column.name}", f"{self._label}: {column.meaning}"
        return replace(column, name=name, meaning=meaning)


def _said(row: Row) -> str:
    return row.machine.text if row.status == Status.SCORED else row.status


def _language_code(row: Row) -> int | None:
    return _LANGUAGE_CODES.get(row.machine.language) if row.status == Status.SCORED else 0


def _totals(sittings: Sequence[Sitting], tasks: Sequence[str]) -> Iterator[Filled]:
    """No name ends in `-Score`, which scripts take for an item, or reads back as a question."""
    for task in ("", *(tasks if len(tasks) > 1 else ())):
        prefix, which = (f"Total-{task.capitalize()}", f"{task} ") if task else ("Total", "")
        scores = [
            _scores(row for row in sitting.values() if task in ("", row.machine.task))
            for sitting in sittings
        ]
        meaning = f"The sum of the row's {which}scores, doubtful ones too. Empty if it has none."
        yield (
            Column(f"{prefix}-Points", "integer", meaning),
            [sum(found) if found else None for found in scores],
        )
        yield (
            Column(f"{prefix}-Possible", "integer", f"2 for each of the row's {which}scores."),
            [max(SCORES) * len(found) for found in scores],
        )
    answers = [list(sitting.values()) for sitting in sittings]
    yield (
        Column("Total-English", "integer", "Total-Points, without the answers in Spanish."),
        [
            sum(_scores(r for r in own if r.machine.language != "es")) if _scores(own) else None
            for own in answers
        ],
    )
    yield (
        Column("Total-Unchecked", "integer", "How many of the scores still wait for a person."),
        [len(_scores(row for row in own if row.needs_review)) for own in answers],
    )
    yield (
        Column("Total-Failed", "integer", "How many answers have no score, and are in no total."),
        [len(own) - len(_scores(own)) for own in answers],
    )


def _scores(rows: Iterable[Row]) -> list[int]:
    return [row.score for row in rows if row.score is not None]


def _own(sittings: Sequence[Sitting], items: Sequence[_Item], ours: list[Column]) -> list[Filled]:
    """The input's columns: once where they describe the child, and else for each item."""
    headings = own_headings(row for sitting in sittings for row in sitting.values())
    main, raters = rating_columns(headings)
    of_children: list[Filled] = []
    of_answers: list[Filled] = []
    unprefixed = [replace(column, name=column.name.rpartition("-")[2]) for column in ours]
    for_items = own_columns(headings, unprefixed)
    for heading, column in own_columns(headings, ours).items():
        values = [
            {row.machine.extra[heading] for row in sitting.values() if heading in row.machine.extra}
            for sitting in sittings
        ]
        about_answers = heading in (main, *raters) or key_of(heading) in ("language", "reason")
        if about_answers or any(len(found) > 1 for found in values):
            of_answers += [each for item in items for each in item.own(heading, for_items[heading])]
        else:
            of_children.append((column, [next(iter(found), "") for found in values]))
    return of_children + of_answers
