"""Speak samples/script.csv into samples/recordings/ and samples/sessions/."""

from pathlib import Path

import numpy as np
import soundfile

from benchmarks.common import read_csv
from benchmarks.synthetic import in_a_room, silence, speak
from elva.asr.audio import RATE

SAMPLES = Path("samples")
QUESTIONS = {"definition": "What does {} mean?", "sentence": "Use the word {} in a sentence."}


def main() -> None:
    generator = np.random.default_rng(0)
    session = []
    for folder in ("recordings", "sessions"):
        (SAMPLES / folder).mkdir(exist_ok=True)
    for row in read_csv(SAMPLES / "script.csv"):
        answer = speak(row["response"], row["voice"], 1.15) if row["response"] else silence(2)
        name = f"{row['student']}_{row['word']}_{row['task']}.wav"
        soundfile.write(SAMPLES / "recordings" / name, in_a_room([answer], generator), RATE)
        if row["student"] == "002":
            question = speak(QUESTIONS[row["task"]].format(row["word"]), "linda")
            praise = [speak("Good job.", "linda"), silence(0.8)] if row["word"] == "hero" else []
            session += [question, silence(0.8), answer, silence(0.8), *praise]
    soundfile.write(SAMPLES / "sessions" / "002.mp3", in_a_room(session, generator), RATE)


if __name__ == "__main__":
    main()
