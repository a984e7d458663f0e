"""The script that a user would write instead of elva: peer.py MODEL SETTING OUT FILE...

OUT gets each file's text, and the seconds from this script's start until it was written.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path

from elva.devices import cpu_threads


def faster_whisper(folder: str) -> Callable[[str], str]:
    from faster_whisper import WhisperModel

    model = WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=cpu_threads())
    options = {"language": "en", "beam_size": 5, "vad_filter": True}
    return lambda path: "".join(part.text for part in model.transcribe(path, **options)[0])


def whisper_cpp(file: str) -> Callable[[str], str]:
    """Greedy, in its own short window: the recording and the usual 128 states more."""
    import soundfile
    from pywhispercpp.model import Model

    model = Model(file, n_threads=cpu_threads(), language="en", print_progress=False)

    def transcribe(path: str) -> str:
        samples, rate = soundfile.read(path, dtype="float32")
        states = min(math.ceil(50 * len(samples) / rate) + 128, 1500)
        return " ".join(part.text for part in model.transcribe(samples, audio_ctx=states))

    return transcribe


if __name__ == "__main__":
    start, (weights, setting, out, *paths) = time.perf_counter(), sys.argv[1:]
    # Both are told the language, which spares them a pass. elva detects it.
    hear = {"plain": faster_whisper, "cpp": whisper_cpp}[setting](weights)
    heard = {Path(path).name: (hear(path), time.perf_counter() - start) for path in paths}
    Path(out).write_text(json.dumps(heard))
