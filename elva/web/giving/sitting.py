"""One child's turn at a round: what is left to ask, and the filing of each answer."""

import datetime
import hmac
import secrets
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import msgspec

from elva.doubts import CUT_OFF, NO_SOUND
from elva.errors import InputError
from elva.records import Response, Status
from elva.store.gradebook import Gradebook
from elva.store.roster import Child
from elva.store.rounds import Round
from elva.store.rows import Row
from elva.store.takes import file_take, is_whole
from elva.web.giving.sound import Sound, read_sound

_INTERRUPTED = "The take was interrupted. Listen to it, or ask the question again."


class Take(msgspec.Struct, frozen=True):
    """What the page says of an answer. It is fixed when the recording starts."""

    book: str
    word: str
    task: Literal["definition", "sentence"]
    date: datetime.date
    kind: Literal["sound", "interrupted", "DK", "NR"] = "sound"
    replaces: str = ""  # the receipts of the answers that it is a redo of, with spaces between


def mark(book: Gradebook, text: str = "") -> str:
    """A name for `text` that holds in `book` alone, and that tells a browser nothing."""
    if "giving_secret" not in book.settings():
        with book.transaction():
            secret = book.settings().get("giving_secret") or secrets.token_hex(16)
            book.update_settings(giving_secret=secret)
    key = book.settings()["giving_secret"].encode()
    return hmac.new(key, text.encode(), "sha256").hexdigest()[:20]


def answered(book: Gradebook, round_id: int) -> dict[int | None, set[tuple[str, str]]]:
    """For each child, the words and tasks of `round_id` that she need not be asked again."""
    done: dict[int | None, set[tuple[str, str]]] = {}
    for row in filter(is_whole, book.rows(round_id=round_id)):
        done.setdefault(row.child_id, set()).add((row.machine.word, row.machine.task))
    return done


@dataclass(frozen=True)
class Sitting:
    """A child and a round of her class."""

    book: Gradebook
    round: Round
    child: Child

    @classmethod
    def of(cls, book: Gradebook, round_id: int, child_id: int) -> "Sitting":
        """The turn of `child_id` at `round_id`."""
        given, child = book.rounds.get(round_id), book.roster.child(child_id)
        if child.classroom != given.classroom:
            raise InputError("That child is not in the class that this round belongs to.")
        return cls(book, given, child)

    def answers(self) -> dict[tuple[str, str], list[Row]]:
        """Her whole answers to each word and task."""
        found: dict[tuple[str, str], list[Row]] = {}
        for row in filter(is_whole, self.book.rows(round_id=self.round.id, child_id=self.child.id)):
            found.setdefault((row.machine.word, row.machine.task), []).append(row)
        return found

    def file(self, take: Take, content: bytes, *, by_teacher: bool) -> Row:
        """Put `take` and its recorded `content` on disk.

        Only `by_teacher` can it replace an answer that a person has decided on.
        """
        if take.book != mark(self.book):
            raise InputError("It was recorded for another gradebook.")
        if take.word not in self.round.words:
            raise InputError("That word is no longer in this round.")
        sound = None if take.kind in ("DK", "NR") else read_sound(content)

        def redoes(row: Row) -> bool:
            allowed = by_teacher or not row.decisions
            return allowed and mark(self.book, row.id) in take.replaces.split()

        # In one transaction, so that a child who is being forgotten leaves no file behind.
        with self.book.transaction():
            now = Sitting.of(self.book, self.round.id, self.child.id)
            response = now._response(take, sound)
            return file_take(self.book, self.round.id, self.child.id, response, redoes)

    def _response(self, take: Take, sound: Sound | None) -> Response:
        response = Response(
            classroom=self.round.classroom,
            wave=self.round.name,
            student=self.child.name,
            date=take.date.isoformat(),
            word=take.word,
            task=take.task,
        )
        if sound is None:
            return replace(response, status=Status(take.kind), transcript=take.kind)
        recording = self.book.answers.save_recording(sound.content, sound.suffix)
        path = Path(recording.path)
        response = replace(response, audio=recording, file=path.name, audio_digest=path.stem)
        # Scored as they are, these could come out as zeros that the child did not earn.
        if take.kind == "interrupted":
            return response.flagged(CUT_OFF).failed(_INTERRUPTED)
        return response.failed(NO_SOUND) if sound.silent else response
