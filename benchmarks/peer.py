"""The script that a user would write instead of elva: peer.py MODEL plain|fastest OUT FILE..."""

import json
import sys
from pathlib import Path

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
    model = WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=2)
    # Told the language, which spares it a second encoder pass that elva does not get to skip.
    heard = {
        Path(path).name: "".join(
            s.text for s in model.transcribe(path, language="en", **SETTINGS[setting])[0]
        )
        for path in paths
    }
    Path(out).write_text(json.dumps(heard))
