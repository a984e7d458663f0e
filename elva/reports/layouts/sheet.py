"""A table of results whose columns describe themselves, so that the codebook cannot drift."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from elva.store.rows import Row, input_column
from elva.tables import key_of

Kind = Literal["text", "integer", "number", "logical", "as given"]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    meaning: str


@dataclass(frozen=True)
class Sheet:
    """`notes` are for the person who asked for it. A line may lack a column."""

    columns: list[Column]
    lines: list[dict[str, Any]]
    notes: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


def own_headings(rows: Iterable[Row]) -> list[str]:
    """The other columns of the tables that `rows` came from."""
    return list(dict.fromkeys(heading for row in rows for heading in row.machine.extra))


def own_columns(headings: Sequence[str], ours: Iterable[Column]) -> dict[str, Column]:
    """A column for each of the input's `headings`. One that would clash gets `input_` in front."""
    reserved = {key_of(column.name) for column in ours}
    columns = {}
    used = set(headings)
    for heading in headings:
        name = input_column(heading)
        while key_of(name) in reserved or (name != heading and name in used):
            name = f"input_{name}"
        used.add(name)
        columns[heading] = Column(name, "as given", f"Your table's column “{heading}”.")
    return columns
