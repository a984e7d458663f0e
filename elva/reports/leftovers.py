"""Looking for a child in the files that lie in a results folder: exports, copies and backups."""

import csv
import io
import itertools
import json
import zipfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from elva.tables import key_of

_ID_HEADINGS = ("student", "candidate", "studentdatastudentid")
_TEXT_TABLES = (".csv", ".tsv", ".txt", "")


def mentions(path: Path, names: Collection[str], other_classes: Collection[str]) -> bool | None:
    """Whether the file `path` has a row for a child, or None if that cannot be told.

    Args:
        path: A table in the layout of any export, under any name.
        names: What the child is or was called.
        other_classes: Classes whose children of that name are other people.
    """
    told = False
    try:
        for row in _rows(path):
            cells = {key_of(str(heading)): _text(cell) for heading, cell in row.items()}
            ids = [cells[heading] for heading in _ID_HEADINGS if heading in cells]
            if not ids:
                return None
            told, room = True, cells.get("class", "")
            named = any(name.removeprefix(f"{room}/") in names for name in ids)
            if named and not (room and room in other_classes):
                return True
    except (OSError, ValueError, KeyError, AttributeError, csv.Error, zipfile.BadZipFile):
        return None
    return False if told else None


def _text(cell: Any) -> str:
    text = "" if cell is None else str(cell)
    return text[1:] if text[:2] in ("'=", "'+", "'-", "'@") else text


def _rows(path: Path) -> Iterator[dict[Any, Any]]:
    with path.open("rb") as stream:
        start = stream.read(4)
        stream.seek(0)
        if path.suffix.lower() == ".xlsx":
            import openpyxl

            for sheet in openpyxl.load_workbook(stream, read_only=True):
                yield from _with_headings(sheet.iter_rows(values_only=True))
        elif start.startswith(b"{"):
            yield from map(json.loads, filter(bytes.strip, stream))
        elif start.startswith(b"\xef\xbb\xbf") or path.suffix.lower() in _TEXT_TABLES:
            lines = io.TextIOWrapper(stream, "utf-8-sig", newline="")
            first = lines.readline()
            delimiter = max(",;\t", key=first.count)
            yield from _with_headings(
                csv.reader(itertools.chain([first], lines), delimiter=delimiter)
            )


def _with_headings(rows: Iterable[Iterable[Any]]) -> Iterator[dict[Any, Any]]:
    lines = filter(any, rows)
    headings = list(next(lines, ()))
    return (dict(zip(headings, line, strict=False)) for line in lines)
