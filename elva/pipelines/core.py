"""Stages, and pipelines made of them."""

import itertools
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from elva.errors import ElvaError, ModelError, StorageError
from elva.records import Record, Status

log = logging.getLogger(__name__)
R = TypeVar("R", bound=Record)

Work = Callable[[Sequence[R]], list[R]]
Executor = Callable[[Work[R], Iterable[Sequence[R]]], Iterable[list[R]]]

WINDOW = 32


class Stage(Generic[R]):
    """Maps records to as many records, in the same order. Subclasses write `process`.

    A stage holds settings and loads its models on first use, so that it pickles.
    """

    def process(self, records: Sequence[R]) -> Sequence[R]:
        raise NotImplementedError

    def wants(self, record: R) -> bool:
        """Records that are not wanted pass through unchanged."""
        return record.status != Status.ERROR

    def __call__(self, records: Sequence[R]) -> list[R]:
        chosen = [index for index, record in enumerate(records) if self.wants(record)]
        result = list(records)
        for index, record in zip(chosen, self._guarded([records[i] for i in chosen]), strict=True):
            result[index] = record
        return result

    def __or__(self, following: "Stage[R]") -> "Pipeline[R]":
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
    """A stage made of stages."""

    def __init__(self, *stages: Stage[R]) -> None:
        self.stages: tuple[Stage[R], ...] = tuple(
            part for s in stages for part in (s.stages if isinstance(s, Pipeline) else (s,))
        )

    def __call__(self, records: Sequence[R]) -> list[R]:
        for stage in self.stages:
            records = stage(records)
        return list(records)

    def process(self, records: Sequence[R]) -> Sequence[R]:
        return self(records)

    def replace(self, kind: type[Stage[R]], stage: Stage[R]) -> "Pipeline[R]":
        """A copy with `stage` in the place of the stage of that class."""
        if not any(isinstance(old, kind) for old in self.stages):
            raise ElvaError(f"The pipeline has no {kind.__name__} stage.")
        return Pipeline(*(stage if isinstance(old, kind) else old for old in self.stages))

    def run(
        self, records: Iterable[R], *, window: int = WINDOW, executor: Executor[R] = map
    ) -> Iterator[R]:
        """Stream results in input order, holding `window` records at a time."""
        return itertools.chain.from_iterable(executor(self, batched(records, window)))


def batched(records: Iterable[R], size: int) -> Iterator[list[R]]:
    source = iter(records)
    while batch := list(itertools.islice(source, size)):
        yield batch
