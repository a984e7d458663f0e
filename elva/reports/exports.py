"""Write results for other tools."""

import io
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from elva.errors import InputError
from elva.reports.layouts.long import long_sheet
from elva.reports.layouts.rsmtool import rsmtool_sheet
from elva.reports.layouts.sheet import Column, Sheet
from elva.reports.layouts.wide import wide_sheet
from elva.storage import write_atomic
from elva.store.rows import Row
from elva.tables import write_csv


def _xlsx(path: Path, table: Sheet) -> None:
    import xlsxwriter

    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet, text = book.add_worksheet("scores"), book.add_format({"num_format": "@"})
        for column, name in enumerate(table.names):
            sheet.write_string(0, column, name, book.add_format({"bold": True}))
            sheet.set_column(column, column, 50 if name in ("transcript", "reason") else 14)
            for number, value in enumerate((line.get(name) for line in table.lines), 1):
                if isinstance(value, str):
                    sheet.write_string(number, column, value, text)  # never a formula or a link
                elif value is not None:
                    sheet.write(number, column, value)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table.lines), len(table.columns) - 1)
    write_atomic(path, stream.getvalue())


def _jsonl(path: Path, table: Sheet) -> None:
    write_atomic(path, "".join(json.dumps(line) + "\n" for line in table.lines))


def _csv(path: Path, table: Sheet) -> None:
    write_csv(path, table.names, table.lines)


def _codebook(rows: Sequence[Row], transcripts: bool) -> Sheet:
    """Every column that each layout has for these very `rows`."""
    lines = [
        {"layout": layout, "column": column.name, "type": column.kind, "meaning": column.meaning}
        for layout, build in (
            ("long", long_sheet),
            ("wide", wide_sheet),
            ("rsmtool", rsmtool_sheet),
        )
        for column in build(rows, transcripts).columns
    ]
    return Sheet([Column(name, "text", "") for name in lines[0]], lines)


@dataclass(frozen=True)
class _Format:
    file: str
    build: Callable[[Sequence[Row], bool], Sheet]
    write: Callable[[Path, Sheet], None]


EXPORTS = {
    "xlsx": _Format("scores.xlsx", long_sheet, _xlsx),
    "wide": _Format("scores-wide.csv", wide_sheet, _csv),
    "jsonl": _Format("scores.jsonl", long_sheet, _jsonl),
    "rsmtool": _Format("scores-rsmtool.csv", rsmtool_sheet, _csv),
    "codebook": _Format("codebook.csv", _codebook, _csv),
}


def check_format(layout: str) -> None:
    """Refuse a `layout` that is not among `EXPORTS`."""
    if layout not in EXPORTS:
        raise InputError(f"The formats are {', '.join(EXPORTS)}.")


def write_export(path: Path, layout: str, rows: Sequence[Row], transcripts: bool) -> Sequence[str]:
    """Write `rows` to `path` in that `layout`, and return what its reader should know."""
    sheet = EXPORTS[layout].build(rows, transcripts)
    if layout == "rsmtool" and not sheet.lines:
        raise InputError("There are no scored answers to export for RSMTool.")
    EXPORTS[layout].write(path, sheet)
    return sheet.notes


def default_path(folder: Path, layout: str, transcripts: bool) -> Path:
    """Where in `folder` the export in that `layout` goes, with or without `transcripts`."""
    path = folder / EXPORTS[layout].file
    return path if transcripts else path.with_stem(f"{path.stem}-no-transcripts")
