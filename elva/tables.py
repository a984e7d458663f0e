"""Read CSV, TSV and xlsx tables as people save them, and write CSV that stays text."""

import csv
import io
import itertools
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elva import files
from elva.errors import ElvaError, InputError
from elva.storage import write_atomic
from elva.text import fold

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
MAX_ROWS = 500_000
MAX_COLUMNS = 2_000
MAX_CELLS = 10_000_000
_MAX_TITLE_ROWS = 30
_FORMULA = re.compile(r"'*[=+\-@\t\r]")

HeaderTest = Callable[[Sequence[str]], bool]
_Rows = Iterator[tuple[int, list[str]]]


def key_of(heading: str) -> str:
    """A heading without case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", fold(heading))


def find_column(headings: Sequence[str], names: Sequence[str]) -> int | None:
    """The column with the first of `names` that is present."""
    keys = [key_of(heading) for heading in headings]
    return next((keys.index(name) for name in names if name in keys), None)


@dataclass(frozen=True)
class Row:
    table: "Table"
    number: int
    cells: list[str]

    def at(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def place(self) -> str:
        return f"{self.table.name}, row {self.number}"


@dataclass(frozen=True)
class Table:
    path: Path
    sheet: str
    headings: list[str]
    body: list[tuple[int, list[str]]]

    @property
    def name(self) -> str:
        return f"{self.path.name} (sheet {self.sheet})" if self.sheet else self.path.name

    def column(self, names: Sequence[str]) -> int | None:
        """Like `find_column`, but refuses to choose between two columns of one name."""
        found = find_column(self.headings, names)
        keys = [key_of(heading) for heading in self.headings]
        if found is not None and keys.count(keys[found]) > 1:
            raise InputError(f"{self.name} has two columns named {self.headings[found]!r}.")
        return found

    def __iter__(self) -> Iterator[Row]:
        return (Row(self, number, cells) for number, cells in self.body)


def read_tables(path: Path, is_header: HeaderTest, wanted: str) -> list[Table]:
    """Every sheet that has a header which `is_header` accepts. `wanted` describes that header."""
    tables = find_tables(path, is_header)
    if not tables:
        raise InputError(f"{path} has no header row with {wanted}.")
    if not any(table.body for table in tables):
        raise InputError(f"{path} has a header but no rows.")
    return tables


def find_tables(path: Path, is_header: HeaderTest, text: str | None = None) -> list[Table]:
    """Like `read_tables`, but there may be none. `text` is read in place of the file."""
    if text is not None:
        return _read_delimited(path, text, is_header)
    content = files.read_bytes(path)
    if content.startswith(b"\xd0\xcf\x11\xe0") or path.suffix.lower() == ".ods":
        raise InputError(f"{path} is an old, locked or OpenDocument workbook. Save it as xlsx.")
    if content.startswith(b"PK\x03\x04"):
        return _read_workbook(path, content, is_header)
    return _read_delimited(path, files.decode(content, str(path)), is_header)


def _read_delimited(path: Path, text: str, is_header: HeaderTest) -> list[Table]:
    if text.count("\n") > 4 * MAX_ROWS:
        raise _too_large(path)
    csv.field_size_limit(files.MAX_FILE_BYTES)
    head = text[:200_000]
    widths = {}
    for delimiter in ",;\t|":
        rows = itertools.islice(csv.reader(io.StringIO(head), delimiter=delimiter), _MAX_TITLE_ROWS)
        widths[delimiter] = next((len(row) for row in rows if is_header(row)), 0)
    delimiter = max(widths, key=widths.__getitem__)
    if not widths[delimiter]:
        return []
    if text.count(delimiter) > MAX_CELLS:
        raise _too_large(path)
    table = _assemble(path, "", _delimited_rows(path, text, delimiter), is_header)
    if table is None:
        return []
    for row in table:
        if any(row.cells[len(table.headings) :]):
            raise InputError(
                f"{row.place} has more cells than the header. Put text that holds "
                f"{delimiter!r} in double quotes."
            )
    return [table]


def _delimited_rows(path: Path, text: str, delimiter: str) -> _Rows:
    lines = io.StringIO(text).readlines()
    options: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": True}
    reader = csv.reader([*lines, "\n"], **options)
    start = 0
    for number, cells in enumerate(reader, 1):
        if reader.line_num - start > 1:
            # A stray quote would swallow the rows below it, so a cell over several lines must
            # be quoted correctly.
            try:
                list(csv.reader(lines[start : reader.line_num], strict=True, **options))
            except csv.Error as error:
                raise InputError(f"{path.name}, row {number} has an unclosed quote.") from error
        start = reader.line_num
        yield number, [cell.removeprefix("'") if _FORMULA.match(cell) else cell for cell in cells]


def _read_workbook(path: Path, content: bytes, is_header: HeaderTest) -> list[Table]:
    import openpyxl

    files.check_archive(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            tables = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs record the wrong size
                rows = ([_cell_text(cell) for cell in row] for row in sheet.iter_rows())
                title = sheet.title if len(book.worksheets) > 1 else ""
                if sheet.sheet_state == "visible":
                    tables.append(_assemble(path, title, enumerate(rows, 1), is_header))
    except ElvaError:
        raise
    except Exception as error:
        raise InputError(f"{path} is not a readable xlsx workbook ({error}).") from error
    return [table for table in tables if table]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        shown = cell.number_format or ""
        return str(int(value)).zfill(len(shown) if set(shown) == {"0"} else 0)
    return "" if value is None else str(value)


def _assemble(path: Path, sheet: str, rows: _Rows, is_header: HeaderTest) -> Table | None:
    headings: list[str] | None = None
    body: list[tuple[int, list[str]]] = []
    size = 0
    for number, raw in rows:
        size += len(raw)
        if len(body) >= MAX_ROWS or size > MAX_CELLS or any(raw[MAX_COLUMNS:]):
            raise _too_large(path)
        cells = [unicodedata.normalize("NFC", c).strip().strip("\u200b") for c in raw]
        if headings is not None:
            if any(cells) and cells != headings:
                body.append((number, cells))
        elif is_header(cells):
            headings = cells
        elif number > _MAX_TITLE_ROWS:
            break
    return None if headings is None else Table(path, sheet, headings, body)


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path} is over the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or "
        f"{MAX_CELLS:,} cells. Split it."
    )


def parse_number(text: str) -> float | None:
    """`2`, `2.0` or `2,0`; None for anything else."""
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) and "_" not in text else None


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """UTF-8 with a BOM, which Excel needs. Text that looks like a formula gets an apostrophe."""
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(map(_csv_cell, columns))
    writer.writerows([_csv_cell(row.get(column)) for column in columns] for row in rows)
    write_atomic(path, "\ufeff" + stream.getvalue())


def _csv_cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
