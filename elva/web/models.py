"""The app's one pipeline, with each round's words. Its models stay loaded between uses."""

import itertools
import secrets
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from elva.asr.audio import RATE
from elva.intake.word_lists import load_items
from elva.pipelines.core import Pipeline, Stage
from elva.pipelines.corrections import correct
from elva.pipelines.learning import Learner
from elva.pipelines.speech import Transcribe
from elva.records import TASKS, Response
from elva.store.gradebook import Gradebook
from elva.store.rows import Row

# Takes a round's words, and then `scoring_pipeline`'s keywords.
MakePipeline = Callable[..., Pipeline[Response]]


class Models:
    """Runs what `make_pipeline` builds on the answers of `book`. Any thread may use it."""

    def __init__(self, book: Gradebook, make_pipeline: MakePipeline) -> None:
        self._book, self._make = book, make_pipeline
        self.reading = threading.RLock()  # a tokenizer serves one thread at a time

    def pipeline(self, round_id: int, **options: Any) -> Pipeline[Response]:
        """The pipeline for the words of `round_id`, with `scoring_pipeline`'s `options`."""
        options = {"model": self._book.settings().get("model")} | options
        return self._make(self._book.rounds.items(round_id, spare=True), **options)

    def pipeline_for(self, row: Row) -> Pipeline[Response]:
        """The pipeline for `row`, with the model and the language of the run that scored it."""
        return self.pipeline(row.round_id, **self._book.runs.options_of(row.id))

    def run(self, pipeline: Pipeline[Response], responses: Sequence[Response]) -> list[Response]:
        """What `pipeline` makes of `responses`. Listening holds up nobody's correction."""
        for phase, stages in itertools.groupby(pipeline.stages, lambda stage: stage.phase):
            with self.reading if phase == Stage.phase else threading.Lock():
                responses = Pipeline(*stages)(responses)
        return list(responses)

    def correct(self, row: Row, transcript: str) -> Response:
        """The machine's view of `row` with a person's `transcript`. Nothing is saved."""
        with self.reading:
            return correct(self.pipeline_for(row), row.original, transcript)

    def learn(self, row: Row) -> list[str]:
        """Rescore the others' answers to the item of `row`, and return the changed ones' ids."""
        with self.reading:
            learner = Learner(self._book, pipeline_for=self.pipeline_for)
            return learner.learn(row.machine.word, row.machine.task, [row.classroom])

    def learn_for(self, pipeline: Pipeline[Response], scored: Sequence[Response]) -> list[str]:
        """Let earlier verdicts bear on what `pipeline` has just `scored`."""
        with self.reading:
            return Learner(self._book, pipeline).learn_for(scored)

    def warm_scorer(self) -> None:
        """Load the scorer, downloading it if need be, so that the first correction is quick."""
        # A text that is in the cache would load nothing.
        text = f"the hero helps {secrets.randbelow(10**9)} people"
        made_up = [Response(word="hero", task=task, transcript=text) for task in TASKS]
        self.run(self._make(load_items(), model=self._book.settings().get("model")), made_up)

    def warm_recognizer(self) -> None:
        """Likewise the speech recogniser."""
        for stage in self._make(load_items()).stages:
            if isinstance(stage, Transcribe):
                stage.recognizer.transcribe([np.zeros(RATE, np.float32)])
