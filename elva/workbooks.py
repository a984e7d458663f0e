"""The cells of an xlsx workbook, as text."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


@dataclass(frozen=True)
class Sheet:
    """One worksheet."""

    title: str
    hidden: bool
    source: Any

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's number and cells. A cell merged downwards counts in each row that it spans."""
        starts = self._merged_down()
        spanning: dict[int, tuple[int, str]] = {}
        self.source.reset_dimensions()  # some programs record the wrong size
        for number, row in enumerate(self.source.iter_rows(), 1):
            cells = [_text(cell) for cell in row]
            for column, (last, text) in spanning.items() if any(cells) else ():
                if number <= last:
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = text
            for column, last in starts.get(number, ()):
                spanning[column] = last, "".join(cells[column : column + 1])
            yield number, cells

    def _merged_down(self) -> dict[int, list[tuple[int, int]]]:
        """By first row, each merged cell's column and last row."""
        from openpyxl.utils import range_boundaries

        # openpyxl gives merged cells only by building every cell of the workbook in memory.
        with self.source._get_source() as stream:
            ranges = [range_boundaries(found.decode()) for found in _MERGED.findall(stream.read())]
        starts = defaultdict(list)
        for column, first, _, last in ranges:
            if last > first:
                starts[first].append((column - 1, last))
        return starts


def sheets(content: bytes) -> list[Sheet]:
    """The worksheets of the workbook whose bytes are `content`."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    return [Sheet(sheet.title, sheet.sheet_state != "visible", sheet) for sheet in book.worksheets]


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        shown = cell.number_format or ""
        return str(int(value)).zfill(len(shown) if set(shown) == {"0"} else 0)
    return "" if value is None else str(value)
