"""Write `grades.csv`, and the page that explains the grades."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from elva.records import Passage
from elva.reports.pages import render
from elva.scoring.readability import formulas
from elva.storage import write_atomic
from elva.tables import write_csv

if TYPE_CHECKING:
    from elva.scoring.readability.attribution import Explanation

COLUMNS = (
    *("id", "language", "grade", "difficulty", "model", *formulas.NAMES),
    *("category", "hardest_part", "item_words", "status", "reason"),
)


def write_grades(folder: Path, passages: Sequence[Passage]) -> Path:
    """Write the grades of `passages` to `folder`, and return the file."""
    rows = (
        vars(p)
        | p.formulas
        | {"item_words": ", ".join(p.item_words), "reason": " ".join(p.reasons)}
        for p in passages
    )
    write_csv(folder / "grades.csv", COLUMNS, rows)
    return folder / "grades.csv"


def extremes(explanation: "Explanation", count: int = 6) -> tuple[list[str], list[str]]:
    """The `count` words of `explanation` that most raise the difficulty, and most lower it."""
    ranked = sorted(explanation.words, key=lambda pair: -abs(pair[1]))
    bare = [(re.sub(r"^\W+|\W+$", "", word), value) for word, value in ranked]
    harder, easier = (
        list(dict.fromkeys(word for word, value in bare if word and value * sign > 0))[:count]
        for sign in (1, -1)
    )
    return harder, easier


def write_explanations(folder: Path, explained: Sequence[tuple[Passage, "Explanation"]]) -> Path:
    """Write the page of the `explained` passages to `folder`, and return its file."""
    write_atomic(
        folder / "explain.html", render("explain.html", explained=explained, extremes=extremes)
    )
    return folder / "explain.html"
