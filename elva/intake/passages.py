"""Read passages from text files, Word files, folders, tables and standard input."""

import io
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from elva import files
from elva.errors import InputError
from elva.records import Passage
from elva.tables import TABLE_SUFFIXES, find_column, read_tables

SUFFIXES = (".txt", ".text", ".md", ".markdown", ".docx")
_UNREAD = (".pdf", ".doc", ".rtf", ".odt", ".pages")
TEXT_COLUMNS = ("text", "passage", "excerpt", "content", "metin")
ID_COLUMNS = ("id", "name", "title", "file")


def read_passages(paths: Sequence[Path]) -> list[Passage]:
    """A file that cannot be read gives a failed passage, and the others are still read."""
    return [passage for path in paths for passage in _read(path)]


def _read(path: Path) -> Iterator[Passage]:
    if str(path) == "-":
        content = sys.stdin.buffer.read(files.MAX_FILE_BYTES + 1)
        yield Passage(id="stdin", text=files.decode(content, "Standard input"))
    elif path.is_dir():
        found = files.find_files(path, SUFFIXES + _UNREAD)
        if not found:
            raise InputError(f"{path} holds no txt, md or docx files.")
        yield from (read_document(file, file.relative_to(path).as_posix()) for file in found)
    elif path.suffix.lower() in TABLE_SUFFIXES:
        for table in read_tables(path, has_text_column, "a `text` column"):
            text, name = table.column(TEXT_COLUMNS), table.column(ID_COLUMNS)
            yield from (Passage(id=row.at(name) or row.place, text=row.at(text)) for row in table)
    else:
        yield read_document(path, path.name)


def has_text_column(headings: Sequence[str]) -> bool:
    return find_column(headings, TEXT_COLUMNS) is not None


def read_document(path: Path, name: str) -> Passage:
    suffix = path.suffix.lower()
    try:
        if suffix in _UNREAD:
            raise InputError(f"elva does not read {suffix} files. Save it as docx or txt.")
        content = files.read_bytes(path)
        if suffix == ".docx":
            return Passage(id=name, text=_word_text(path, content))
        text = files.decode(content, name)
    except InputError as error:
        return Passage(id=name).failed(str(error))
    return Passage(
        id=name, text=_without_markdown(text) if suffix in (".md", ".markdown") else text
    )


def _word_text(path: Path, content: bytes) -> str:
    import docx
    from docx.oxml.ns import qn

    files.check_archive(path)
    try:
        body = docx.Document(io.BytesIO(content)).element.body
    except Exception as error:
        raise InputError(f"{path.name} is not a readable Word file.") from error
    # Every run, since `Document.paragraphs` skips tables and tracked insertions.
    paragraphs = body.iter(qn("w:p"))
    return "\n".join("".join(run.text for run in p.xpath("./w:r | ./*/w:r")) for p in paragraphs)


def _without_markdown(text: str) -> str:
    text = re.sub(r"\A---\n(?:[\w-]+:.*\n)+---\n", "", text)
    text = re.sub(r"!\[[^\[\]\n]*\]\([^()\n]*\)|</?\w[^<>\n]*>|<!--[^<>]*-->", "", text)
    text = re.sub(r"\[([^\[\]\n]*)\]\([^()\n]*\)", r"\1", text)
    text = re.sub(r"(?m)^ {0,8}(#{1,6} |>+|[-+*] |[-=]{3,}$)", "", text)
    return re.sub(r"[*`]|(?<!\w)_{1,3}|_{1,3}(?!\w)", "", text)
