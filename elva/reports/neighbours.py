"""A renamed input gets a new results folder by default, and its decisions stay in the old one."""

from collections.abc import Iterator
from pathlib import Path

from elva.errors import ElvaError
from elva.reports.forget import folders_near
from elva.store.gradebook import Gradebook
from elva.store.runs import Run


def decided_nearby(folder: Path, run: Run) -> Iterator[tuple[Path, int]]:
    """The results folders beside `folder` with decisions on the answers of `run`, and how many."""
    for other in folders_near(folder.parent):
        try:
            runs = Gradebook.open(other, upgrade=False).runs
            if count := runs.decisions_on(run):
                yield other, count
        except ElvaError:  # another folder's damage is no reason to fail this run
            continue
