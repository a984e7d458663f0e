"""Speak the scripts in samples/. Name `recordings` or `new-words` to make only that part."""

import sys
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.common import read_csv
from benchmarks.synthetic import in_a_room, silence, speak
from elva.asr.audio import RATE
from elva.records import Floats

SAMPLES = Path("samples")
QUESTIONS = {"definition": "What does {} mean?", "sentence": "Use the word {} in a sentence."}


def _answer(row: dict[str, str]) -> Floats:
    return speak(row["response"], row["voice"], 1.15) if row["response"] else silence(2)


def _stem(row: dict[str, str]) -> str:
    return f"{row['student']}_{row['word']}_{row['task']}"


def new_words() -> None:
    """Answers to the words of samples/words.txt."""
    generator = np.random.default_rng(0)
    (SAMPLES / "new-words").mkdir(exist_ok=True)
    for row in read_csv(SAMPLES / "new-words-script.csv"):
        path = SAMPLES / "new-words" / f"{_stem(row)}.mp3"
        soundfile.write(path, in_a_room([_answer(row)], generator), RATE)


def recordings() -> None:
    """Answers to the built-in words, and one child's as a whole session."""
    generator = np.random.default_rng(0)
    session = []
    for folder in ("recordings", "sessions"):
        (SAMPLES / folder).mkdir(exist_ok=True)
    for row in read_csv(SAMPLES / "script.csv"):
        answer, name = _answer(row), f"{_stem(row)}.wav"
        soundfile.write(SAMPLES / "recordings" / name, in_a_room([answer], generator), RATE)
        if row["student"] == "002":
            question = speak(QUESTIONS[row["task"]].format(row["word"]), "linda")
            praise = [speak("Good job.", "linda"), silence(0.8)] if row["word"] == "hero" else []
            session += [question, silence(0.8), answer, silence(0.8), *praise]
    soundfile.write(SAMPLES / "sessions" / "002.mp3", in_a_room(session, generator), RATE)


if __name__ == "__main__":
    parts = {"recordings": recordings, "new-words": new_words}
    for part in sys.argv[1:] or parts:
        parts[part]()
