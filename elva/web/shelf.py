"""The passages that the teacher has graded. They are held in memory, and never saved."""

import itertools
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from elva import hub
from elva.errors import InputError
from elva.pipelines.grading import Grade, Prepare, grading_pipeline
from elva.records import Passage, Status
from elva.reports.class_passages import Lesson
from elva.reports.why import Why

MAX_PASSAGES = 50
MAX_CHARACTERS = 50_000  # she waits while it is graded


class Shelf:
    """Grades on `device`, holding `reading`, as the scorer shares a tokenizer with the grader."""

    def __init__(self, reading: AbstractContextManager[object], device: str) -> None:
        self._reading, self._device = reading, device
        self._held: dict[int, Lesson] = {}
        self._numbers = itertools.count(1)

    def all(self) -> dict[int, Lesson]:
        """The passages by their numbers, in the order that they came."""
        return dict(self._held)

    def add(self, passages: Sequence[Passage]) -> list[Passage]:
        """Grade and keep `passages`, and return those that could not be graded."""
        if len(self._held) + len(passages) > MAX_PASSAGES:
            raise InputError(
                f"The app compares at most {MAX_PASSAGES} passages, and that would make "
                f"{len(self._held) + len(passages)}. Remove some, or use `elva grade`."
            )
        pipeline, failed = grading_pipeline(device=self._device), []
        stage = next(stage for stage in pipeline.stages if isinstance(stage, Grade))
        for given in map(_within_limit, passages):
            _download(stage, given)
            with self._reading:
                (passage,) = pipeline([given])
                if passage.status == Status.GRADED:
                    self._keep(Why.of(passage, stage.grader(passage.language)))
                else:
                    failed.append(passage)
        return failed

    def remove(self, number: int) -> None:
        self._held.pop(number, None)

    def clear(self) -> None:
        self._held.clear()

    def _keep(self, why: Why) -> None:
        """The same text again takes its own place. Another of the same name gets a number."""
        held, name = {n: lesson.why for n, lesson in self.all().items()}, why.passage.id
        same = next((n for n, old in held.items() if old.passage.text == why.passage.text), None)
        taken = {old.passage.id for number, old in held.items() if number != same}
        names = itertools.chain([name], (f"{name} ({n})" for n in itertools.count(2)))
        passage = replace(why.passage, id=next(each for each in names if each not in taken))
        self._held[same or next(self._numbers)] = Lesson.of(replace(why, passage=passage))


def _download(stage: Grade, passage: Passage) -> None:
    """Fetch the models for `passage` before taking the lock, or scoring would wait for them too."""
    (ready,) = Prepare()([passage])
    if ready.language:
        for encoder in stage.grader(ready.language).encoders(ready.language):
            hub.fetch(encoder.name)
        hub.fetch(hub.MINILM)  # tells the senses of the bank's words apart


def _within_limit(passage: Passage) -> Passage:
    if len(passage.text) <= MAX_CHARACTERS:
        return passage
    return passage.failed(
        f"The app grades up to {MAX_CHARACTERS:,} characters. Bring a part, or use `elva grade`."
    )
