"""Give answers the labels that a person names, and score them again where that matters."""

from collections.abc import Sequence
from dataclasses import dataclass

from elva.errors import InputError
from elva.pipelines.core import Stage
from elva.pipelines.presets import scoring_pipeline
from elva.pipelines.reassigning import relabel
from elva.records import Response
from elva.store.gradebook import Gradebook
from elva.store.identity import checked, same_name
from elva.store.rows import Row
from elva.words.items import ItemBank, find_word


@dataclass(frozen=True)
class Target:
    """The new labels, by name. None keeps an answer's own."""

    student: str | None = None
    classroom: str | None = None
    wave: str | None = None
    word: str | None = None
    task: str | None = None


def reassign_rows(
    book: Gradebook, rows: Sequence[Row], to: Target, pipeline: Stage[Response] | None = None
) -> list[Row]:
    """Reassign all of `rows`, or none, and return them as they now are.

    Args:
        book: Their gradebook.
        rows: The answers.
        to: Their new labels. A child, class or round that is not there is made.
        pipeline: What scores them again. By default, the one that scored each.
    """
    judged = [_judged(book, row, to, pipeline) for row in rows]
    moved = []
    with book.transaction():
        for row, (original, corrected) in zip(rows, judged, strict=True):
            room = row.classroom if to.classroom is None else book.roster.spelt(to.classroom)
            moved.append(
                book.answers.reassign(
                    row.id,
                    child_id=_child(book, room, to.student) if to.student else None,
                    round_id=_round(book, room, to.wave) if to.wave else None,
                    rescored=original,
                    corrected=corrected,
                )
            )
    return moved


def _judged(
    book: Gradebook, row: Row, to: Target, pipeline: Stage[Response] | None
) -> tuple[Response, Response | None]:
    items, answer = book.rounds.items(row.round_id, spare=True), row.original
    word = _word(items, to.word) if to.word else answer.word
    labels = {"student": to.student or answer.student, "word": word, "task": to.task or answer.task}
    if pipeline is None:
        pipeline = scoring_pipeline(items, **book.runs.options_of(row.id))
    corrected = relabel(pipeline, row.machine, **labels) if row.edited else None
    return relabel(pipeline, answer, **labels), corrected


def _word(items: ItemBank, written: str) -> str:
    if word := find_word(items, written):
        return word
    raise InputError(f"{written!r} is not among the words that this round was scored against.")


def _child(book: Gradebook, classroom: str, name: str) -> int:
    children = book.roster.children(classroom, archived=True)
    found = [child for child in children if child.name == name.strip()]
    found = found or [child for child in children if same_name(child.name) == same_name(name)]
    return found[0].id if len(found) == 1 else book.roster.ensure(classroom, checked(name, "child"))


def _round(book: Gradebook, classroom: str, name: str) -> int:
    found = [each for each in book.rounds.all(classroom) if same_name(each.name) == same_name(name)]
    return found[0].id if len(found) == 1 else book.rounds.ensure(classroom, checked(name, "round"))
