"""Run a pipeline's windows on Dask distributed."""

import collections
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from elva.errors import ElvaError
from elva.pipelines.core import R, Work


@dataclass(frozen=True)
class DaskExecutor:
    """An executor for `Pipeline.run`. Dask runs a lost worker's windows again on another.

    Args:
        address: The scheduler's, such as `tcp://host:8786`.
    """

    address: str

    def __call__(self, work: Work[R], batches: Iterable[Sequence[R]]) -> Iterator[list[R]]:
        """The results of `work` on each of `batches`, in order."""
        try:
            import distributed
        except ImportError as error:
            advice = 'run `pip install ".[cluster]"` in a copy of elva'
            raise ElvaError(f"--scheduler needs Dask: {advice}.") from error
        try:
            client = distributed.Client(self.address, timeout=15, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ElvaError(f"Cannot reach a Dask scheduler at {self.address}: {error}") from error

        def collect(batch: Sequence[R], future: Any) -> list[R]:
            try:
                return list(future.result())
            except distributed.KilledWorker:
                return [r.failed("Every worker that tried this stopped. Run again.") for r in batch]
            except distributed.CancelledError as error:
                raise ElvaError("The Dask scheduler went away. Run again to go on.") from error

        with client:
            flying: collections.deque[tuple[Sequence[R], Any]] = collections.deque()
            for batch in batches:
                flying.append((batch, client.submit(work, batch, pure=False)))
                while len(flying) > max(4, 3 * len(client.nthreads())):
                    yield collect(*flying.popleft())
            while flying:
                yield collect(*flying.popleft())
