"""The pipelines that the commands run."""

from pathlib import Path

from elva.asr.recognizer import Recognizer
from elva.asr.vad import DETECTORS
from elva.asr.whisper.model import Whisper
from elva.intake.word_lists import load_items
from elva.pipelines.core import Pipeline
from elva.pipelines.score import Score
from elva.pipelines.speech import Transcribe
from elva.pipelines.stages import DetectDontKnow, MatchItems, SetAsideExaminer
from elva.records import Response
from elva.words.items import ItemBank
from elva.words.lookup import AnyWord


def scoring_pipeline(
    items: ItemBank | None = None,
    *,
    model: str | Path | None = None,
    asr: str | Recognizer = "small",
    vad: str = "silero",
    language: str = "",
    device: str = "auto",
) -> Pipeline[Response]:
    """What `elva score` runs. Typed answers pass through the speech stage untouched."""
    items = items or load_items()
    recognizer = Whisper(asr, language, device) if isinstance(asr, str) else asr
    return Pipeline(
        Transcribe(recognizer, DETECTORS[vad]),
        SetAsideExaminer(items),
        MatchItems(items),
        DetectDontKnow(items, language),
        Score(AnyWord(items), model, device),
    )
