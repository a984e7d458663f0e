"""What every screen shares: the gradebook, the models and the scoring queue."""

import shutil
import threading

import flask

from elva.pipelines.presets import scoring_pipeline
from elva.reports.folder import ResultsFolder
from elva.web.learning_queue import LearningQueue
from elva.web.models import MakePipeline, Models
from elva.web.publisher import Publisher
from elva.web.scoring_queue import ScoringQueue
from elva.web.shelf import Shelf

INCOMING = ".incoming"  # uploads, until they are filed
_FIRST_PAGE_SECONDS = 1.5


class Workspace:
    """One open results folder.

    Args:
        folder: A gradebook is started in it if it has none.
        reviewer: The name that is saved with decisions.
        make_pipeline: Builds the pipeline for a round's words, as `scoring_pipeline` does.
        device: Where passages are graded.
    """

    def __init__(
        self,
        folder: ResultsFolder,
        reviewer: str,
        make_pipeline: MakePipeline = scoring_pipeline,
        device: str = "auto",
    ) -> None:
        self.folder, self.reviewer = folder, reviewer
        self.book = folder.create()
        self.models = Models(self.book, make_pipeline)
        self.shelf = Shelf(self.models.reading, device)
        self.publisher = Publisher(folder)
        self.scoring = ScoringQueue(self.book, self.models, self.publisher.soon)
        self.learning = LearningQueue(self.models, self.publisher.soon)

    def start(self) -> None:
        """Take up what the last run left undone, and get the models ready, in the background."""
        shutil.rmtree(self.folder.path / INCOMING, ignore_errors=True)
        # Loading holds up other threads, so the first page goes first.
        timer = threading.Timer(_FIRST_PAGE_SECONDS, self._catch_up)
        timer.daemon = True
        timer.start()

    def _catch_up(self) -> None:
        is_new = not self.book.count(at_most=1)
        self.scoring.warm_up(speech=is_new)  # a gradebook of typed answers never needs it
        if not is_new:
            self.publisher.soon()

    def close(self) -> str:
        """Stop scoring and bring `scores.csv` up to date. Return why that failed, if it did."""
        self.scoring.stop()
        self.learning.wait()
        return self.publisher.finish()


def workspace() -> Workspace:
    """The workspace of the app that is answering this request."""
    found: Workspace = flask.current_app.extensions["elva"]
    return found
