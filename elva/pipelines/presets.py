"""The pipelines that the commands run."""

from pathlib import Path

from elva.asr.listening import Careful
from elva.asr.recognizer import Recognizer
from elva.asr.vad import DETECTORS
from elva.asr.whisper.model import Whisper
from elva.errors import InputError
from elva.intake.word_lists import load_items
from elva.pipelines.core import Pipeline
from elva.pipelines.score import Score
from elva.pipelines.sessions import CutSessions
from elva.pipelines.speech import Transcribe
from elva.pipelines.stages import DetectDontKnow, MatchItems, SetAsideExaminer
from elva.records import Response
from elva.scoring.vocabulary.answers import Scorer
from elva.words.items import ItemBank
from elva.words.lookup import AnyWord


def scoring_pipeline(
    items: ItemBank | None = None,
    *,
    model: str | Path | Scorer | None = None,
    asr: str | Recognizer = "small",
    vad: str = "silero",
    language: str = "",
    device: str = "auto",
    sessions: bool = False,
    careful: bool = False,
) -> Pipeline[Response]:
    """What `elva score` runs. Typed answers pass through the speech stage untouched.

    Args:
        items: The words, from `load_items`. By default, the built-in list.
        model: The folder of a scorer from `elva train`, or a scorer. By default, the built-in one.
        asr: A Whisper size, hub id or folder, or any object with `transcribe` and `fingerprint`.
        vad: What finds speech: `silero` or `webrtc`.
        language: `en` or `es`, instead of detecting it.
        device: `auto`, `cpu` or `cuda`.
        sessions: Whether each recording is a child's whole session, to be cut into answers.
        careful: Whether Whisper's `turbo` hears the doubtful clips again.
    """
    if vad not in DETECTORS:
        raise InputError(f"vad is {' or '.join(DETECTORS)}, not {vad!r}.")
    items = items or load_items()
    if isinstance(asr, str):  # a cluster's workers have another working folder
        asr = Whisper(str(Path(asr).resolve()) if Path(asr).is_dir() else asr, language, device)
    if careful:
        asr = Careful(asr, Whisper("turbo", language, device))
    speech = Transcribe(asr, DETECTORS[vad], items=items)
    return Pipeline(
        CutSessions(items, speech) | speech if sessions else speech,
        SetAsideExaminer(items),
        MatchItems(items),
        DetectDontKnow(items, language),
        Score(AnyWord(items), model, device),
    )
