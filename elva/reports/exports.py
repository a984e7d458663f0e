"""Write results for other tools."""

import io
import json
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from elva.errors import InputError
from elva.records import Status
from elva.reports.class_summary import natural
from elva.storage import write_atomic
from elva.store.round_order import order_rounds
from elva.store.rows import COLUMNS, Row
from elva.tables import write_csv

log = logging.getLogger(__name__)

Cells = list[dict[str, Any]]
Sitting = dict[tuple[str, str], Row]  # by word and task
_LANGUAGE_CODES = {"en": 1, "es": 3}  # the study's; 0 is DK or NR


def _long(rows: Sequence[Row], transcripts: bool) -> Cells:
    if transcripts:
        return [row.cells() for row in rows]
    # A reason can quote what was heard, and the input's own columns can hold anything.
    kept = [name for name in COLUMNS if name not in ("transcript", "reason")]
    return [{name: cells[name] for name in kept} for cells in map(Row.cells, rows)]


def _columns(cells: Cells) -> list[str]:
    return list(dict.fromkeys(name for row in cells for name in row))


def _xlsx(path: Path, rows: Sequence[Row], transcripts: bool) -> None:
    import xlsxwriter

    cells, stream = _long(rows, transcripts), io.BytesIO()
    columns = _columns(cells)
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet, text = book.add_worksheet("scores"), book.add_format({"num_format": "@"})
        for column, name in enumerate(columns):
            sheet.write_string(0, column, name, book.add_format({"bold": True}))
            sheet.set_column(column, column, 50 if name in ("transcript", "reason") else 14)
            for number, value in enumerate((row.get(name) for row in cells), 1):
                if isinstance(value, str):
                    sheet.write_string(number, column, value, text)  # never a formula or a link
                elif value is not None:
                    sheet.write(number, column, value)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(cells), len(columns) - 1)
    write_atomic(path, stream.getvalue())


def _jsonl(path: Path, rows: Sequence[Row], transcripts: bool) -> None:
    lines = (json.dumps(cells) + "\n" for cells in _long(rows, transcripts))
    write_atomic(path, "".join(lines))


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


def _wide(path: Path, rows: Sequence[Row], transcripts: bool) -> None:
    """One row for each child and wave. Each answer is followed by its score and language."""
    sittings = _sittings(rows)
    items = sorted({key for sitting in sittings for key in sitting})
    both_tasks = len({task for _, task in items}) > 1
    classes = any(row.classroom for row in rows)
    cells: Cells = []
    for sitting in sittings:
        child = next(iter(sitting.values())).machine
        line: dict[str, Any] = {"Student Data-Student ID": child.student, "Wave": child.wave}
        for word, task in items:
            row, heading = sitting.get((word, task)), f"{word.capitalize()}-{task.capitalize()}"
            prefix = heading if both_tasks else word.capitalize()
            attempt = row is not None and row.status == Status.SCORED
            scored = row is not None and row.score is not None
            if transcripts:
                line[heading] = (
                    row and scored and (row.machine.text if attempt else row.status) or ""
                )
            line[f"{prefix}-Score"] = row.score if row else None
            code = _LANGUAGE_CODES.get(row.machine.language) if row and attempt else 0
            line[f"{prefix}-Language"] = code if scored else None
        cells.append(line | {"Class": child.classroom} if classes else line)
    if left_out := len(rows) - sum(map(len, sittings)):
        log.warning(
            "%d unmatched, nameless or repeated answers have no place in the wide layout.", left_out
        )
    write_csv(path, _columns(cells), cells)


def _rsmtool(path: Path, rows: Sequence[Row], transcripts: bool) -> None:
    several = len({row.classroom for row in rows}) > 1  # each may have a child 01
    cells = [
        {
            "spkitemid": row.id,
            "candidate": f"{row.classroom}/" * several + row.machine.student,
            **{name: getattr(row.machine, name) for name in ("wave", "word", "task", "language")},
            "sc1": row.score if row.rating else None,
            "system": row.machine.machine_score,
            "blind": bool(row.decision and row.decision.blind),
            **({"transcript": row.machine.text} if transcripts else {}),
            "class": row.classroom,
        }
        for row in rows
        if row.status == "scored" and row.machine.machine_score is not None
    ]
    if not cells:
        raise InputError("There are no scored answers to export for RSMTool.")
    write_csv(path, _columns(cells), cells)
    log.warning(
        'RSMTool drops every answer with a human score of 0 unless you set "exclude_zero_scores": '
        "false. DK and NR are left out here, and `sc1` is filled for the %d reviewed answers.",
        sum(row["sc1"] is not None for row in cells),
    )


EXPORTS: dict[str, tuple[str, Callable[[Path, Sequence[Row], bool], None]]] = {
    "xlsx": ("scores.xlsx", _xlsx),
    "wide": ("scores-wide.csv", _wide),
    "jsonl": ("scores.jsonl", _jsonl),
    "rsmtool": ("scores-rsmtool.csv", _rsmtool),
}


def default_path(folder: Path, layout: str, transcripts: bool) -> Path:
    """Where in `folder` the export in that `layout` goes, with or without `transcripts`."""
    path = folder / EXPORTS[layout][0]
    return path if transcripts else path.with_stem(f"{path.stem}-no-transcripts")
