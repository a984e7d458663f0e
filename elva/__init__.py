"""Score children's spoken vocabulary answers, and grade passages. This is the public API."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elva.api.results import Results, open_gradebook
    from elva.api.scoring import score_table
    from elva.api.training import Evaluation, Training, evaluate, train
    from elva.asr.recognizer import Transcript
    from elva.errors import ElvaError
    from elva.intake.responses import read_responses
    from elva.intake.word_lists import load_items, parse_items
    from elva.pipelines.core import Pipeline, Stage
    from elva.pipelines.corrections import correct
    from elva.pipelines.grading import grading_pipeline
    from elva.pipelines.presets import scoring_pipeline
    from elva.pipelines.score import Score
    from elva.pipelines.speech import Transcribe
    from elva.records import Passage, Recording, Response, Waveform

# Libraries read these as they load, and onnxruntime reports at once. Every process of elva's, a
# cluster's workers too, passes here before it imports them.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", HF_XET_TELEMETRY_ENABLED="0"
)

__version__ = "0.1.0"
__all__ = [
    "ElvaError",
    "Evaluation",
    "Passage",
    "Pipeline",
    "Recording",
    "Response",
    "Results",
    "Score",
    "Stage",
    "Training",
    "Transcribe",
    "Transcript",
    "Waveform",
    "correct",
    "evaluate",
    "grading_pipeline",
    "load_items",
    "open_gradebook",
    "parse_items",
    "read_responses",
    "score_table",
    "scoring_pipeline",
    "train",
]

_NAMES_IN = {
    "api.results": ("Results", "open_gradebook"),
    "api.scoring": ("score_table",),
    "api.training": ("Evaluation", "Training", "evaluate", "train"),
    "asr.recognizer": ("Transcript",),
    "errors": ("ElvaError",),
    "intake.responses": ("read_responses",),
    "intake.word_lists": ("load_items", "parse_items"),
    "pipelines.core": ("Pipeline", "Stage"),
    "pipelines.corrections": ("correct",),
    "pipelines.grading": ("grading_pipeline",),
    "pipelines.presets": ("scoring_pipeline",),
    "pipelines.score": ("Score",),
    "pipelines.speech": ("Transcribe",),
    "records": ("Passage", "Recording", "Response", "Waveform"),
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `elva --help` starts at once."""
    for module, names in _NAMES_IN.items():
        if name in names:
            return getattr(importlib.import_module(f"elva.{module}"), name)
    raise AttributeError(f"module 'elva' has no attribute {name!r}")


def __dir__() -> list[str]:
    """For a notebook's completion, which cannot see names that load on first use."""
    return sorted({*globals(), *__all__})
