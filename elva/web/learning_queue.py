"""Learns from decisions in the background, so that none waits for a model or is lost with one."""

import logging
import secrets
import threading
from collections.abc import Callable

from elva.errors import ElvaError
from elva.store.rows import Row
from elva.web.models import Models

log = logging.getLogger(__name__)


class LearningQueue:
    """Rescores with `models` what decisions bear on, and calls `changed` when a score has moved.

    Attributes:
        problem: Why the last attempt failed, if it did. The next decision tries again.
    """

    def __init__(self, models: Models, changed: Callable[[], object]) -> None:
        self._models, self._changed = models, changed
        self._state = threading.Condition()
        self._waiting: dict[tuple[str, str, str], Row] = {}
        self._failed: dict[tuple[str, str, str], Row] = {}
        self._working = self._warmed = False
        self.problem = ""

    @property
    def busy(self) -> bool:
        """Whether any decision has yet to be learnt from."""
        return self._working

    def warm(self, row: Row) -> None:
        """Start loading the models that score `row`, once. Nothing is saved."""
        with self._state:
            if not self._warmed:
                self._warmed = True
                threading.Thread(target=self._load, args=(row,), daemon=True).start()

    def learn(self, row: Row) -> None:
        """Start rescoring the undecided answers to the word and task of `row`."""
        with self._state:
            item = row.classroom, row.machine.word, row.machine.task
            self._waiting |= self._failed | {item: row}
            self._failed = {}
            if not self._working:
                self._working = True
                threading.Thread(target=self._work, name="learning", daemon=True).start()

    def wait(self, seconds: float = 60) -> bool:
        """Wait up to `seconds` until it is idle, and return whether it is."""
        with self._state:
            return self._state.wait_for(lambda: not self._working, seconds)

    def _load(self, row: Row) -> None:
        try:
            # Words that were read before would come from the cache, and load nothing.
            self._models.correct(row, f"it is when you have {secrets.token_hex(4)} of them")
        except Exception:  # it is reported when a model is really needed
            log.debug("Warming failed", exc_info=True)

    def _work(self) -> None:
        while True:
            with self._state:
                if not self._waiting:
                    self._working = False
                    self._state.notify_all()
                    return
                item = next(iter(self._waiting))
                row = self._waiting.pop(item)
            try:
                if self._models.learn(row):
                    self._changed()
                self.problem = self.problem if self._failed else ""
            except Exception as error:
                log.debug("Learning failed", exc_info=True)
                foreseen = isinstance(error, ElvaError)
                self.problem = str(error) if foreseen else f"{type(error).__name__}: {error}"
                with self._state:
                    self._failed[item] = row
