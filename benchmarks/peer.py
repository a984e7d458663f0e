"""The script that a user would write instead of elva: peer.py MODEL plain|fastest OUT FILE..."""

import json
import sys
from pathlib import Path

from elva.devices import cpu_threads

SETTINGS = {
    "plain": {"beam_size": 5, "vad_filter": True},
    "fastest": {
        "beam_size": 1,
        "temperature": 0,
        "without_timestamps": True,
        "condition_on_previous_text": False,
    },
}

if __name__ == "__main__":
    from faster_whisper import WhisperModel

    folder, setting, out, *paths = sys.argv[1:]
    model = WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=cpu_threads())
    # Told the language, which spares it an encoder pass. elva detects the language.
    heard = {
        Path(path).name: "".join(
            s.text for s in model.transcribe(path, language="en", **SETTINGS[setting])[0]
        )
        for path in paths
    }
    Path(out).write_text(json.dumps(heard))
