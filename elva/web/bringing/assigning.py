"""Saying whose an answer is, to which item, and which part of its recording it takes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from elva.asr.cache import forget_transcripts
from elva.errors import InputError
from elva.pipelines.core import Pipeline
from elva.pipelines.reassigning import relabel
from elva.records import TASKS, Recording, Response, Status
from elva.store import removing
from elva.store.gradebook import Gradebook
from elva.store.roster import Child
from elva.store.rows import Row
from elva.web.scoring_queue import SESSION
from elva.web.wording import task_name
from elva.web.workspace import Workspace

SHORTEST_CUT = 0.2  # seconds


@dataclass(frozen=True)
class Place:
    """A child, and an item of a round."""

    child: Child
    word: str
    task: str

    def __str__(self) -> str:
        return f"{self.child.name}, {self.word}, {task_name(self.task)}"

    @classmethod
    def checked(cls, book: Gradebook, row: Row, child_id: int, word: str, task: str) -> "Place":
        """That `child_id`, `word` and `task`, if the round of `row` in `book` has them."""
        child = book.roster.child(child_id)
        if child.classroom != row.classroom:
            raise InputError(f"{child.name} is not in this class.")
        if word not in book.rounds.items(row.round_id):
            raise InputError("Choose one of this round's words.")
        if task not in TASKS:
            raise InputError("Choose whether it is a meaning or a sentence.")
        return cls(child, word, task)


def is_unmatched(row: Row) -> bool:
    """Whether a person must say whose `row` is, or to which item."""
    answer = row.machine
    if answer.task == SESSION:
        return False  # it is about to be cut
    lacking = not (row.child_id and answer.word and answer.task in TASKS)
    return lacking or answer.status == Status.UNMATCHED


def answered_twice(rows: Iterable[Row]) -> list[list[Row]]:
    """Among one round's `rows`, each set of several answers by one child to one item."""
    places = defaultdict(list)
    for row in rows:
        if not is_unmatched(row) and row.machine.task != SESSION:
            places[row.child_id, row.machine.word, row.machine.task].append(row)
    return [answers for answers in places.values() if len(answers) > 1]


def rivals(book: Gradebook, row: Row, place: Place) -> list[Row]:
    """The other answers that the round of `row` in `book` has in that `place`."""
    hers = book.rows(round_id=row.round_id, child_id=place.child.id)
    item = place.word, place.task
    return [r for r in hers if r.id != row.id and (r.machine.word, r.machine.task) == item]


def assign(space: Workspace, row: Row, place: Place, replaced: list[Row]) -> None:
    """Put `row` in that `place` instead of the answers `replaced`, to be scored if need be."""
    labels = {"student": place.child.name, "word": place.word, "task": place.task}
    # With no stages it is left waiting, for the queue.
    original = relabel(Pipeline[Response](), row.original, **labels)
    corrected = relabel(Pipeline[Response](), row.machine, **labels) if row.edited else None
    with space.book.transaction():
        for other in replaced:
            removing.set_aside(space.book.db, other.id)
        space.book.answers.reassign(
            row.id, child_id=place.child.id, rescored=original, corrected=corrected
        )


def discard(book: Gradebook, row: Row) -> None:
    """Delete `row` from `book`, and with the last of a recording its cached transcripts."""
    if removing.discard(book.db, row.id) and (sound := row.original.audio_digest):
        forget_transcripts(sound, {sound})  # no child has that name, so nothing else goes


def cut_from(row: Row, start: float, end: float, length: float) -> Response:
    """An unheard answer, from `start` to `end` in the recording of `row`, of that `length`."""
    answer = row.original
    assert isinstance(answer.audio, Recording)
    if not start + SHORTEST_CUT <= end <= length:
        raise InputError(
            f"A cut lies between 0 and {length:.1f} seconds, and lasts at least {SHORTEST_CUT}."
        )
    audio = Recording(answer.audio.path, round(start, 2), round(end, 2))
    task = answer.task if answer.task in TASKS else ""
    cut = Response(file=answer.file, audio=audio, audio_digest=answer.audio_digest)
    return replace(cut, student=answer.student, word=answer.word, task=task)
