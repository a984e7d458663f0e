"""Read the files that people bring: any usual encoding, within stated limits."""

import os
import re
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path

import chardet
from striprtf.striprtf import rtf_to_text

from elva import archives
from elva.errors import InputError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_FILES = 200_000

# Windows-1254 has every letter of English, Spanish and Turkish where Windows-1252 has it, and
# chardet cannot tell the two apart in a short text. Japanese Windows has its own curly quotes.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1254", "cp932")

PAGE_NUMBER = re.compile(
    r"(?i)[-–—(\[ ]*((page|sayfa|p\.|s\.) ?)?\d{1,3}( ?(of|/) ?\d{1,3}| \| (page|sayfa))?[-–—)\] ]*"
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
    twice = content * 2  # or an é at the very end would pass for UTF-8 that was cut short
    found = chardet.detect(
        twice, max_bytes=len(content) + 4, include_encodings=_ENCODINGS, no_match_encoding="cp1254"
    )
    try:
        text = content.decode(found["encoding"] or "utf-8")
    except UnicodeError as error:
        raise InputError(f"{name} is not a text file in a known encoding. Use UTF-8.") from error
    text = text.replace("\ufeff", "").rstrip("\x00\x1a")
    # Text pasted from a PDF has the odd control character. A binary file is full of them.
    text, controls = re.subn(r"[\x00-\x08]", "", text)
    if controls > 2 + len(text) / 100:
        raise InputError(f"{name} is not a text file.")
    return re.sub(r"\r+\n|\r", "\n", text)


def without_rtf(text: str, name: str) -> str:
    """The words of `text` if it is RTF, which TextEdit and WordPad save under any suffix."""
    if not text.lstrip("\ufeff \t\r\n").startswith("{\\rtf"):
        return text
    try:
        plain: str = rtf_to_text(text)  # type: ignore[no-untyped-call]
        plain = plain.encode("utf-16", "surrogatepass").decode("utf-16")  # RTF halves an emoji
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{name} is damaged RTF. Save it again, as docx or txt.") from error
    # striprtf puts a link's address after its words, and a bar after each cell of a table.
    return re.sub(r'\("\w+:[^"\s]*"\)', "", plain).replace("|", "\n")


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
