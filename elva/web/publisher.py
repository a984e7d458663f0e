"""Rewrites `scores.csv` and the report beside a review, so that they never hold up a key press."""

import threading

from elva.errors import ElvaError
from elva.reports.folder import ResultsFolder

_WAIT_SECONDS = 0.03  # enough for a small class, so that a locked file is reported at once


class Publisher:
    """Keeps the views of `folder` current. A large folder's are written only at the end."""

    def __init__(self, folder: ResultsFolder) -> None:
        self._folder = folder
        self._turn = threading.Lock()
        self._stale = False
        self._problem = ""

    def soon(self) -> str:
        """Start writing them, and return why that last failed, if it did."""
        if not self._folder.is_large():
            self._stale = True
            thread = threading.Thread(target=self._write)
            thread.start()
            thread.join(_WAIT_SECONDS)
        return self._problem

    def finish(self) -> str:
        """Write them and any outdated exports now, and return why that failed, if it did."""
        self._stale = True
        self._write(exports=True)
        return self._problem

    def _write(self, exports: bool = False) -> None:
        with self._turn:
            if not self._stale:
                return
            self._stale = False
            try:
                self._folder.refresh(exports)
                self._problem = ""
            except ElvaError as error:
                self._problem = str(error)
