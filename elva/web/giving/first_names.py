"""What children are called on a screen that a child or a shared device sees."""

import re
from collections.abc import Sequence

from elva.store.roster import Child
from elva.text import fold


def first_names(children: Sequence[Child]) -> dict[int, str]:
    """The first name of each of `children`, with as many more letters as tell namesakes apart."""
    names = {child.id: _given_first(child.name) for child in children}
    return {
        number: _shortest(name, [fold(other) for key, other in names.items() if key != number])
        for number, name in names.items()
    }


def _given_first(name: str) -> str:
    family, _, given = name.partition(",")
    return " ".join(f"{given} {family}".split())


def _shortest(name: str, others: list[str]) -> str:
    first = name.partition(" ")[0]
    namesakes = [other for other in others if other.partition(" ")[0] == fold(first)]
    if not namesakes:
        return first
    for letters in re.finditer(r"\d+|\S", name[len(first) :]):  # a number is never cut
        start = name[: len(first) + letters.end()]
        if not any(other.startswith(fold(start)) for other in namesakes):
            return start if f"{name} ".startswith(f"{start} ") else f"{start}."
    return name
