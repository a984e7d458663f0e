"""Children's names from a class list, pasted or in a file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from elva import files
from elva.errors import InputError
from elva.tables import Table, find_column, find_tables

MAX_CHILDREN = 500
_FIRST = ("preferredname", "firstname", "first", "givenname", "studentfirstname", "nombres")
_LAST = ("lastname", "last", "surname", "familyname", "studentlastname", "apellido", "apellidos")
_WHOLE = (
    *("studentname", "studentsname", "studentnames", "childname", "childsname", "fullname"),
    *("name", "names", "nombre", "nombrecompleto", "nombredelestudiante", "lastfirst"),
    *("student", "students", "child", "children", "pupil", "estudiante", "alumno"),
)
_NUMBER = ("studentid", "studentnumber", "id")
_MARKER = re.compile(r"(?:\d{1,3}[.)]\s*(?=[^\W\d])|[-–•*·●▪]\s+)")
_TOTAL = re.compile(r"(?i)totals?( students| children)?:?[ \d]*")
_UNREAD = (".pdf", ".doc", ".docx", ".rtf", ".pages", ".numbers")


def read_roster(path: Path) -> list[str]:
    """The names in the text file, table or workbook `path`."""
    if path.suffix.lower() in _UNREAD:
        raise InputError(f"elva reads no names from {path.suffix} files. Copy and paste them.")
    content = files.read_bytes(path)
    if not content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return parse_roster(files.decode(content, path.name), path.name)
    if tables := find_tables(path, _is_header):
        return _checked(_from_tables(tables), path.name)
    rows = [row for t in find_tables(path, any) for row in (t.headings, *(r.cells for r in t))]
    return _checked([_from_cells(row) for row in rows], path.name)


def parse_roster(text: str, source: str = "The list") -> list[str]:
    """The names in `text`: one a line, or a table. `Lopez, Ana` is `Ana Lopez`."""
    lines = [line for line in re.sub(r"[\x00-\x08\ufeff\u200b]", "", text).splitlines() if line]
    if len(lines) > 4 * MAX_CHILDREN:
        raise _too_many(source)
    if lines and _is_header(lines[:1]):  # one column, so a comma is part of a name
        return _checked([_from_cells([line]) for line in lines[1:]], source)
    if tables := find_tables(Path(source), _is_header, "\n".join(lines)):
        return _checked(_from_tables(tables), source)
    if len(lines) == 1 and len(listed := re.split(r"[,;]", lines[0].rstrip(",; "))) > 2:
        lines = listed
    return _checked([_from_cells(re.split(r"[\t;]", line)) for line in lines], source)


def _is_header(cells: Sequence[str]) -> bool:
    return find_column(cells, (*_FIRST, *_WHOLE, *_NUMBER)) is not None


def _from_tables(tables: Sequence[Table]) -> list[str]:
    if len(tables) > 1:
        raise InputError(f"{tables[0].path.name} has names on several sheets. Paste one class's.")
    (table,) = tables
    last, whole = table.column(_LAST), table.column(_WHOLE)
    firsts = [find_column(table.headings, [heading]) for heading in _FIRST]
    names = []
    for row in table:
        first = next(filter(None, map(row.at, firsts)), "")
        if row.at(last) or not row.at(whole):
            name = f"{first or row.at(whole)} {row.at(last)}".strip()
        else:
            name = row.at(whole)
        if not (name := name or row.at(table.column(_NUMBER))):
            raise InputError(f"{row.place} has no name.")
        names.append(_from_cells([name]))
    return names


def _from_cells(cells: Sequence[str]) -> str:
    """One child's row. A number beside a name only counts the rows."""
    filled = [cell for cell in (cell.strip(' \t\xa0",') for cell in cells) if cell]
    worded = [cell for cell in filled if re.search(r"[^\W\d_]", cell) and "@" not in cell]
    name = " ".join(worded or filled[:1])
    while marker := _MARKER.match(name):
        name = name[marker.end() :]
    last, *others = (part.strip(' "') for part in name.split(","))
    if last.isdigit() and others:
        last, *others = others
    return unicodedata.normalize("NFC", " ".join(" ".join([*others, last]).split()))


def _checked(names: Sequence[str], source: str) -> list[str]:
    names = [n for n in names if any(map(str.isalnum, n)) and not _TOTAL.fullmatch(n)]
    if not names:
        raise InputError(f"{source} holds no names. Write one child's name on each line.")
    if len(names) > MAX_CHILDREN:
        raise _too_many(source)
    counts = Counter(name.casefold() for name in names)
    if twice := next((name for name in names if counts[name.casefold()] > 1), None):
        raise InputError(f"{source} has {twice} twice. If they are two children, add an initial.")
    return names


def _too_many(source: str) -> InputError:
    return InputError(f"{source} is over the limit of {MAX_CHILDREN} children in a class.")
