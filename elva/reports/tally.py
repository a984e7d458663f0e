"""Counts of answers. The terminal and the report both take theirs from here, so they agree."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from elva.records import Status
from elva.store.rows import Row

_SHOWN = (Status.SCORED, Status.DK, Status.NR, Status.UNMATCHED, Status.ERROR, "")


def counted(number: int, one: str, many: str = "") -> str:
    """`number` with its noun: `one` for 1, and otherwise `many`, or `one` with an s."""
    return f"{number} {one if number == 1 else many or one + 's'}"


@dataclass(frozen=True)
class Tally:
    """`to_check` is what `elva review` will show: an unmatched answer needs a name instead."""

    statuses: Counter[str]
    children: int
    to_check: int

    @property
    def answers(self) -> int:
        """How many there are, with or without a score."""
        return self.statuses.total()

    def __str__(self) -> str:
        children = counted(self.children, "child", "children")
        kinds = ", ".join(
            f"{self.statuses[s]} {s or 'waiting'}" for s in _SHOWN if self.statuses[s]
        )
        return f"{counted(self.answers, 'answer')} from {children}" + (kinds and f": {kinds}")


def tally(rows: Iterable[Row]) -> Tally:
    """Count `rows`, in one pass. Children of the same name in two classes are two."""
    statuses, children, to_check = Counter[str](), set(), 0
    for row in rows:
        status, answer = row.status, row.machine
        statuses[status] += 1
        to_check += status != Status.UNMATCHED and row.needs_review
        if answer.student:
            children.add((answer.classroom, answer.student))
    return Tally(statuses, len(children), to_check)
