"""One whole run of `elva score`, from responses as read to responses as scored."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from elva import __version__
from elva.asr.whisper.conversion import is_ready
from elva.asr.whisper.model import Whisper, abandoning
from elva.intake.responses import flag_duplicates
from elva.pipelines.cluster import DaskExecutor
from elva.pipelines.core import Phase, Pipeline, Stage, batched
from elva.pipelines.speech import Transcribe
from elva.progress import progress
from elva.records import Response


@dataclass(frozen=True)
class ScoringJob:
    """Runs a pipeline over a whole input, a phase at a time, and shows its progress.

    Each phase's models are released before the next begins, so Whisper and the text encoders are
    never in memory together.

    Args:
        pipeline: The stages to run, which may include a user's own.
        scheduler: The address of a Dask cluster to run on.
    """

    pipeline: Pipeline[Response]
    scheduler: str | None = None

    def run(self, responses: Sequence[Response]) -> list[Response]:
        """What the pipeline makes of `responses`, in their order."""
        self.pipeline.check()
        for phase, stages in itertools.groupby(self.pipeline.stages, lambda stage: stage.phase):
            part = Pipeline(*stages)
            if any(map(part.wants, responses)):
                responses = self._apply(phase, part, responses)
                part.release()
        # An item that was found by listening can repeat one in another window.
        return flag_duplicates(responses)

    def about(self, responses: Sequence[Response]) -> dict[str, str]:
        """What made the scores of `responses`, for the report."""
        return {"elva": __version__, **self.pipeline.about(responses)}

    def _apply(
        self, phase: Phase, part: Pipeline[Response], responses: Sequence[Response]
    ) -> list[Response]:
        batches = batched(responses, phase.window)
        results: list[Response] = []
        size = len(responses)
        with (
            self._executor(part) as run,
            progress(phase.label, phase.unit, total=size, smoothing=0.1) as bar,
        ):
            for batch in run(part, batches):
                results += batch
                bar.update(min(phase.window, size - bar.n))
        return results

    @contextlib.contextmanager
    def _executor(
        self, part: Pipeline[Response]
    ) -> Iterator[Callable[..., Iterable[list[Response]]]]:
        if self.scheduler:
            yield DaskExecutor(self.scheduler)
        elif not all(map(_may_overlap, part.stages)):
            yield map
        else:  # one window is read, and waits its turn, while Whisper hears another
            with ThreadPoolExecutor(2) as pool:
                try:
                    yield pool.map
                except BaseException:
                    with abandoning():
                        pool.shutdown(cancel_futures=True)
                    raise


def _may_overlap(stage: Stage[Response]) -> bool:
    """A user's own code may not expect a second thread, and Ctrl-C cannot stop a download there."""
    if type(stage) is not Transcribe or type(stage.recognizer) is not Whisper:
        return False
    return is_ready(stage.recognizer.model)
