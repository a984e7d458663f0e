"""One whole run of `elva score`, from responses as read to responses as scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from elva import __version__
from elva.pipelines.cluster import DaskExecutor
from elva.pipelines.core import WINDOW, Executor, batched
from elva.pipelines.intake import flag_duplicates
from elva.pipelines.presets import scoring_pipeline
from elva.pipelines.sessions import CutSessions
from elva.pipelines.speech import Transcribe
from elva.records import Response
from elva.scoring.items import ItemBank
from elva.scoring.vocabulary import load_scorer

_TYPED_WINDOW = 512  # text is light, and sorts into better batches in bulk


@dataclass(frozen=True)
class ScoringJob:
    items: ItemBank
    model: str | None = None
    asr: str = "small"
    vad: str = "silero"
    language: str = ""
    device: str = "auto"
    sessions: bool = False
    scheduler: str | None = None

    def run(self, responses: Sequence[Response]) -> list[Response]:
        load_scorer(self.model)  # a bad bundle should stop the run before the slow part
        pipeline = scoring_pipeline(
            self.items,
            model=self.model,
            asr=str(Path(self.asr).resolve()) if Path(self.asr).is_dir() else self.asr,
            vad=self.vad,
            language=self.language,
            device=self.device,
        )
        executor: Executor[Response] = DaskExecutor(self.scheduler) if self.scheduler else map
        if self.sessions:
            speech = next(stage for stage in pipeline.stages if isinstance(stage, Transcribe))
            cut = executor(CutSessions(self.items, speech), batched(responses, 1))
            progress = tqdm(cut, "Sessions", len(responses), unit=" recordings", smoothing=0)
            responses = flag_duplicates([answer for answers in progress for answer in answers])
        spoken = any(response.transcript is None for response in responses)
        scored: list[Response] = []
        with tqdm(total=len(responses), desc="Scoring", unit=" answers", smoothing=0.1) as bar:
            for batch in executor(
                pipeline, batched(responses, WINDOW if spoken else _TYPED_WINDOW)
            ):
                scored += batch
                bar.update(len(batch))
        return scored

    def about(self, responses: Sequence[Response]) -> dict[str, str]:
        """What made these scores, for the report."""
        heard = {"speech": self.asr} if any(response.audio for response in responses) else {}
        scorer = Path(self.model).name if self.model else "built in"
        return {"elva": __version__, "scorer": scorer, **heard}
