"""Answers given in the app. One may come twice, late or unfinished, and none is lost."""

from collections.abc import Callable

from elva.records import Response, Status
from elva.store.answers import insert_answer, next_position
from elva.store.duplicates import recheck_duplicates
from elva.store.gradebook import Gradebook
from elva.store.identity import content_of
from elva.store.reading import SHOWN, select_rows
from elva.store.rows import Row
from elva.store.versions import keep

_SLOT = "a.child_id = ? AND +a.round_id = ? AND +a.word = ? AND +a.task = ?"


def is_whole(row: Row) -> bool:
    """Whether the item of `row` need not be asked again."""
    return row.status != Status.ERROR or bool(row.decisions)


def file_take(
    book: Gradebook, round_id: int, child_id: int, take: Response, redoes: Callable[[Row], bool]
) -> Row:
    """Store `take`, which has all its labels, as the answer of `child_id` in `round_id`.

    It replaces the answers in `book` that it `redoes`. Beside any other it is flagged as one of
    several, since whoever recorded it had not seen that one. A take that has failed never
    replaces a whole answer. What is not shown is kept, and `elva restore` brings it back.
    """
    db, slot = book.db, (child_id, round_id, take.word, take.task)
    with db.writing():
        # A recording is known even once it is replaced or reassigned. "DK" is the same each time.
        where = f"({_SLOT} OR a.reassigned)" if take.audio else f"{_SLOT} AND {SHOWN}"
        if sent := select_rows(db, f"a.content = ? AND {where}", content_of(take), *slot):
            return sent[0]
        standing = select_rows(db, f"{_SLOT} AND {SHOWN}", *slot)
        number = insert_answer(db, take, round_id, child_id, next_position(db))
        if take.status == Status.ERROR and any(map(is_whole, standing)):
            replaced = [number]
        else:
            replaced = [
                db.value("SELECT id FROM answers WHERE key = ?", row.id)
                for row in standing
                if redoes(row) or not is_whole(row)
            ]
        if replaced:
            keep(db, replaced)
        for answer in replaced:
            db.run("UPDATE answers SET shown = 0 WHERE id = ?", answer)
        if standing:
            recheck_duplicates(db, [child_id])
        book.rounds.set_absent(round_id, child_id, False)
        return select_rows(db, "a.id = ?", number)[0]
