"""Write `grades.csv`, the printable page of the grades, and the researchers' heat map."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from elva.records import Passage
from elva.reports.pages import render
from elva.reports.why import Why
from elva.scoring.readability import formulas
from elva.storage import write_atomic
from elva.tables import write_csv

if TYPE_CHECKING:
    from elva.reports.class_passages import Fit
    from elva.scoring.readability.attribution import Explanation

_LEAST_SHARE = 0.25  # of the strongest credit. A word with less is not worth naming
COLUMNS = (
    *("id", "language", "grade", "difficulty", "model", *formulas.NAMES),
    *("category", "hardest_part", "item_words", "status", "reason"),
    *("likely_from", "likely_to", "sentence_length", "rare_percent", "teach_first"),
)


def write_grades(folder: Path, results: Sequence[tuple[Passage, Why | None]]) -> Path:
    """Write the passages of `results` to a table in `folder`, and return its file."""
    rows = (
        vars(p)
        | p.formulas
        | {"item_words": ", ".join(p.item_words), "reason": " ".join(p.reasons)}
        | (_cells(why) if why else {})
        for p, why in results
    )
    write_csv(folder / "grades.csv", COLUMNS, rows)
    return folder / "grades.csv"


def _cells(why: Why) -> dict[str, object]:
    return dict(zip(("likely_from", "likely_to"), why.likely or (None, None), strict=True)) | {
        "sentence_length": round(why.profile.sentence_length, 1),
        "rare_percent": round(why.profile.rare_percent, 1),
        "teach_first": ", ".join(why.profile.to_teach()),
    }


def grades_page(
    graded: Sequence[tuple[Why, "Fit | None"]], failed: Sequence[Passage], note: str = ""
) -> str:
    """The page of the `graded` passages, each with its fit to a class if any, and the `failed`."""
    return render("grades.html", graded=graded, failed=failed, note=note)


def write_page(folder: Path, results: Sequence[tuple[Passage, Why | None]]) -> Path:
    """Write the printable page of `results` to `folder`, and return its file."""
    graded = [(why, None) for _, why in results if why]
    write_atomic(folder / "grades.html", grades_page(graded, [p for p, why in results if not why]))
    return folder / "grades.html"


def extremes(explanation: "Explanation", count: int = 6) -> tuple[list[str], list[str]]:
    """The `count` words of `explanation` that most raise the difficulty, and most lower it."""
    ranked = sorted(explanation.words, key=lambda pair: -abs(pair[1]))
    telling = [pair for pair in ranked if abs(pair[1]) >= _LEAST_SHARE * abs(ranked[0][1])]
    bare = [(re.sub(r"^\W+|\W+$", "", word), value) for word, value in telling]
    harder = list(dict.fromkeys(word for word, value in bare if word and value > 0))[:count]
    easier = dict.fromkeys(w for w, value in bare if w and value < 0 and w not in harder)
    return harder, list(easier)[:count]


def write_explanations(folder: Path, explained: Sequence[tuple[Passage, "Explanation"]]) -> Path:
    """Write the page of the `explained` passages to `folder`, and return its file."""
    write_atomic(
        folder / "explain.html", render("explain.html", explained=explained, extremes=extremes)
    )
    return folder / "explain.html"
