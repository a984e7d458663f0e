"""Run a pipeline's windows on Dask distributed."""

import asyncio
import collections
import concurrent.futures
import contextlib
import logging
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from elva.errors import ElvaError, InputError
from elva.pipelines.core import Pipeline, R
from elva.pipelines.residence import run_alone

log = logging.getLogger(__name__)

_LEAST_MEMORY = 4e9  # under this, the built-in scorer takes a worker past Dask's mark for pausing
_MORE_MEMORY = "Start workers with --memory-limit 6GB."
_FATAL_WINDOWS = 3  # in a row. One may hold a bad recording, but these point to the workers
_KEPT = "No results were changed. Finished work is cached, so run the same command to go on."


@dataclass(frozen=True)
class DaskExecutor:
    """Maps a pipeline over windows. Dask runs a lost worker's windows again on another.

    Args:
        address: The scheduler's, such as `tcp://host:8786`.
    """

    address: str

    def __call__(self, part: Pipeline[R], batches: Iterable[Sequence[R]]) -> Iterator[list[R]]:
        """The results of `part` on each of `batches`, in order."""
        try:
            import distributed
        except ImportError as error:
            advice = 'run `pip install ".[cluster]"` in a copy of elva'
            raise ElvaError(f"--scheduler needs Dask: {advice}.") from error
        patience = _patience()
        _say(f"Connecting to the Dask scheduler at {self.address}.")
        try:
            client = distributed.Client(self.address, timeout=15, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ElvaError(f"Cannot reach a Dask scheduler at {self.address}: {error}") from error
        with client:
            watch = _Watch(client, patience)
            flying: collections.deque[tuple[Sequence[R], Any]] = collections.deque()
            for batch in batches:
                with _scheduler_present(client):
                    room = max(4, 3 * len(watch.workers()))
                    flying.append((batch, client.submit(run_alone, part, batch, pure=False)))
                while len(flying) > room:
                    yield watch.result(*flying.popleft())
            while flying:
                yield watch.result(*flying.popleft())


class _Watch:
    """Waits for results, says why none can come, and gives up after `patience` seconds of that."""

    def __init__(self, client: Any, patience: int) -> None:
        self._client, self._patience = client, patience
        self._warned = False
        self._fatal_windows = 0

    def workers(self) -> list[dict[str, Any]]:
        # `scheduler_info` lists only five in some releases, and hides a lost connection.
        found = self._client.sync(self._client.scheduler.identity, callback_timeout=60)
        workers = list(found["workers"].values())
        least = min((w["memory_limit"] for w in workers if w["memory_limit"]), default=None)
        if least and least < _LEAST_MEMORY and not self._warned:
            self._warned = True
            limit = f"A worker is limited to {least / 1e9:.2g} GB, so Dask may pause or stop it."
            _say(f"{limit} {_MORE_MEMORY}", logging.WARNING)
        return workers

    def result(self, batch: Sequence[R], future: Any) -> list[R]:
        from distributed import KilledWorker

        try:
            records = list(self._wait(future))
        except KilledWorker as error:
            cause = "stopped, most likely for lack of memory"
            self._fatal_windows += 1
            if self._fatal_windows == _FATAL_WINDOWS:
                raise ElvaError(f"Worker after worker {cause}. {_MORE_MEMORY} {_KEPT}") from error
            return [r.failed(f"Every worker that tried this {cause}. Run again.") for r in batch]
        self._fatal_windows = 0
        return records

    def _wait(self, future: Any) -> Any:
        async def fetch() -> Any:
            return await future

        # Fetching is watched too, as a finished result is lost if its worker dies first.
        fetched = asyncio.run_coroutine_threadsafe(fetch(), self._client.loop.asyncio_loop)
        obstacle, able_at = "", time.monotonic()
        while not concurrent.futures.wait([fetched], timeout=0.5).done:
            with _scheduler_present(self._client):
                before, obstacle = obstacle, _obstacle(self.workers())
            if obstacle and not before:
                _say(f"Waiting up to {self._patience} s for a worker: {obstacle}")
            elif before and not obstacle:
                _say("A worker is ready.")
            if not obstacle:
                able_at = time.monotonic()
            elif time.monotonic() - able_at > self._patience:
                raise ElvaError(
                    f"Gave up after {self._patience} s: {obstacle} {_KEPT} "
                    "Set ELVA_WORKER_WAIT to wait for more seconds."
                )
        if future.status == "error":
            return fetched.result()  # which raises the worker's own exception
        with _scheduler_present(self._client):
            return fetched.result()


def _obstacle(workers: list[dict[str, Any]]) -> str:
    """Why none of `workers` can take a window, or nothing if one can."""
    statuses = {worker["status"] for worker in workers}
    if "running" in statuses:
        return ""
    if "paused" in statuses:
        return f"Dask has paused every worker for lack of memory. {_MORE_MEMORY}"
    return "the scheduler has no workers. Start some, or see if their jobs are queued or over."


@contextlib.contextmanager
def _scheduler_present(client: Any) -> Iterator[None]:
    """Dask reports a lost scheduler as many kinds of exception, by what it was doing then."""
    from distributed import CancelledError

    try:
        yield
    except Exception as error:
        if client.status != "running" or isinstance(error, CancelledError | OSError):
            raise ElvaError(f"The Dask scheduler went away. {_KEPT}") from error
        raise


def _patience() -> int:
    seconds = os.environ.get("ELVA_WORKER_WAIT") or "600"
    if not seconds.isdecimal():
        raise InputError(f"ELVA_WORKER_WAIT is a whole number of seconds, not {seconds!r}.")
    return int(seconds)


def _say(message: str, level: int = logging.INFO) -> None:
    with tqdm.external_write_mode():  # on a line of its own, above the progress bar
        log.log(level, message)
