"""Scores waiting answers in the background. The gradebook is the queue, so a restart resumes."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass

from elva.errors import ElvaError
from elva.store.gradebook import Gradebook
from elva.web.models import Models

log = logging.getLogger(__name__)

_BATCH = 8


@dataclass(frozen=True)
class Progress:
    """What the queue is doing. `done` counts from when it was last idle."""

    waiting: int
    done: int
    problem: str


class ScoringQueue:
    """Scores what waits in `book` with `models`, and calls `changed` after each batch."""

    def __init__(self, book: Gradebook, models: Models, changed: Callable[[], object]) -> None:
        self._book, self._models, self._changed = book, models, changed
        self._state = threading.Condition()
        self._woken = self._working = self._stopped = False
        self._done, self._problem = 0, ""

    def wake(self) -> None:
        """Look for waiting answers. It returns at once, and tries again after a problem."""
        with self._state:
            self._woken, self._problem = True, ""
            if not (self._working or self._stopped):
                self._working, self._done = True, 0
                threading.Thread(target=self._work, name="scoring", daemon=True).start()

    def wait(self, seconds: float = 300) -> bool:
        """Wait up to `seconds` until it is idle, and return whether it is."""
        with self._state:
            return self._state.wait_for(lambda: not self._working, seconds)

    def stop(self) -> None:
        """Begin no further batch."""
        self._stopped = True

    def progress(self) -> Progress:
        """What it is doing now."""
        return Progress(len(self._book.answers.waiting()), self._done, self._problem)

    def _work(self) -> None:
        while True:
            with self._state:
                if not self._woken or self._stopped:
                    self._working = False
                    self._state.notify_all()
                    return
                self._woken = False
            try:
                while not self._stopped and self._score_batch():
                    self._changed()
            except Exception as error:
                log.debug("Scoring stopped", exc_info=True)
                foreseen = isinstance(error, ElvaError)
                self._problem = str(error) if foreseen else f"{type(error).__name__}: {error}"

    def _score_batch(self) -> bool:
        waiting = self._book.answers.waiting()
        if not waiting:
            return False
        rows = [row for row in waiting if row.round_id == waiting[0].round_id][:_BATCH]
        pipeline = self._models.pipeline(rows[0].round_id)
        scored = self._models.run(pipeline, [row.machine for row in rows])
        taken = self._book.answers.add_scores(
            {row.id: response for row, response in zip(rows, scored, strict=True)}
        )
        self._models.learn_for(pipeline, scored)
        self._done += taken
        return bool(taken)
