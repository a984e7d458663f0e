"""Read a passage from a PDF, or say why it has none to read."""

import io
import itertools
import logging
import re
import statistics
import unicodedata
from collections.abc import Iterable, Iterator

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTContainer, LTImage, LTItem, LTPage
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage

from elva.doubts import EMPTY_PAGES, SCANNED_PAGES
from elva.errors import InputError
from elva.intake.pdf_layout import Page, Span, page_texts
from elva.records import Passage

MAX_PAGES = 300
_STAMP_WORDS = 10  # a scanning app may print its name on the picture
_UNMAPPED = re.compile(r"\(cid:\d+\)|[\x00\ufffd]")

logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it warns of every quirk in a sound file


def read_pdf(content: bytes, name: str) -> Passage:
    """The passage in the PDF `content`, flagged if some of its pages have no text."""
    pages = _pages(content, name)
    texts = page_texts(pages)
    text, unmapped = _UNMAPPED.subn("", "\n".join(texts))
    empty = [n for n, body in enumerate(texts, 1) if not body]
    scanned = [n for n in empty if pages[n - 1].has_picture]
    if unmapped > len(text) / 50:
        raise InputError(
            f"The fonts in {name} do not say which letters they show. "
            "Run text recognition (OCR) on it, or paste its text."
        )
    if len(text.split()) < _STAMP_WORDS and any(page.has_picture for page in pages):
        raise InputError(
            f"{name} is scanned: its pages are pictures, with no text to read. "
            "Run text recognition (OCR) on it, or type the passage."
        )
    if not text:
        raise InputError(
            f"{name} has no text: it is blank, damaged, or has its letters as drawings."
        )
    cautions = ((SCANNED_PAGES, scanned), (EMPTY_PAGES, [n for n in empty if n not in scanned]))
    return Passage(id=name, text=text).flagged(
        *(doubt.naming(", ".join(map(str, numbers))) for doubt, numbers in cautions if numbers)
    )


def _pages(content: bytes, name: str) -> list[Page]:
    damaged = f"{name} is a damaged or incomplete PDF. Download or save it again."
    if b"%%EOF" not in content.rstrip(b"\x00")[-2048:]:  # pdfminer would read as far as it goes
        raise InputError(damaged)
    resources = PDFResourceManager()
    device = PDFPageAggregator(resources)
    interpreter, pages = PDFPageInterpreter(resources, device), []
    try:
        found = list(itertools.islice(PDFPage.get_pages(io.BytesIO(content)), MAX_PAGES + 1))
        for page in found if len(found) <= MAX_PAGES else ():
            interpreter.process_page(page)
            pages.append(_page(device.get_result()))
    except PDFEncryptionError as error:
        raise InputError(f"{name} is locked with a password. Save a copy without one.") from error
    except Exception as error:
        raise InputError(damaged) from error
    if len(found) > MAX_PAGES:
        raise InputError(f"{name} is over the limit of {MAX_PAGES} pages. Split it.")
    return pages


def _page(layout: LTPage) -> Page:
    items = list(_items(layout))
    # Slanted text is a watermark, or runs up a margin.
    level = (
        c for c in items if isinstance(c, LTChar) and abs(c.matrix[1]) < 0.2 * abs(c.matrix[0])
    )
    spans = (_span(text, letters, layout.height) for text, letters in _runs(level))
    # Some programs make bold type by printing it twice.
    distinct = {(span.text, round(span.left / 3), round(span.y / 3)): span for span in spans}
    pictured = sum(item.width * item.height for item in items if isinstance(item, LTImage))
    return Page(
        list(distinct.values()), layout.height, pictured > layout.width * layout.height / 10
    )


def _items(item: LTItem) -> Iterator[LTItem]:
    if isinstance(item, LTContainer):
        for child in item:
            yield from _items(child)
    else:
        yield item


def _runs(characters: Iterable[LTChar]) -> Iterator[tuple[str, list[LTChar]]]:
    """Text and its letters, cut at every wide gap so that no run spans two columns.

    pdfminer's own lines will not do: Chromium prints each soft hyphen as a space of no width.
    """
    text, letters, spaced = "", list[LTChar](), False
    for letter in characters:
        if not letter.get_text().strip():
            spaced = True
            continue
        if letters:
            last = letters[-1]
            size = min(last.size, letter.size)
            gap = letter.x0 - last.x1
            if (
                last.voverlap(letter) < size / 3
                or not -size < gap < (1.5 if spaced else 0.6) * size
            ):
                yield text, letters
                text, letters = "", []
            elif gap > (0.05 if spaced else 0.18) * size:
                text += " "
        text, spaced = text + letter.get_text(), False
        letters.append(letter)
    if letters:
        yield text, letters


def _span(text: str, letters: list[LTChar], page_height: float) -> Span:
    # Ligatures are the printer's, not the text's.
    text = re.sub("[ﬀ-ﬆ]", lambda found: unicodedata.normalize("NFKC", found[0]), text)
    baseline = statistics.median(letter.matrix[5] for letter in letters)
    size = statistics.median(letter.size for letter in letters)
    return Span(text, letters[0].x0, letters[-1].x1, page_height - baseline, size)
