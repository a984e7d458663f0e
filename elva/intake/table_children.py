"""Say whose each row of a table is, from all the columns that identify a child."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from elva.intake.children import child_key
from elva.intake.headings import COLUMNS, FIRST_NAMES, LAST_NAMES, STUDENT_IDS, STUDENT_NAMES
from elva.tables import Row, Table, find_column, key_of
from elva.text import fold


@dataclass(frozen=True)
class Children:
    """A child for each row."""

    column: int | None
    students: list[str]
    rivals: list[tuple[str, ...]]  # the different names that the row's id has in the table


def children_of(
    table: Table, rows: Sequence[Row], scopes: Sequence[tuple[str, ...]], notes: list[str]
) -> Children:
    """The child of each of `rows`.

    Args:
        table: Gives the headings.
        rows: Its rows of answers.
        scopes: Each row's class and groups. An id need only be unique within them.
        notes: Gains a sentence if the choice of a column needs explaining.
    """
    column = table.column(COLUMNS["student"])
    names = _names(table, rows)
    key = "" if column is None else key_of(table.headings[column])
    by_name = key in (*STUDENT_NAMES, *FIRST_NAMES)
    students = names if by_name else [row.at(column) for row in rows]
    id_column = _id_column(table, rows)
    if id_column is not None and id_column != column:
        ids = [row.at(id_column) for row in rows]
        shared = next(
            (n for n, found in _paired(students, ids, scopes).items() if len(found) > 1), None
        )
        if shared:
            notes.append(
                f"{table.name} has more than one {shared[1].title()}, so its children go by its "
                f"{table.headings[id_column]} column."
            )
        if shared or not any(students):
            column, names, students, by_name = id_column, students, ids, False
    clashes = {
        key: tuple(found.values())
        for key, found in ({} if by_name else _paired(students, names, scopes)).items()
        if not all(_one_name(next(iter(found)), name) for name in found)
    }
    pairs = zip(scopes, students, strict=True) if clashes else ()
    rivals = [clashes.get((scope, child_key(student)), ()) for scope, student in pairs]
    return Children(column, students, rivals or [()] * len(rows))


def _names(table: Table, rows: Sequence[Row]) -> list[str]:
    whole, first, last = (
        find_column(table.headings, names) for names in (STUDENT_NAMES, FIRST_NAMES, LAST_NAMES)
    )
    columns = (whole if first is None or last is None and whole is not None else first, last)
    return [" ".join(filter(None, map(row.at, columns))) for row in rows]


def _id_column(table: Table, rows: Sequence[Row]) -> int | None:
    """A column of children's ids. A plain `ID` that runs 1, 2, 3 only counts the rows."""
    if (column := find_column(table.headings, STUDENT_IDS)) is not None:
        return column
    column = find_column(table.headings, ("id",))
    ids = [row.at(column) for row in rows]
    from_a_form = find_column(table.headings, ("completiontime",)) is not None
    counts = ids == [str(number) for number in range(1, len(ids) + 1)]
    # In the wide layout each row is a child anyway, so its number tells two Marias apart.
    long = find_column(table.headings, COLUMNS["word"] + COLUMNS["wave"]) is not None
    return None if from_a_form or (counts and long) else column


def _paired(
    these: Sequence[str], those: Sequence[str], scopes: Sequence[tuple[str, ...]]
) -> dict[tuple[tuple[str, ...], str], dict[str, str]]:
    """For each of `these` in each scope, the distinct ones of `those` that share its rows."""
    paired: dict[tuple[tuple[str, ...], str], dict[str, str]] = defaultdict(dict)
    for scope, this, that in dict.fromkeys(zip(scopes, these, those, strict=True)):
        if this and that:
            paired[scope, child_key(this)].setdefault(child_key(that), that)
    return paired


def _one_name(first: str, second: str) -> bool:
    """Whether two names could be one child's: `Ana` and `Ruiz, Ana`, or a slip of the keys."""
    these, those = (sorted(re.findall(r"\w\w+", fold(name))) for name in (first, second))
    within = set(these) <= set(those) or set(those) <= set(these)
    return within or fuzz.ratio(" ".join(these), " ".join(those)) >= 85
