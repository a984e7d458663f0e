"""DataFrames as the tables that the commands read, and results as DataFrames."""

import datetime
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from elva import tables
from elva.errors import InputError
from elva.reports.layouts.sheet import Column, Sheet
from elva.tables import Table

_NAME = "the DataFrame"
_DTYPES = {"text": "string", "integer": "Int64", "number": "float64", "logical": "bool"}
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")  # 007 is an id, and stays text


def flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """`frame` with one row of headings, and the named levels of its index as columns too."""
    if not isinstance(frame, pd.DataFrame):
        kind = f"{type(frame).__module__.partition('.')[0]}.{type(frame).__name__}"
        raise InputError(f"Give a pandas DataFrame or a path, not a {kind}.")
    rows, columns = frame.shape
    if rows > tables.MAX_ROWS or columns > tables.MAX_COLUMNS or frame.size > tables.MAX_CELLS:
        raise InputError(
            f"The DataFrame is over the limit of {tables.MAX_ROWS:,} rows, "
            f"{tables.MAX_COLUMNS:,} columns or {tables.MAX_CELLS:,} cells. Split it."
        )
    if not rows:
        raise InputError("The DataFrame has no rows.")
    headings = [_heading(name) for name in frame.columns]
    flat = frame.set_axis(headings, axis="columns").reset_index(drop=True)
    for level, name in reversed(list(enumerate(frame.index.names))):
        if name is not None and _heading(name) not in headings:
            values = pd.Series(frame.index.get_level_values(level))
            flat.insert(0, _heading(name), values, allow_duplicates=True)
    return flat


def as_table(flat: pd.DataFrame) -> Table:
    """A `flattened` frame as text. Its rows are numbered from 0, as `iloc` numbers them."""
    columns = (texts(column) for _, column in flat.items())
    body = list(enumerate(map(list, zip(*columns, strict=True))))
    return Table(Path(_NAME), "", list(flat.columns), body)


def texts(column: "pd.Series[Any]") -> list[str]:
    """Each cell of `column` as a file would have it. A missing one is empty."""
    return [_text(cell) for cell in column.array]


def _heading(name: Any) -> str:
    """`("hero", "definition")`, as a pivot gives it, is `hero-definition`."""
    return "-".join(filter(None, map(_text, name))) if isinstance(name, tuple) else _text(name)


def _text(cell: Any) -> str:
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return ""
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return str(int(cell))  # one missing id makes pandas hold them all as floats
    if isinstance(cell, datetime.datetime):
        return f"{cell:%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")
    text = cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
    return unicodedata.normalize("NFC", text).strip().strip("\u200b")


def as_frame(sheet: Sheet) -> pd.DataFrame:
    """`sheet` with a type for each column. An empty cell is missing."""
    return pd.DataFrame(
        {
            column.name: _series(column, [line.get(column.name) for line in sheet.lines])
            for column in sheet.columns
        }
    )


def _series(column: Column, cells: Sequence[Any]) -> "pd.Series[Any]":
    values = [
        None if cell == "" else str(cell) if isinstance(cell, str) else cell for cell in cells
    ]
    if column.kind != "as given":
        return pd.Series(values, dtype=_DTYPES[column.kind])
    numbers = [None if value == "NA" else value for value in values]  # as R writes a missing one
    if any(numbers) and all(_PLAIN_NUMBER.fullmatch(number) for number in numbers if number):
        return pd.to_numeric(pd.Series(numbers, dtype="string"))
    return pd.Series(values, dtype="string")
