"""Read CSV, TSV and xlsx tables as people save them, and write CSV that stays text."""

import csv
import io
import itertools
import logging
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elva import files, workbooks
from elva.errors import ElvaError, InputError
from elva.storage import write_atomic
from elva.text import fold

log = logging.getLogger(__name__)

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
MAX_ROWS = 500_000
MAX_COLUMNS = 2_000
MAX_CELLS = 10_000_000
_PROSE_WORDS_A_COMMA = 15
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
    title: str = ""  # a line of its own just above the header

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


def read_tables(
    path: Path,
    is_header: HeaderTest,
    wanted: str,
    notes: list[str] | None = None,
    restarts: HeaderTest | None = None,
) -> list[Table]:
    """Every sheet of a file that has a header.

    Args:
        path: A CSV, TSV or xlsx file.
        is_header: Accepts the header among the first rows.
        wanted: Describes that header, for a message.
        notes: Gains a sentence about each sheet that is left out. Without it, they are logged.
        restarts: Accepts a later header, which then starts another table on the same sheet.
    """
    tables, left_out = _read_file(path, _Headers(is_header, restarts), wanted)
    if not tables:
        raise InputError(f"{path} has no header row with {wanted}.")
    if not any(table.body for table in tables):
        raise InputError(" ".join([f"{path} has a header but no rows.", *left_out]))
    for note in left_out:
        (log.warning if notes is None else notes.append)(note)
    return tables


def find_tables(path: Path, is_header: HeaderTest, text: str | None = None) -> list[Table]:
    """Like `read_tables`, but there may be none. `text` is read in place of the file."""
    if text is not None:
        return _read_delimited(path, text, _Headers(is_header))
    return _read_file(path, _Headers(is_header), "")[0]


@dataclass(frozen=True)
class _Headers:
    first: HeaderTest
    later: HeaderTest | None = None


def _read_file(path: Path, headers: _Headers, wanted: str) -> tuple[list[Table], list[str]]:
    content = files.read_bytes(path)
    if content.startswith(b"\xd0\xcf\x11\xe0") or path.suffix.lower() == ".ods":
        raise InputError(f"{path} is an old, locked or OpenDocument workbook. Save it as xlsx.")
    if content.startswith(b"PK\x03\x04"):
        return _read_workbook(path, content, headers, wanted)
    return _read_delimited(path, files.decode(content, str(path)), headers), []


def _read_delimited(path: Path, text: str, headers: _Headers) -> list[Table]:
    if text.count("\n") > 4 * MAX_ROWS:
        raise _too_large(path)
    csv.field_size_limit(files.MAX_FILE_BYTES)
    head = text[:200_000]
    widths = {}
    for delimiter in ",;\t|":
        rows = itertools.islice(csv.reader(io.StringIO(head), delimiter=delimiter), _MAX_TITLE_ROWS)
        widths[delimiter] = next((len(row) for row in rows if headers.first(row)), 0)
    delimiter = max(widths, key=widths.__getitem__)
    if not widths[delimiter]:
        return []
    if text.count(delimiter) > MAX_CELLS:
        raise _too_large(path)
    tables = _assemble(path, "", _delimited_rows(path, text, delimiter), headers)
    for row in itertools.chain(*tables):
        if any(row.cells[len(row.table.headings) :]):
            raise InputError(
                f"{row.place} has more cells than the header. Put text that holds "
                f"{delimiter!r} in double quotes."
            )
    return tables


def _delimited_rows(path: Path, text: str, delimiter: str) -> _Rows:
    lines = io.StringIO(text).readlines()
    options: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": True}
    reader = csv.reader([*lines, "\n"], **options)
    start = 0
    for number, cells in enumerate(reader, 1):
        if reader.line_num - start > 1:
            # A stray quote would swallow the rows below it, so a cell over several lines must
            # be quoted correctly.
            spanned = lines[start : reader.line_num]
            try:
                list(csv.reader(spanned, strict=True, **options))
            except csv.Error as error:
                raise InputError(f"{path.name}, row {number} has an unclosed quote.") from error
            if _swallows_a_row(cells, spanned, delimiter):
                raise InputError(
                    f"{path.name}, row {number} has a quote that closes only on line "
                    f"{reader.line_num}, which looks like another row. Remove the quotes."
                )
        start = reader.line_num
        yield number, [cell.removeprefix("'") if _FORMULA.match(cell) else cell for cell in cells]


def _swallows_a_row(cells: list[str], lines: list[str], delimiter: str) -> bool:
    """Whether a quoted cell holds a row's worth of delimiters.

    Prose puts a space after its own, or after the quote that ends a speech.
    """
    mark = re.escape(delimiter)
    bare = re.compile(rf"""(?<=\S){mark}+(?!["'”’]* |\d{{3}}\b(?<!{mark}0\d\d)|$)""")
    inside = sum(len(gap) for cell in cells if "\n" in cell for gap in bare.findall(cell))
    whole_rows = all(line.count(delimiter) >= len(cells) - 1 for line in lines if line.strip())
    # A passage has a few bare commas too, as in 3,000, among far more words than any row has.
    words = sum(len(cell.split()) for cell in cells if "\n" in cell)
    if delimiter == "," and words > _PROSE_WORDS_A_COMMA * inside:
        return False
    return whole_rows and inside >= max(len(cells) - 2, 1 if delimiter == "\t" else 2)


def _read_workbook(
    path: Path, content: bytes, headers: _Headers, wanted: str
) -> tuple[list[Table], list[str]]:
    """Its tables, and a sentence about each sheet that has something else."""
    files.check_archive(path)
    tables, left_out = [], []
    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = workbooks.sheets(content)
            for sheet in sheets:
                title = sheet.title if len(sheets) > 1 else ""
                found = [] if sheet.hidden else _assemble(path, title, sheet.rows(), headers)
                tables += found
                first_rows = itertools.islice(sheet.rows(), 1000)
                if not found and any(any(cells) for _, cells in first_rows):
                    why = "it is hidden" if sheet.hidden else f"it has no header row with {wanted}"
                    left_out.append(f"Sheet {sheet.title} of {path.name} is not read: {why}.")
    except ElvaError:
        raise
    except Exception as error:
        raise InputError(f"{path} is not a readable xlsx workbook ({error}).") from error
    return tables, left_out


def _assemble(path: Path, sheet: str, rows: _Rows, headers: _Headers) -> list[Table]:
    tables: list[Table] = []
    size = count = last = 0
    title, known = "", set[str]()
    for number, raw in rows:
        size += len(raw)
        if count >= MAX_ROWS or size > MAX_CELLS or any(raw[MAX_COLUMNS:]):
            raise _too_large(path)
        cells = [unicodedata.normalize("NFC", c).strip().strip("\u200b") for c in raw]
        if not tables and number > _MAX_TITLE_ROWS + 1:
            break
        if not any(cells):
            continue
        if not tables:
            starts = headers.first(cells)
        else:
            # Testing every row in full would be slow, and an answer may be the word "answer".
            suspect = number > last + 1 or title or not known.isdisjoint(map(str.lower, cells))
            starts = bool(
                headers.later and suspect and headers.later(cells) and headers.first(cells)
            )
        if starts:
            if tables and title and tables[-1].body:
                tables[-1].body.pop()
            tables.append(Table(path, sheet, cells, [], title))
            known = set(map(str.lower, cells)) - {""}
        elif tables and cells != tables[-1].headings:
            tables[-1].body.append((number, cells))
            count += 1
        alone = len(set(cells) - {""}) == 1 and not starts and (not tables or len(known) > 1)
        title, last = max(cells) if alone else "", number
    return tables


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
