"""Read passages from text, Word, RTF and PDF files, folders, tables and standard input."""

import io
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from elva import files
from elva.errors import InputError
from elva.records import Passage
from elva.tables import TABLE_SUFFIXES, find_column, read_tables

SUFFIXES = (".txt", ".text", ".md", ".markdown", ".docx", ".rtf", ".pdf")
_UNREAD = (".doc", ".odt", ".pages")
_LIST_ITEM = (
    "./w:pPr/w:numPr/w:numId[@w:val != 0] | "
    "./w:pPr/w:pStyle[starts-with(@w:val, 'ListBullet') or starts-with(@w:val, 'ListNumber')]"
)
TEXT_COLUMNS = ("text", "passage", "excerpt", "content", "metin")
ID_COLUMNS = ("id", "name", "title", "file")


def read_passages(paths: Sequence[Path]) -> list[Passage]:
    """A file that cannot be read gives a failed passage, and the others are still read."""
    found = [(Path(os.path.abspath(file)), p) for path in paths for file, p in _read(path)]
    sources = defaultdict(set)
    for file, passage in found:
        sources[passage.id].add(file)
    return [replace(p, id=_distinct_id(p.id, file, sources[p.id])) for file, p in found]


def _distinct_id(name: str, file: Path, namesakes: set[Path]) -> str:
    """`name`, with as much of its file's path as tells it from the others of that name."""
    if len(namesakes) == 1:
        return name
    depth = len(Path(name).parts) if file.as_posix().endswith(f"/{name}") else 1
    while len({other.parts[-depth:] for other in namesakes}) < len(namesakes):
        depth += 1
    place = Path(*file.parts[-depth:]).as_posix()
    return place if place.endswith(f"/{name}") else f"{place}: {name}"


def _read(path: Path) -> Iterator[tuple[Path, Passage]]:
    if str(path) == "-":
        content = sys.stdin.buffer.read(files.MAX_FILE_BYTES + 1)
        yield path, replace(_passage(content, "Standard input", ""), id="stdin")
    elif path.is_dir():
        found = files.find_files(path, SUFFIXES + _UNREAD)
        if not found:
            raise InputError(f"{path} holds no txt, md, docx, rtf or pdf files.")
        for file in found:
            yield file, read_document(file, file.relative_to(path).as_posix())
    elif path.suffix.lower() in TABLE_SUFFIXES:
        for table in read_tables(path, has_text_column, "a `text` column"):
            text, name = table.column(TEXT_COLUMNS), table.column(ID_COLUMNS)
            for row in table:
                yield path, Passage(id=row.at(name) or row.place, text=row.at(text))
    else:
        yield path, read_document(path, path.name)


def has_text_column(headings: Sequence[str]) -> bool:
    return find_column(headings, TEXT_COLUMNS) is not None


def read_document(path: Path, name: str) -> Passage:
    suffix = path.suffix.lower()
    try:
        if suffix in _UNREAD:
            raise InputError(f"elva does not read {suffix} files. Save it as docx, pdf or txt.")
        content = files.read_bytes(path)
        if suffix == ".docx":
            return Passage(id=name, text=_word_text(path, content))
        return _passage(content, name, suffix)
    except InputError as error:
        return Passage(id=name).failed(str(error))


def _passage(content: bytes, name: str, suffix: str) -> Passage:
    if suffix == ".pdf" or content.startswith(b"%PDF-"):
        from elva.intake.pdf import read_pdf

        return read_pdf(content, name)
    text = files.without_rtf(files.decode(content, name), name)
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
    return "\n".join(
        ("• " if p.xpath(_LIST_ITEM) else "") + "".join(r.text for r in p.xpath("./w:r | ./*/w:r"))
        for p in body.iter(qn("w:p"))
    )


def _without_markdown(text: str) -> str:
    text = re.sub(r"\A---\n(?:[\w-]+:.*\n)+---\n", "", text)
    text = re.sub(r"!\[[^\[\]\n]*\]\([^()\n]*\)|</?\w[^<>\n]*>|<!--[^<>]*-->", "", text)
    text = re.sub(r"\[([^\[\]\n]*)\]\([^()\n]*\)", r"\1", text)
    text = re.sub(r"(?m)^ {0,8}(#{1,6} |>+|[-=]{3,}$|(\* ){2,}\*$)", "", text)
    text = re.sub(r"(?m)^( {0,8})[+*] ", r"\1- ", text)
    return re.sub(r"[*`]|(?<!\w)_{1,3}|_{1,3}(?!\w)", "", text)
