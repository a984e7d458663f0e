"""One whole run of `elva score`, from responses as read to responses as scored."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from elva import __version__
from elva.intake.responses import flag_duplicates
from elva.pipelines.cluster import DaskExecutor
from elva.pipelines.core import Phase, Pipeline, batched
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
        done = DaskExecutor(self.scheduler)(part, batches) if self.scheduler else map(part, batches)
        results: list[Response] = []
        size = len(responses)
        with progress(phase.label, phase.unit, total=size, smoothing=0.1) as bar:
            for batch in done:
                results += batch
                bar.update(min(phase.window, size - bar.n))
        return results
