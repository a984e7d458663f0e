"""Read the files in a zip where they lie, so that no copy of a child's voice is left anywhere.

A path may run through a zip as through a folder: `class.zip/017/hero_def.wav`.
"""

import errno
import functools
import io
import os
import unicodedata
import zipfile
import zlib
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from elva.errors import InputError

MAX_MEMBERS = 200_000
MAX_MEMBER_BYTES = 500_000_000
MAX_TOTAL_BYTES = 20_000_000_000
_ENCRYPTED, _NAMED_IN_UTF_8 = 0x1, 0x800


def is_zip(path: Path) -> bool:
    """Whether `path` is a file named as a zip."""
    return path.suffix.lower() == ".zip" and path.is_file()


def members(path: Path) -> list[Path]:
    """The paths of the files in the zip `path`, which is refused if it is past a limit."""
    return [path / name for name in _index(path)[1]]


def stamp(path: Path) -> tuple[int, int]:
    """The size and time of the file `path`, on disk or in a zip. A folder's size is 0."""
    if inside := _find(path):
        return inside[1].file_size, inside[1].CRC
    status = path.stat()
    return status.st_size if path.is_file() else 0, status.st_mtime_ns


def exists(path: Path) -> bool:
    """Whether `path` is a file, on disk or in a zip."""
    try:
        return os.path.isfile(path) or _find(path) is not None
    except OSError:
        return False


def open_file(path: Path) -> BinaryIO:
    """The file `path`, on disk or in a zip. Whatever goes wrong is an `OSError`."""
    if not (inside := _find(path)):
        return path.open("rb")
    archive, member = inside
    try:
        with archive.open(member) as stream:
            return io.BytesIO(stream.read(member.file_size))
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise OSError(errno.EIO, "its zip is damaged") from error


def close_all() -> None:
    """Let go of the zips that were read, since Windows cannot delete an open file."""
    _opened.cache_clear()


def _find(path: Path) -> tuple[zipfile.ZipFile, zipfile.ZipInfo] | None:
    if not (outer := next(filter(is_zip, path.parents), None)):
        return None
    try:
        archive, index = _index(outer)
    except InputError as error:
        raise OSError(errno.EIO, str(error).rstrip(".")) from error
    if member := index.get(path.relative_to(outer).as_posix()):
        return archive, member
    raise OSError(errno.ENOENT, "it is not in its zip")


def _index(path: Path) -> tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]:
    status = path.stat()
    # A forked worker must not share its parent's place in the file.
    return _opened(path.absolute(), status.st_size, status.st_mtime_ns, os.getpid())


@functools.lru_cache(maxsize=2)
def _opened(path: Path, *version: int) -> tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]:
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise InputError(f"{path} is damaged, or is not a zip.") from error
    listed = [
        member for member in archive.infolist() if not _name(member, whole=True).endswith("/")
    ]
    if problem := _problem(listed):
        archive.close()
        raise InputError(f"{path} {problem}. Unpack it, and score the folder.")
    return archive, {_name(member): member for member in listed}


def _problem(listed: list[zipfile.ZipInfo]) -> str:
    sizes = [member.file_size for member in listed]
    if len(listed) > MAX_MEMBERS:
        return f"holds more than the limit of {MAX_MEMBERS:,} files"
    if max(sizes, default=0) > MAX_MEMBER_BYTES:
        return f"holds a file over the limit of {MAX_MEMBER_BYTES // 10**6} MB"
    if sum(sizes) > MAX_TOTAL_BYTES:
        return f"unpacks to more than the limit of {MAX_TOTAL_BYTES // 10**9} GB"
    if any(member.flag_bits & _ENCRYPTED for member in listed):
        return "is protected by a password"
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in listed):
        return "is compressed in a way that elva does not read"
    twice = [name for name, count in Counter(map(_name, listed)).items() if count > 1]
    return f"holds two files named {twice[0]}" if twice else ""


def _name(member: zipfile.ZipInfo, whole: bool = False) -> str:
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & _NAMED_IN_UTF_8:  # macOS writes UTF-8 without saying so
        decoded = name.encode("cp437", errors="replace").decode(errors="replace")
        name = name if "\ufffd" in decoded else decoded
    parts = (part for part in PurePosixPath(name).parts if part.strip("/") not in ("", ".."))
    return name if whole else unicodedata.normalize("NFC", "/".join(parts))
