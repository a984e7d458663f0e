"""Taking things out of a gradebook by hand: a recut answer, a stray file, an unused round."""

import json
from collections.abc import Sequence
from pathlib import Path

from elva.errors import InputError
from elva.records import Recording, Response
from elva.store.answers import RECORDINGS, insert_answer, next_position
from elva.store.database import Database
from elva.store.duplicates import recheck_duplicates
from elva.store.reading import find_answer, find_row
from elva.store.versions import keep


def set_aside(db: Database, answer_id: str) -> None:
    """Stop showing the answer `answer_id` of `db`. It is kept as a version."""
    with db.writing():
        answer = find_answer(db, answer_id)
        keep(db, [answer["id"]])
        db.run("UPDATE answers SET shown = 0 WHERE id = ?", answer["id"])
        recheck_duplicates(db, [answer["child_id"]])


def add_cuts(
    db: Database, round_id: int, child_id: int | None, cuts: Sequence[Response]
) -> list[str]:
    """Store the `cuts` of one recording for `child_id` in `round_id`, and return their ids.

    Unlike a new take, a cut replaces nothing: two for one item are both flagged.
    """
    with db.writing():
        numbers = [insert_answer(db, cut, round_id, child_id, next_position(db)) for cut in cuts]
        recheck_duplicates(db, [child_id])
        return [db.value("SELECT key FROM answers WHERE id = ?", number) for number in numbers]


def discard(db: Database, answer_id: str) -> bool:
    """Delete the answer `answer_id` of `db` for good, and return whether its recording went too.

    The folder's copy of a recording goes, with its replaced cuts, once no shown answer has it.
    """
    with db.writing():
        answer, audio = find_answer(db, answer_id), find_row(db, answer_id).original.audio
        db.run("DELETE FROM answers WHERE id = ?", answer["id"])
        recheck_duplicates(db, [answer["child_id"]])
        if not isinstance(audio, Recording):
            return False
        sharing = db.all(
            """SELECT DISTINCT a.id, a.shown FROM answers a
            JOIN scores s ON s.answer_id = a.id
            WHERE json_extract(s.response, '$.audio.path') = json_extract(?, '$')""",
            json.dumps(db.codec.relative(audio.path)),
        )
        if any(other["shown"] for other in sharing):
            return False
        for other in sharing:
            db.run("DELETE FROM answers WHERE id = ?", other["id"])
        db.run("DELETE FROM versions WHERE id NOT IN (SELECT version_id FROM kept)")
    if (path := Path(audio.path)).parent.parent == db.codec.folder / RECORDINGS:
        path.unlink(missing_ok=True)
    return True


def delete_round(db: Database, round_id: int) -> None:
    """Delete the round `round_id` of `db`, which must show no answers."""
    with db.writing():
        if db.value("SELECT 1 FROM answers WHERE round_id = ? AND +shown", round_id):
            raise InputError("That round has answers, so it cannot be deleted.")
        db.run("UPDATE rounds SET planned = 0 WHERE id = ?", round_id)
        db.run("DELETE FROM absences WHERE round_id = ?", round_id)
        db.run(
            """DELETE FROM rounds WHERE id = ?1
            AND NOT EXISTS (SELECT 1 FROM answers WHERE round_id = ?1)
            AND NOT EXISTS (SELECT 1 FROM kept WHERE round_id = ?1)""",
            round_id,
        )


def delete_class(db: Database, name: str) -> None:
    """Stop listing the class `name` of `db`, which is then gone if it has no child or round."""
    db.run("UPDATE classes SET planned = 0 WHERE name = ?", name)
