"""One whole run of `elva score`, from responses as read to responses as scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from elva import __version__
from elva.asr.whisper import model as whisper
from elva.intake.responses import flag_duplicates
from elva.pipelines.cluster import DaskExecutor
from elva.pipelines.core import WINDOW, Executor, Pipeline, Work, batched
from elva.pipelines.presets import scoring_pipeline
from elva.pipelines.sessions import CutSessions
from elva.pipelines.speech import Transcribe
from elva.records import Response
from elva.scoring.vocabulary.families import load_scorer
from elva.words.items import ItemBank

_TEXT_WINDOW = 256  # text is light, and sorts into better batches in bulk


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
        speech, *judging = pipeline.stages
        assert isinstance(speech, Transcribe)
        # All the speech first, so that Whisper and the text encoders are never in memory together.
        if self.sessions:
            cut = CutSessions(self.items, speech)
            responses = flag_duplicates(self._apply("Sessions", cut, responses, 1))
        elif any(map(speech.wants, responses)):
            responses = self._apply("Listening", speech, responses, WINDOW)
        whisper.release()
        return self._apply("Scoring", Pipeline(*judging), responses, _TEXT_WINDOW)

    def _apply(
        self, label: str, work: Work[Response], responses: Sequence[Response], window: int
    ) -> list[Response]:
        executor: Executor[Response] = DaskExecutor(self.scheduler) if self.scheduler else map
        results: list[Response] = []
        with tqdm(total=len(responses), desc=label, unit="", smoothing=0.1) as bar:
            for batch in executor(work, batched(responses, window)):
                results += batch
                bar.update(min(window, len(responses) - bar.n))
        return results

    def about(self, responses: Sequence[Response]) -> dict[str, str]:
        """What made these scores, for the report."""
        heard = {"speech": self.asr} if any(response.audio for response in responses) else {}
        scorer = Path(self.model).name if self.model else "built in"
        return {"elva": __version__, "scorer": scorer, **heard}
