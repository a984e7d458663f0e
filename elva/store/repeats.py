"""A round that was added twice under different labels. It may be meant, so it is only noted."""

from collections import Counter
from collections.abc import Sequence

from elva.store.database import AMONG, Database, listed
from elva.store.identity import content_of
from elva.store.matching import grouped
from elva.store.rounds import Round, Rounds
from elva.store.rows import Row

_SHARE = 0.9
_ENOUGH = 5  # attempts. Fewer typed ones, from another file, can be alike by chance


def repeat_notes(db: Database, rounds: Rounds, added: Sequence[Row], source: int) -> list[str]:
    """A sentence for each round among the `added` answers that `db` has already shown elsewhere.

    Args:
        db: The gradebook, with those answers in it.
        rounds: Its rounds.
        added: The answers that were new to it.
        source: The number of the input that they came from.
    """
    attempts = [row for row in added if row.original.status == "scored"]
    stored = db.all(
        f"""SELECT DISTINCT c.name, word, task, content, round_id, source_id FROM answers a
        JOIN children c ON c.id = a.child_id
        WHERE content {AMONG} AND +shown AND +round_id NOT {AMONG}""",
        listed({content_of(row.original) for row in attempts}),
        listed({row.round_id for row in added}),
    )
    elsewhere = grouped(stored, lambda answer: tuple(answer)[:4])
    notes = []
    for rows in grouped(attempts, lambda row: row.round_id).values():
        said = {(r.student, r.word, r.task, content_of(r)) for r in (row.original for row in rows)}
        telling = len(said) >= _ENOUGH or any(row.original.audio_digest for row in rows)
        shared = Counter(
            answer["round_id"]
            for each in said
            for answer in elsewhere.get(each, ())
            if telling or answer["source_id"] == source
        )
        for other, count in shared.most_common(1):
            if count >= _SHARE * len(said):
                new, old = (_label(rounds.get(number)) for number in (rows[0].round_id, other))
                notes.append(
                    f"The answers in {new} are also in {old}, which keeps its decisions. If they "
                    "are one round, take the new one out with `elva class round --remove`, and "
                    "rename the old one with `elva class`."
                )
    return notes


def _label(given: Round) -> str:
    name = f"the round {given.name!r}" if given.name else "the round without a name"
    return f"{name} of {given.classroom!r}" if given.classroom else name
