"""Scores waiting answers in the background. The gradebook is the queue, so a restart resumes."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from elva import hub
from elva.asr.cache import forget_transcripts
from elva.errors import ElvaError, InputError
from elva.records import Response
from elva.scoring.encoder import ANSWER_CACHE
from elva.scoring.vector_cache import VectorCache
from elva.store import removing
from elva.store.gradebook import Gradebook
from elva.store.rows import Row
from elva.web.models import Models

log = logging.getLogger(__name__)

SESSION = "session"  # the task of a long recording, until it is cut into answers
_BATCH = 8


@dataclass(frozen=True)
class Progress:
    """What the queue is doing."""

    waiting: int
    done: int  # since it was last idle
    problem: str  # why it has paused
    warming: bool
    download: hub.Download | None


class ScoringQueue:
    """Scores what waits in `book` with `models`, and calls `changed` after each batch."""

    def __init__(self, book: Gradebook, models: Models, changed: Callable[[], object]) -> None:
        self._book, self._models, self._changed = book, models, changed
        self._state = threading.Condition()
        self._woken = self._working = self._stopped = False
        self._done, self._problem = 0, ""
        self._to_warm: list[Callable[[], None]] = []

    def wake(self) -> None:
        """Look for waiting answers. It returns at once, and tries again after a problem."""
        with self._state:
            self._woken, self._problem = True, ""
            if not (self._working or self._stopped):
                self._working, self._done = True, 0
                threading.Thread(target=self._work, name="scoring", daemon=True).start()

    def warm_up(self, *, speech: bool) -> None:
        """As `wake`, and then download and load the scorer, and with `speech` the recogniser."""
        self._to_warm = [self._models.warm_scorer, *[self._models.warm_recognizer] * speech]
        self.wake()

    def wait(self, seconds: float = 300) -> bool:
        """Wait up to `seconds` until it is idle, and return whether it is."""
        with self._state:
            return self._state.wait_for(lambda: not self._working, seconds)

    def stop(self) -> None:
        """Begin no further batch."""
        self._stopped = True

    def progress(self) -> Progress:
        """What it is doing now."""
        waiting, warming = len(self._book.answers.waiting()), bool(self._to_warm)
        return Progress(waiting, self._done, self._problem, warming, hub.downloading())

    def _work(self) -> None:
        while True:
            with self._state:
                if not self._woken or self._stopped:
                    self._working = False
                    self._state.notify_all()
                    return
                self._woken, self._problem = False, ""
            try:
                while not self._stopped and self._step():
                    pass
            except Exception as error:
                log.debug("Scoring stopped", exc_info=True)
                foreseen = isinstance(error, ElvaError)
                self._problem = str(error) if foreseen else f"{type(error).__name__}: {error}"

    def _step(self) -> bool:
        """Do the next piece of work, and return whether there was any."""
        if waiting := self._book.answers.waiting():
            first, *_ = sorted(waiting, key=lambda row: row.machine.task == SESSION)
            if first.machine.task == SESSION:
                self._cut(first)
            else:
                self._score(self._batch_like(first, waiting))
            self._changed()
        elif self._to_warm:
            self._to_warm[0]()
            del self._to_warm[0]
        else:
            return False
        return True

    def _batch_like(self, first: Row, waiting: Sequence[Row]) -> list[Row]:
        """The next few of `waiting` that have the same pipeline as `first`."""
        near = [r for r in waiting if r.round_id == first.round_id and r.machine.task != SESSION]
        options = self._book.runs.options_of
        return [row for row in near[:_BATCH] if options(row.id) == options(first.id)]

    def _score(self, rows: Sequence[Row]) -> None:
        pipeline, answers = self._models.pipeline_for(rows[0]), self._book.answers
        scored = [_settled(r) for r in self._models.run(pipeline, [row.machine for row in rows])]
        with self._book.transaction():
            for row, response in zip(rows, scored, strict=True):
                if not self._is_unchanged(row, response):
                    continue
                same_item = (response.word, response.task) == (row.machine.word, row.machine.task)
                # The examiner's question may have named the item.
                if not (same_item and answers.add_scores({row.id: response})):
                    answers.reassign(row.id, rescored=response, corrected=response)
                self._done += 1
        self._models.learn_for(pipeline, scored)

    def _cut(self, row: Row) -> None:
        pipeline = self._models.pipeline(row.round_id, sessions=True)
        cuts = [_settled(r) for r in self._models.run(pipeline, [replace(row.machine, task="")])]
        with self._book.transaction():
            if self._is_unchanged(row, cuts[0]):
                removing.set_aside(self._book.db, row.id)
                removing.add_cuts(self._book.db, row.round_id, row.child_id, cuts)
                self._done += 1
        self._models.learn_for(pipeline, cuts)

    def _is_unchanged(self, row: Row, scored: Response) -> bool:
        """Whether `row` was left alone while it was `scored`. If not, it is still waiting."""
        if now := self._book.rows_with([row.id]):
            return now[0].machine == row.machine
        try:
            self._book.roster.child(row.child_id or 0)
        except InputError:  # it was forgotten or deleted, and the caches have since been written
            forget_transcripts(row.machine.student or row.id, {scored.audio_digest})
            VectorCache(ANSWER_CACHE).clear()
        return False


def _settled(response: Response) -> Response:
    return response if response.status else response.failed("The pipeline gave it no score.")
