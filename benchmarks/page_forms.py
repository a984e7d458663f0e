"""A clean text in the forms in which teachers have it. A maker takes it and its language."""

import io
import re
import textwrap
from collections.abc import Callable
from html import escape
from pathlib import Path

import matplotlib
from playwright.sync_api import Page

Maker = Callable[[str, str], str]
HEADERS = {"en": "Reading Practice, Unit 4", "tr": "Okuma Metinleri, Tema 4"}
_PAGE_WORDS = {"en": "Page", "tr": "Sayfa"}
_VOWELS = "aeıioöuü"
# Before a syllable's one consonant: right for Turkish, and near enough for English.
_BREAK = re.compile(rf"(?<=[^\W\d_]{{2}})(?=[^\W\d_{_VOWELS}A-Z][{_VOWELS}][^\W\d_])")


def capitals(text: str, language: str) -> str:
    return (text.replace("i", "İ") if language == "tr" else text).upper()


def wrapped(text: str, width: int = 60) -> str:
    return "\n".join(textwrap.fill(paragraph, width) for paragraph in text.splitlines())


def hyphenated(text: str, hyphen: str = "-", width: int = 32) -> str:
    """Wrapped, with a word broken wherever a syllable of it fits. Compounds break at hyphens."""
    lines = []
    for paragraph in text.splitlines():
        line = ""
        for piece in re.split("(?<=[ \u00ad-])", _BREAK.sub("\u00ad", paragraph)):
            if line and len(line) + len(piece) > width:
                lines.append(line)
                line = ""
            line = line.removesuffix("\u00ad") + piece
        lines.append(line)
    return "\n".join(line.strip().replace("\u00ad", hyphen) for line in lines)


def listed(text: str, marker: str = "") -> str:
    """One sentence a line, without its full stop. `{}` in `marker` is the line's number."""
    spaced = re.sub(r"\s+", " ", text).strip()
    found = re.split(
        r"""(?:(?<=[.!?])|(?<=[.!?]["”’]))(?<!Mr\.)(?<!Mrs\.) (?=["“‘]?[A-ZÇĞİÖŞÜ])""", spaced
    )
    return "\n".join(marker.format(n) + s.removesuffix(".") for n, s in enumerate(found, 1))


def verse(text: str, language: str, marks: str = "") -> str:
    """Short lines that open with capitals and break at clauses, without the `marks`."""
    clauses = re.split(r"(?<=[.!?,;])\s+", text.strip())
    found = (line for clause in clauses for line in textwrap.wrap(clause, 45))
    return "\n".join(capitals(x[0], language) + x[1:].rstrip(marks) for x in found)


def rtf(text: str, language: str) -> str:
    """As WordPad writes it: in the language's code page, with Unicode escapes for the rest."""
    page, charset = (1254, 162) if language == "tr" else (1252, 0)

    def written(letter: str) -> str:
        if letter.isascii() and letter not in "\\{}":
            return letter.replace("\n", "\\par\n")
        byte = letter.encode(f"cp{page}", "ignore")
        return f"\\'{byte.hex()}" if byte else f"\\u{ord(letter)}?"

    return (
        rf"{{\rtf1\ansi\ansicpg{page}\deff0{{\fonttbl{{\f0\fnil\fcharset{charset} Calibri;}}}}"
        rf"{{\*\generator Riched20}}\pard\sa200\f0\fs22 {''.join(map(written, text))}\par}}"
    )


TEXT_FORMS: dict[str, Maker] = {
    "Wrapped at 60 characters": lambda text, _: wrapped(text),
    "Wrapped at 25 characters": lambda text, _: wrapped(text, 25),
    "Capitals": capitals,
    "Capitals with I for both i and ı": lambda text, _: text.upper(),
    "Hyphens at line ends": lambda text, _: hyphenated(text),
    "Soft hyphens at line ends": lambda text, _: hyphenated(text, "\u00ad"),
    "Hyphens, pasted as one line": lambda text, _: hyphenated(text).replace("\n", " "),
    "Capitals and hyphens": lambda text, language: capitals(hyphenated(text), language),
    "RTF": rtf,
    "A sentence a line, no full stops": lambda text, _: listed(text),
    "Bullets": lambda text, _: wrapped(listed(text, "• ")),
    "Numbered": lambda text, _: listed(text, "{}. "),
    "Verse": verse,
    "Verse, no full stops or commas": lambda text, language: verse(text, language, ".,"),
}


def chromium_pdf(page: Page, text: str, language: str, columns: int = 2) -> bytes:
    """Small pages of justified, hyphenated columns, with a header and a page number."""
    shy = escape(_BREAK.sub("\u00ad", text))
    paragraphs = "".join(f"<p>{paragraph}</p>" for paragraph in shy.splitlines())
    style = f"column-count:{columns}" if columns > 1 else ""
    page.set_content(f'<!doctype html><div style="text-align:justify; {style}">{paragraphs}</div>')
    margin = '<div style="font-size:9pt; margin:auto">{}</div>'
    return page.pdf(
        width="148mm",
        height="120mm",
        margin={"top": "22mm", "bottom": "22mm", "left": "12mm", "right": "12mm"},
        display_header_footer=True,
        header_template=margin.format(HEADERS[language]),
        footer_template=margin.format(
            "<span class=pageNumber></span> / <span class=totalPages></span>"
        ),
    )


def reportlab_pdf(text: str, language: str, password: str | None = None) -> bytes:
    """Two hyphenated columns written row by row, so that the file's own order is no guide."""
    from reportlab.pdfbase import pdfmetrics
    from reportlab.pdfbase.ttfonts import TTFont
    from reportlab.pdfgen.canvas import Canvas

    font = Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf"
    pdfmetrics.registerFont(TTFont("DejaVu", font))
    stream, rows, lines = io.BytesIO(), 10, hyphenated(text).splitlines()
    canvas = Canvas(stream, (595, 420), encrypt=password)
    for number, start in enumerate(range(0, len(lines), 2 * rows), 1):
        canvas.setFont("DejaVu", 11)
        canvas.drawString(50, 395, HEADERS[language])
        canvas.drawRightString(545, 25, f"{_PAGE_WORDS[language]} {number}")
        on_page = list(enumerate(lines[start : start + 2 * rows]))
        for n, line in sorted(on_page, key=lambda placed: placed[0] % rows):
            canvas.drawString(50 + 260 * (n // rows), 340 - 16 * (n % rows), line)
        canvas.showPage()
    canvas.save()
    return stream.getvalue()
