"""Stages, and pipelines made of them."""

import itertools
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from elva.errors import ElvaError, ModelError, StorageError
from elva.records import Record, Status

log = logging.getLogger(__name__)
R = TypeVar("R", bound=Record)

Work = Callable[[Sequence[R]], list[R]]
Executor = Callable[[Work[R], Iterable[Sequence[R]]], Iterable[list[R]]]

WINDOW = 32


@dataclass(frozen=True)
class Phase:
    """Neighbouring stages of one phase run together, over all of a job's records.

    Args:
        label: Its name in the progress bar.
        unit: What that bar counts, in the plural.
        window: How many records its stages are given at a time.
    """

    label: str
    unit: str
    window: int


class Stage(Generic[R]):
    """Maps records to as many records, in the same order. Subclasses write `process`.

    A stage holds settings and loads its models on first use, so that it pickles.
    """

    # Text is light, and sorts into better batches in bulk.
    phase: ClassVar[Phase] = Phase("Scoring", "answers", 256)

    def process(self, records: Sequence[R]) -> Sequence[R]:
        """One new record for each of `records`, which are all wanted."""
        raise NotImplementedError

    def wants(self, record: R) -> bool:
        """Whether `record` goes to `process`. The others pass through unchanged."""
        return record.status != Status.ERROR

    def check(self) -> None:
        """Raise an `ElvaError` for a bad setting, before a job's slow part begins."""

    def release(self) -> None:
        """Free what was loaded. The stage loads it again if it is used again."""

    def about(self, records: Sequence[R]) -> dict[str, str]:
        """Which models had a part in the finished `records`, by their role."""
        return {}

    def __call__(self, records: Sequence[R]) -> list[R]:
        """Process the wanted ones of `records`. One that fails gets the status `error`."""
        chosen = [index for index, record in enumerate(records) if self.wants(record)]
        result = list(records)
        for index, record in zip(chosen, self._guarded([records[i] for i in chosen]), strict=True):
            result[index] = record
        return result

    def __or__(self, following: "Stage[R]") -> "Pipeline[R]":
        """A pipeline of this stage and then `following`."""
        return Pipeline(self, following)

    def _guarded(self, records: list[R]) -> Sequence[R]:
        """Process a batch. If that fails, find the records at fault and keep the others."""
        if not records:
            return []
        try:
            processed = self.process(records)
        except (ModelError, StorageError):
            raise  # no record is at fault, and none could succeed
        except Exception as error:
            if len(records) > 1:
                return [self._guarded([record])[0] for record in records]
            log.debug("%s failed", type(self).__name__, exc_info=True)
            cause = f"{type(self).__name__} failed: {type(error).__name__}: {error}"
            return [records[0].failed(str(error) if isinstance(error, ElvaError) else cause)]
        if len(processed) != len(records):
            name = type(self).__name__
            raise ElvaError(f"{name} returned {len(processed)} records for {len(records)}.")
        return processed


class Pipeline(Stage[R]):
    """A stage made of stages.

    Args:
        *stages: In the order that they run. A pipeline among them gives its own stages.
    """

    def __init__(self, *stages: Stage[R]) -> None:
        self.stages: tuple[Stage[R], ...] = tuple(
            part for s in stages for part in (s.stages if isinstance(s, Pipeline) else (s,))
        )

    def __call__(self, records: Sequence[R]) -> list[R]:
        """Pass `records` through every stage, as one batch."""
        for stage in self.stages:
            records = stage(records)
        return list(records)

    def process(self, records: Sequence[R]) -> Sequence[R]:
        """Pass `records` through every stage, as one batch."""
        return self(records)

    def wants(self, record: R) -> bool:
        """Whether any stage wants `record`."""
        return any(stage.wants(record) for stage in self.stages)

    def check(self) -> None:
        """Check every stage's settings."""
        for stage in self.stages:
            stage.check()

    def release(self) -> None:
        """Free what the stages have loaded."""
        for stage in self.stages:
            stage.release()

    def about(self, records: Sequence[R]) -> dict[str, str]:
        """What all the stages say about the finished `records`."""
        return {role: name for s in self.stages for role, name in s.about(records).items()}

    def replace(self, kind: type[Stage[R]], stage: Stage[R]) -> "Pipeline[R]":
        """A copy with `stage` in the place of the stage whose class is `kind`."""
        if not any(isinstance(old, kind) for old in self.stages):
            raise ElvaError(f"The pipeline has no {kind.__name__} stage.")
        return Pipeline(*(stage if isinstance(old, kind) else old for old in self.stages))

    def run(
        self, records: Iterable[R], *, window: int = WINDOW, executor: Executor[R] = map
    ) -> Iterator[R]:
        """Stream results in input order.

        Args:
            records: Any iterable, which is read as the results are.
            window: How many records are held at a time.
            executor: Maps the pipeline over the windows in order, as `map` does.
        """
        return itertools.chain.from_iterable(executor(self, batched(records, window)))


def batched(records: Iterable[R], size: int) -> Iterator[list[R]]:
    """`records` in lists of `size`, of which the last may be shorter."""
    source = iter(records)
    while batch := list(itertools.islice(source, size)):
        yield batch
