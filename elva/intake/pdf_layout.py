"""Put the text of printed pages in reading order, without their headers, footers and numbers."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from elva.files import PAGE_NUMBER

_MARGIN, _OUTER_MARGIN = 120, 60  # points from the page's top or bottom
_MARGIN_ROWS = 3
_GUTTER, _NARROWEST_COLUMN = 0.6, 4  # in font sizes


@dataclass(frozen=True)
class Span:
    """A run of text on one line. `y` is its baseline, down from the top of the page."""

    text: str
    left: float
    right: float
    y: float
    size: float


@dataclass(frozen=True)
class Page:
    spans: Sequence[Span]
    height: float
    has_picture: bool


Row = list[Span]


def page_texts(pages: Sequence[Page]) -> list[str]:
    """The body of each page, one printed line a line."""
    spans = [span for page in pages for span in page.spans]
    size = statistics.median([s.size for s in spans for _ in s.text] or [0])
    places = Counter(place for page in pages for place in set(map(_place, page.spans)))
    repeated = {place for place, count in places.items() if count > 1}
    bodies = (_without_line_numbers(_body(page, size, repeated)) for page in pages)
    return ["\n".join(_in_order(_rows(body), size)) for body in bodies]


def _place(span: Span) -> tuple[str, int]:
    return re.sub(r"\d+", "0", span.text), round(span.y / 10)


def _rows(spans: Sequence[Span]) -> list[Row]:
    rows: list[Row] = []
    for span in sorted(spans, key=lambda span: span.y):
        if rows and span.y - rows[-1][0].y < 0.5 * min(span.size, rows[-1][0].size):
            rows[-1].append(span)
        else:
            rows.append([span])
    return [sorted(row, key=lambda span: span.left) for row in rows]


def _body(page: Page, size: float, repeated: set[tuple[str, int]]) -> list[Span]:
    rows = _rows(page.spans)
    steps = [b[0].y - a[0].y for a, b in zip(rows, rows[1:], strict=False)]
    leading = min(statistics.median_low(steps or [0]), 2.4 * size)

    def is_furniture(row: Row, apart: bool) -> bool:
        edge = min(row[0].y, page.height - row[0].y)
        if PAGE_NUMBER.fullmatch(_joined(row)):
            return True
        if edge > _MARGIN:
            return False
        if all(_place(span) in repeated for span in row):
            return apart or edge < _OUTER_MARGIN
        largest = max(span.size for span in row)
        is_prose = re.search(r"""[.!?,-]["'”’]?$""", row[-1].text) or row[0].text[0].islower()
        numbered = len(row) > 1 and any(PAGE_NUMBER.fullmatch(span.text) for span in row)
        outermost = edge < _OUTER_MARGIN and largest < 1.2 * size and not is_prose
        return apart and (largest < 0.9 * size or numbered or (outermost and len(rows) > 1))

    for _ in ("top", "bottom"):
        for count in range(min(_MARGIN_ROWS, len(rows)), 0, -1):
            gap = abs(rows[count][0].y - rows[count - 1][0].y) if count < len(rows) else page.height
            if all(is_furniture(row, gap > 1.3 * leading) for row in rows[:count]):
                rows = rows[count:]
                break
        rows.reverse()
    return [span for row in rows for span in row]


def _without_line_numbers(spans: list[Span]) -> list[Span]:
    """Reading tests number their lines, or count their words, beside the text."""
    words = [span for span in spans if not span.text.isdigit()]
    left = min((span.left for span in words), default=0)
    right = max((span.right for span in words), default=0)
    return [s for s in spans if not s.text.isdigit() or (s.right > left and s.left < right)]


def _in_order(rows: list[Row], size: float) -> list[str]:
    """Cut at the tallest gutter, and read what is above it, left, right and below."""
    edges = {round(span.left) - 1 for row in rows for span in row}
    gutters = [(run, x) for x in sorted(edges) for run in _gutters(rows, x, size)]
    if not gutters:
        return [_joined(row) for row in rows]
    run, x = max(gutters, key=lambda gutter: len(gutter[0]))
    spans = [span for n in run for span in rows[n]]
    left, right = [s for s in spans if s.left < x], [s for s in spans if s.left >= x]
    parts = (rows[: run.start], _rows(left), _rows(right), rows[run.stop :])
    return [line for part in parts for line in _in_order(part, size)]


def _gutters(rows: list[Row], x: float, size: float) -> list[range]:
    """The runs of rows that have a column on each side of a clear strip that ends at `x`."""
    crossed = [
        n for n, row in enumerate(rows) if any(s.left < x < s.right + _GUTTER * size for s in row)
    ]
    found = []
    for above, below in zip([-1, *crossed], [*crossed, len(rows)], strict=True):
        run = rows[above + 1 : below]
        left = [[span for span in row if span.left < x] for row in run]
        wide = sum(r[-1].right - r[0].left > _NARROWEST_COLUMN * size for r in left if r)
        aligned = sum(x <= span.left < x + 2 for row in run for span in row)
        # A justified line's gap may lie beside short lines too, but not beside many.
        if wide and (aligned > 1 or (aligned and (wide > 4 or 1 < len(run) == len(rows)))):
            found.append(range(above + 1, below))
    return found


def _joined(row: Row) -> str:
    text = row[0].text
    for before, span in zip(row, row[1:], strict=False):
        text += span.text if abs(span.left - before.right) < 0.1 * span.size else f" {span.text}"
    return text
