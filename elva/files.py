"""Read the files that people bring: any usual encoding, within stated limits."""

import codecs
import os
import re
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path

from elva import archives
from elva.errors import InputError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_FILES = 200_000

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


def read_bytes(path: Path) -> bytes:
    """The content of `path`, on disk or in a zip, unless it is past the limit."""
    try:
        with archives.open_file(path) as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // MEGABYTE} MB. Split it.")
    return content


def decode(content: bytes, name: str) -> str:
    """Text from UTF-8, UTF-16, UTF-32, Windows-1252 or Windows-1254, with plain newlines."""
    try:
        text = content.decode(_encoding_of(content))
    except UnicodeError as error:
        raise InputError(f"{name} is not text in a known encoding. Save it as UTF-8.") from error
    text = text.replace("\ufeff", "").rstrip("\x00\x1a")
    # Text pasted from a PDF has the odd control character. A binary file is full of them.
    text, controls = re.subn(r"[\x00-\x08]", "", text)
    if controls > 2 + len(text) / 100:
        raise InputError(f"{name} is not a text file.")
    return re.sub(r"\r+\n|\r", "\n", text)


def _encoding_of(content: bytes) -> str:
    # chardet and charset-normalizer take short Turkish for Windows-1252, even given these choices.
    for mark, encoding in _BYTE_ORDER_MARKS:
        if content.startswith(mark):
            return encoding
    head = content[:4000]
    if head.count(0) > len(head) / 4:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        content.decode()
    except UnicodeDecodeError:
        if re.search(b"\x81[\x65-\x68]", content):  # curly quotes from Japanese Windows
            return "cp932"
        # The pages differ only where Turkish has ğ, ı and ş and Icelandic has ð, ý and þ.
        return "cp1254" if re.search(b"[\xd0\xdd\xde\xf0\xfd\xfe]", content) else "cp1252"
    return "utf-8"


def check_archive(path: Path) -> None:
    """Refuse an xlsx or docx that would unpack past the limit, before unpacking it."""
    try:
        with archives.open_file(path) as stream, zipfile.ZipFile(stream) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
    except zipfile.BadZipFile as error:
        raise InputError(f"{path} is damaged, or protected by a password.") from error
    if unpacked > MAX_UNPACKED_BYTES:
        limit = MAX_UNPACKED_BYTES // MEGABYTE
        raise InputError(f"{path} unpacks to more than the limit of {limit} MB. Split it.")


def find_files(folder: Path, suffixes: Collection[str] | None = None) -> list[Path]:
    """Files under `folder`, or those with `suffixes`, in name order. Links are followed once."""
    found = []
    for path in _walk(folder, set()):
        if suffixes is None or path.suffix.lower() in suffixes:
            found.append(path)
        if len(found) > MAX_FILES:
            raise InputError(f"{folder} holds more than the limit of {MAX_FILES:,} files.")
    return sorted(found)


def is_litter(name: str) -> bool:
    """Whether a file or folder of this `name` is the system's. iCloud's stand for real files."""
    in_cloud = name.endswith(".icloud") and not name.startswith("._.")
    return name.startswith((".", "~$", "__MACOSX", "$RECYCLE")) and not in_cloud


def _walk(folder: Path, visited: set[str]) -> Iterator[Path]:
    visited.add(os.path.realpath(folder))
    try:
        # Real folders go first, so that a link to one never lends it a second name.
        entries = sorted(folder.iterdir(), key=lambda entry: (entry.is_symlink(), entry.name))
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    for entry in entries:
        if is_litter(entry.name):
            continue
        target = os.path.realpath(entry)
        if not os.path.isdir(entry):
            yield entry
        elif target not in visited and not Path(os.path.realpath(folder)).is_relative_to(target):
            yield from _walk(entry, visited)
