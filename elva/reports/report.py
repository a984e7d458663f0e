"""The class report."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from elva.records import Status
from elva.reports import charts
from elva.reports.class_summary import Child, ItemKey, by_class, natural
from elva.reports.pages import render
from elva.reports.tally import tally
from elva.reports.term import Register, Term, read_register
from elva.store.gradebook import Gradebook
from elva.store.rows import Row


class Mark(NamedTuple):
    """One cell of a round's grid."""

    text: str
    classes: str


def gradebook_report(book: Gradebook, classroom: str | None = None) -> str:
    """The report of `classroom` in `book`, or of every class."""
    with book.db.reading():
        classes = book.roster.classes() if classroom is None else [classroom]
        registers = {name: read_register(book, name) for name in classes}
        rows, about = book.rows(classroom), book.runs.about(classroom)
    return render_report(rows, about, registers)


def render_report(
    rows: Iterable[Row], about: Mapping[str, str], registers: Mapping[str, Register] | None = None
) -> str:
    """One self-contained page, with a part for each class.

    Args:
        rows: The answers of one class or of several.
        about: What made the scores, as names and values for the foot of the page.
        registers: Each class's roster and marked absences, by the class's name.
    """
    classes, registers = by_class(rows), registers or {}
    terms = [
        Term(name, classes.get(name, []), registers.get(name))
        for name in sorted({*classes, *registers} or {""}, key=natural)
    ]
    return render(
        "report.html",
        terms=terms,
        everything=tally(row for term in terms for row in term.rows),
        about=about,
        charts=charts,
        tally=tally,
        marks=_marks,
    )


def _marks(child: Child, items: Sequence[ItemKey]) -> list[Mark]:
    marks, scores, previous = [], child.scores(), None
    for key in items:
        edge, previous = "edge " if key[0] != previous else "", key[0]
        if (row := child.answers.get(key)) is None:
            marks.append(Mark("", edge))
            continue
        status = row.status
        if row.score is None:
            marks.append(Mark("!", f"{edge}s-error") if status else Mark("…", f"{edge}s-wait"))
            continue
        attempt = status == Status.SCORED
        text = f"{row.score if attempt else status}{'?' if row.needs_review else ''}"
        kind = "held" if key not in scores else row.score if attempt else "none"
        spanish = " es" if attempt and row.machine.language == "es" else ""
        marks.append(Mark(text, f"{edge}s-{kind}{spanish}"))
    return marks
